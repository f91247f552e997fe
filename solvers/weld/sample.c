#include "solvers/weld/sample.h"

#include "base/budget.h"
#include "solvers/random.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

Ranges sample_ranges(const Sample *sample) {
    Ranges ranges = {.inputs = sample->inputs};
    memcpy(ranges.levels, sample->levels, sizeof ranges.levels);
    for (size_t row = 0; row < sample->rows; row++) {
        const double *setting = sample_row(sample, row);
        for (size_t i = 0; i < sample->inputs; i++) {
            ranges.low[i] = row ? MIN(ranges.low[i], setting[i]) : setting[i];
            ranges.high[i] = row ? MAX(ranges.high[i], setting[i]) : setting[i];
        }
    }
    return ranges;
}

void sample_span(const Sample *sample, double *low, double *high) {
    *low = *high = sample->measured[0];
    for (size_t row = 1; row < sample->rows; row++) {
        *low = fmin(*low, sample->measured[row]);
        *high = fmax(*high, sample->measured[row]);
    }
}

size_t first_category(const uint8_t *levels, size_t input) {
    size_t first = 0;
    for (size_t i = 0; i < input; i++)
        first += levels[i];
    return first;
}

size_t ranges_varied_count(const Ranges *ranges) {
    size_t count = 0;
    for (size_t i = 0; i < ranges->inputs; i++)
        count += ranges_varied(ranges, i);
    return count;
}

void ranges_scale(const Ranges *ranges, const double *setting, double *scaled) {
    for (size_t i = 0; i < ranges->inputs; i++)
        scaled[i] = ranges->levels[i] ? setting[i]
                    : ranges_varied(ranges, i)
                        ? 2 * (setting[i] - ranges->low[i]) / (ranges->high[i] - ranges->low[i]) - 1
                        : 0;
}

static bool have_equal_settings(const Sample *sample, size_t a, size_t b) {
    for (size_t i = 0; i < sample->inputs; i++)
        if (sample_row(sample, a)[i] != sample_row(sample, b)[i])
            return false;
    return true;
}

void folds_assign(const Sample *sample, size_t most, uint64_t seed, Folds *folds) {
    size_t groups = 0, order[WELD_MAX_ROWS];
    for (size_t row = 0; row < sample->rows; row++) {
        size_t twin = 0;
        while (twin < row && !have_equal_settings(sample, twin, row))
            twin++;
        folds->setting_of_row[row] = twin < row ? folds->setting_of_row[twin] : (uint16_t)groups++;
    }
    Random random = random_stream(seed, 0);
    random_permutation(&random, order, groups);
    folds->distinct_settings = groups;
    folds->count = MIN(most, groups);
    for (size_t row = 0; row < sample->rows; row++)
        folds->of_row[row] = (uint16_t)(order[folds->setting_of_row[row]] % most);
}

static bool begin_copy(const Sample *sample, Sample *copy) {
    *copy = *sample;
    copy->rows = 0;
    copy->settings = budget_malloc(sample->rows * (sample->inputs + 1) * sizeof(double));
    if (copy->settings)
        copy->measured = copy->settings + sample->rows * sample->inputs;
    return copy->settings != NULL;
}

static void copy_row(const Sample *sample, size_t row, Sample *copy) {
    memcpy(copy->settings + copy->rows * copy->inputs, sample_row(sample, row),
           copy->inputs * sizeof(double));
    copy->measured[copy->rows++] = sample->measured[row];
}

bool sample_without_fold(const Sample *sample, const Folds *folds, size_t fold, Sample *rest) {
    if (!begin_copy(sample, rest))
        return false;
    for (size_t row = 0; row < sample->rows; row++)
        if (folds->of_row[row] != fold)
            copy_row(sample, row, rest);
    return true;
}

bool sample_draw(const Sample *sample, size_t rows, uint64_t seed, Sample *drawn) {
    if (!begin_copy(sample, drawn))
        return false;
    Random random = random_stream(seed, 1);
    for (size_t row = 0; row < sample->rows; row++)
        if (random_below(&random, sample->rows - row) < rows - drawn->rows)
            copy_row(sample, row, drawn);
    return true;
}

void sample_free(Sample *copy) {
    budget_free(copy->settings);
    *copy = (Sample){0};
}
