/* Classifies a recording sample by sample. A whole file and a live feed take the same path, so they
 * give the same windows however the samples are divided among calls. */
#pragma once

#include "base/codec.h"
#include "solvers/exercise/classifier.h"
#include "solvers/task.h"

enum {
    MAX_EMPTY_WINDOWS = 120, /* a longer run of windows without samples is reported as one */
    MAX_PENDING_REPETITIONS = 16
};

/* stream_size bytes, all zero at the start. */
typedef struct {
    double origin;       /* the first sample's time; ticks count from it */
    int64_t samples;     /* so far */
    Ticks latest;        /* the last sample's time */
    Ticks part_start;    /* the time of the first sample that no window has been given yet */
    int64_t next_window; /* the first not yet reported */
    /* For a model that counts swings. Repetitions await their window's label. */
    int64_t pending_count;
    Ticks pending[MAX_PENDING_REPETITIONS], pending_out[MAX_PENDING_REPETITIONS];
    Ticks swung_out, counted_until;
    /* For one with rhythms. */
    TracePosition trace;
    bool tracing, counting;
    CycleCounter cycles;
    int64_t earliest_cell;             /* for a repetition's middle */
    uint8_t rhythm_label, cycle_label; /* the last window's, with and without smoothing */
    Wearing wearing;
    float wearing_evidence[WAYS_OF_WEARING];
    float values[];
} Stream;

typedef struct {
    double start, end;
    Verdict verdict;
    float rate; /* of its samples, in Hz */
    /* The rest is for WINDOW_OK alone. */
    size_t label;
    float probabilities[MAX_LABELS];
    Wearing wearing; /* which has been undone */
} WindowReport;

typedef struct {
    double start, end, time; /* the last is when it was counted */
    size_t label;
    bool estimated; /* it fell among lost samples */
} RepetitionReport;

typedef struct {
    void (*window)(void *context, const WindowReport *window);
    void (*repetition)(void *context, const RepetitionReport *repetition);
    void *context;
    /* If set, good windows are added to this, and nothing is labelled or counted. */
    Reference *reference;
} StreamOutput;

size_t stream_size(const FormModel *model);

/* Writes a stream, or reads one into zeroed bytes and checks that it is safe to go on from. */
void stream_lay_out(Codec *codec, const FormModel *model, Stream *stream);

/* Whether samples at this rate are much sparser than the model's were. */
bool stream_rate_is_low(const FormModel *model, float rate);

/* A calibrated model needs this before its first sample. */
void stream_calibrate(const FormModel *model, Stream *stream, const Reference *reference);

/* The most windows that these samples can complete. */
size_t stream_count_windows(const FormModel *model, const Stream *stream,
                            const Recording *recording);

/* Reports each window once a sample at or past its end has come. No sample may be older than
 * `latest`. False if cancelled. */
bool stream_feed(const FormModel *model, Stream *stream, const Recording *recording,
                 const StreamOutput *output, const Task *task);
