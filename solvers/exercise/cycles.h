/* Counts the repetitions of one exercise, cell by cell (trace.h) and without looking ahead.
 *
 * The exercise's rhythm names one signal that rises and falls once in a repetition. That is
 * smoothed and freed of its slow mean, and a peak is counted once the signal has come part of the
 * way down again. So the count comes before the repetition is over, and a recording may end there.
 */
#pragma once

#include "solvers/exercise/guard.h"
#include "solvers/exercise/trace.h"

#define LEAST_PERIOD 4.0 /* cells */
#define MOST_PERIOD 400.0

enum {
    MAX_SIGNALS = MAX_CHANNELS + MAX_CHANNELS / 3
};

typedef struct {
    float period;      /* the usual length of a repetition, in cells; 0 if none are counted */
    float smoothing;   /* each of two stages' time constant, in periods */
    float least_swing; /* of the filtered signal */
    float least_share; /* least share of the motion along `direction` */
    float direction[MAX_SIGNALS];
} Rhythm;

/* Times are in cells. All zero at the start. */
typedef struct {
    float smooth, smoother, mean, power;
    float extreme, trough; /* of the filtered signal: since it last turned, and before it rose */
    float summit;          /* of the smoothed signal, since it rose */
    float period;          /* this wearer's */
    float rise, last_rise; /* from trough to peak: the latest, and the last repetition's */
    int64_t summit_cell;
    double last_middle, last_end; /* of the last repetition; 0 if there is none */
    double lost;                  /* length of the dropouts since that repetition */
    bool rising;
} CycleCounter;

typedef struct {
    double start, end; /* the end is foreseen from the wearer's tempo */
    /* Repetitions that the tempo implies in a short dropout before this one, from `lost_from`
     * on. */
    size_t unseen;
    double lost_from;
} Cycle;

/* A cell's motion channels, then each triad's norm, which no mounting changes. */
static inline size_t signal_count(Channels channels) {
    return motion_channels(channels) + channels.triads;
}

void signals_of(Channels channels, const float *cell, float *signals);

/* One over the usual motion of each signal's sensor. */
void signal_scales(Channels channels, const Guard *guard, float *scales);

/* How much of the motion in these cells is along the rhythm's direction, from 0 to 1. */
float rhythm_share(const Rhythm *rhythm, Channels channels, const float *scales, const float *signs,
                   const float *cells, size_t count);

/* The rhythm's signal in a cell whose channels are first multiplied by `signs`. */
float rhythm_signal(const Rhythm *rhythm, Channels channels, const float *signs, const float *cell);

/* Switches the counter to a rhythm at this cell. Repetitions already counted are not counted
 * again. */
void cycles_start(CycleCounter *counter, const Rhythm *rhythm, int64_t cell, float signal);

/* True if this cell completes a repetition whose middle is at `earliest` or later. */
bool cycles_add(CycleCounter *counter, const Rhythm *rhythm, int64_t cell, float signal,
                int64_t earliest, Cycle *cycle);
