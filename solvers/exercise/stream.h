/* Classifies a recording sample by sample. A whole file and a live feed take the same path, so they
 * give the same windows however the samples are divided among calls. */
#pragma once

#include "solvers/exercise/classifier.h"
#include "solvers/task.h"

enum {
    MAX_EMPTY_WINDOWS = 120, /* a longer run of windows without samples is reported as one */
    MAX_PENDING_REPETITIONS = 16
};

/* Plain bytes without pointers or padding, stream_size of them, all zero at the start. */
typedef struct {
    double origin;       /* the first sample's time; ticks count from it */
    int64_t samples;     /* so far */
    Ticks latest;        /* the last sample's time */
    Ticks part_start;    /* the time of the first sample that no window has been given yet */
    int64_t next_window; /* the first not yet reported */
    int64_t pending_count;
    Ticks pending[MAX_PENDING_REPETITIONS]; /* repetitions that await their window's label */
    float values[];
} Stream;

typedef struct {
    double start, end;
    Verdict verdict;
    /* The rest is for WINDOW_OK alone. */
    size_t label;
    float probabilities[MAX_LABELS];
    double repetitions[MAX_PENDING_REPETITIONS]; /* when each was counted */
    size_t repetition_count;
    /* Not smoothed: this window spans the repetition, and earlier ones the rest or the one before.
     */
    size_t repetition_label;
} WindowReport;

typedef struct {
    void (*report)(void *context, const WindowReport *window);
    void *context;
    /* If set, good windows are added to this, and are given no label. */
    Reference *reference;
} StreamOutput;

size_t stream_size(const FormModel *model);

/* Whether bytes that came from a client are safe to go on from. */
bool stream_is_sound(const FormModel *model, const Stream *stream);

/* A calibrated model needs this before its first sample. */
void stream_calibrate(const FormModel *model, Stream *stream, const Reference *reference);

/* The most windows that these samples can complete. */
size_t stream_count_windows(const FormModel *model, const Stream *stream,
                            const Recording *recording);

/* Reports each window once a sample at or past its end has come. No sample may be older than
 * `latest`. False if cancelled. */
bool stream_feed(const FormModel *model, Stream *stream, const Recording *recording,
                 const StreamOutput *output, const Task *task);
