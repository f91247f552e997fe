/* Measured beads, and their division for cross-validation. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    WELD_MAX_INPUTS = 16,
    WELD_MAX_OUTPUTS = 8,
    WELD_MAX_CATEGORIES = 64, /* of all inputs together */
    WELD_MAX_ROWS = 3000
};

/* The settings of some beads, and one measure of each. */
typedef struct {
    size_t rows, inputs;
    double *settings; /* row-major */
    double *measured;
    uint8_t
        levels[WELD_MAX_INPUTS]; /* how many categories an input numbers from 0; 0 for a quantity */
} Sample;

static inline const double *sample_row(const Sample *sample, size_t row) {
    return sample->settings + row * sample->inputs;
}

/* The span of each input. */
typedef struct {
    size_t inputs;
    double low[WELD_MAX_INPUTS], high[WELD_MAX_INPUTS];
    uint8_t levels[WELD_MAX_INPUTS]; /* as a sample's */
} Ranges;

/* Where an input's categories start among those of all inputs. */
size_t first_category(const uint8_t *levels, size_t input);

Ranges sample_ranges(const Sample *sample);
/* The least and the greatest measure. */
void sample_span(const Sample *sample, double *low, double *high);

static inline bool ranges_varied(const Ranges *ranges, size_t input) {
    return ranges->high[input] > ranges->low[input];
}

size_t ranges_varied_count(const Ranges *ranges);

/* Maps each span to [-1, 1], and an input that never varied to 0. A category keeps its number. */
void ranges_scale(const Ranges *ranges, const double *setting, double *scaled);

/* Beads with equal settings share a fold, or a repeat would leak into its own training set. */
typedef struct {
    size_t count;
    size_t distinct_settings; /* `count` at most; as many means leave-one-out */
    uint16_t of_row[WELD_MAX_ROWS], setting_of_row[WELD_MAX_ROWS];
} Folds;

void folds_assign(const Sample *sample, size_t most, uint64_t seed, Folds *folds);

/* Copies the rows outside a fold. False if out of memory; free the copy in any case. */
bool sample_without_fold(const Sample *sample, const Folds *folds, size_t fold, Sample *rest);
/* Copies at most `rows` rows, chosen at random. Likewise. */
bool sample_draw(const Sample *sample, size_t rows, uint64_t seed, Sample *drawn);
void sample_free(Sample *copy);
