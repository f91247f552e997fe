/* The labelled feature vectors that a model learns from. */
#pragma once

#include "solvers/exercise/classifier.h"
#include "solvers/task.h"

enum {
    CORPUS_MAX_VALUES = 1 << 24 /* vectors times features */
};

/* One subject's rows of one label. A set is a stretch of them with no pause as long as a window. */
typedef struct {
    size_t subject, label;
    Recording recording; /* without `times` for ready-made vectors */
} Series;

typedef struct {
    size_t subject, label, set;
    Ticks start; /* from the start of its set */
} Example;

typedef struct {
    size_t label;
    const float *cells; /* as in trace.h, from its start */
    size_t cell_count;
} CorpusSet;

typedef struct {
    Ticks skip_start;          /* of each set */
    size_t reference_label;    /* correct form, for WEARER_CALIBRATED */
    bool angles[MAX_CHANNELS]; /* which channels are Euler angles */
    uint64_t seed;
} Cutting;

typedef struct {
    size_t count, features;
    Example *examples; /* in the order of the series, then of time */
    float *vectors;
    Level *levels; /* a row of sensors for each window */
    /* The vectors again, `copies` times over, as if each sensor sat a little differently. */
    float *augmented;
    size_t copies;
    CorpusSet *sets;
    size_t set_count;
    float *cells;  /* of all the sets */
    size_t stride; /* only one window in so many is an example, if all would be too many */
    float rate;    /* the examples' mean, in Hz */
    size_t idle, gaps, skipped, calibrating; /* windows left out */
    size_t uncalibrated_subject;             /* for CORPUS_UNCALIBRATED */
} Corpus;

typedef enum {
    CORPUS_OK,
    CORPUS_UNCALIBRATED, /* a subject has no window of the reference label */
    CORPUS_STOPPED       /* cancelled, or out of memory */
} CorpusStatus;

/* The window for these series: the longest, up to `usual`, that nearly all their sets hold. */
Ticks corpus_fitting_window(const Series *series, size_t count, Ticks usual);

/* The most vectors that the series can give. */
size_t corpus_count(const FormModel *model, const Series *series, size_t count);

/* Reads the model's windowing, features and gate. The series are sorted by subject. Free
 * the corpus in any case. */
CorpusStatus corpus_build(Corpus *corpus, const FormModel *model, const Series *series,
                          size_t count, const Cutting *cutting, const Task *task);
void corpus_free(Corpus *corpus);

/* Whether two windows share samples. */
static inline bool examples_overlap(const Windowing *windowing, const Example *a,
                                    const Example *b) {
    Ticks apart = a->start > b->start ? a->start - b->start : b->start - a->start;
    return a->set == b->set && apart < windowing->length;
}
