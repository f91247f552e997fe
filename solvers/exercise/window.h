/* One window of samples, summed up as they arrive. Training and live classification share this, so
 * a network meets the features that it was trained on. */
#pragma once

#include "solvers/exercise/channels.h"

#include <math.h>
#include <stdint.h>

#define MAX_SAMPLE 1e9    /* its square, summed over a window, stays well inside a float */
#define HOLE_FRACTION 0.4 /* of a window: a longer stretch without samples makes it a gap */

enum {
    MIN_WINDOW_SAMPLES = 5,
    MAX_OPEN_WINDOWS = 50, /* window length over hop */
    MAX_SMOOTHED_WINDOWS = 101,
    TALLY_ROWS = 8,
    MAX_TALLY = TALLY_ROWS * MAX_CHANNELS + 3
};

/* Microseconds. In whole ticks a sample on a window's edge falls on the same side of it wherever
 * the clock started. */
typedef int64_t Ticks;

static inline Ticks ticks_of(double seconds) {
    return llrint(seconds * 1e6);
}

static inline double seconds_of(Ticks ticks) {
    return (double)ticks / 1e6;
}

typedef struct {
    Ticks length, hop;
    Ticks smoothing;   /* a label averages the windows that started up to this much earlier */
    float break_below; /* a window that gives that label less than this ends the average */
} Windowing;

/* How many windows have ended by `time`. */
static inline int64_t windows_ended(const Windowing *windowing, Ticks time) {
    return time < windowing->length ? 0 : (time - windowing->length) / windowing->hop + 1;
}

typedef enum {
    WEARER_NEW,
    WEARER_KNOWN,
    WEARER_CALIBRATED
} Wearer;

/* Rows of a table in order of time. */
typedef struct {
    const double *const *columns; /* one for each channel */
    const double *times;          /* seconds */
    const size_t *rows;
    size_t count;
} Recording;

static inline double recording_time(const Recording *recording, size_t index) {
    return recording->times[recording->rows[index]];
}

/* Copies out `count` samples, `stride` floats apart. Many at once read each column in runs. */
void recording_samples(const Recording *recording, size_t channels, size_t first, size_t count,
                       float *samples, size_t stride);

static inline void recording_sample(const Recording *recording, size_t channels, size_t index,
                                    float *sample) {
    recording_samples(recording, channels, index, 1, sample, channels);
}

typedef struct {
    float mean[MAX_CHANNELS], deviation[MAX_CHANNELS], low[MAX_CHANNELS], high[MAX_CHANNELS];
    float step[MAX_CHANNELS];        /* RMS change from one sample to the next */
    float correlation[MAX_CHANNELS]; /* of each triad's x and y, then y and z, then z and x */
} Summary;

/* A wearer's correct repetitions: the mean extremes of their windows. Start from {0}. */
typedef struct {
    float low[MAX_CHANNELS], high[MAX_CHANNELS];
    float windows;
} Reference;

/* Takes out spikes with a median of three. `history` holds a count and two samples, all zero at
 * the start and after a hole. False, for the first two samples, when there is no result yet. */
bool window_despike(size_t channels, float *history, float *sample);

static inline size_t window_history_size(size_t channels) {
    return 1 + 2 * channels;
}

static inline bool window_is_hole(const Windowing *windowing, Ticks step) {
    return (double)step > HOLE_FRACTION * (double)windowing->length;
}

/* A tally is this many floats, all zero while the window is empty. */
static inline size_t window_tally_size(Channels channels) {
    return TALLY_ROWS * channels.count + 3;
}

float window_samples(const float *tally);

static inline bool window_is_empty(const float *tally) {
    return window_samples(tally) == 0;
}

/* `offset` is the sample's time from the window's start. */
void window_add(Channels channels, float *tally, const float *sample, Ticks offset);

/* Adds all the samples of another tally, whose own offsets count from its first. That one comes at
 * `offset` in this window, after those already there. */
void window_join(Channels channels, float *tally, const float *part, Ticks offset);

/* False if the window is a gap: it has a hole, or too few samples. */
bool window_summarise(Channels channels, const Windowing *windowing, const float *tally,
                      Summary *summary);

void reference_add(Channels channels, Reference *reference, const Summary *summary);
