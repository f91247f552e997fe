/* Counts repetitions as samples arrive, for a model of format 1, which has no rhythms (cycles.h).
 *
 * The sensors, each scaled by its usual motion, are smoothed, freed of their slow mean and
 * projected on their running principal direction, which follows any mounting. A repetition is a
 * swing of that one signal past a threshold on one side and then on the other. */
#pragma once

#include "solvers/exercise/classifier.h"

enum {
    COUNTER_LANES = 4 /* sensors that are worked on at once */
};

typedef enum {
    SWING_NONE,
    SWING_OUT,
    SWING_BACK /* completes a repetition */
} SwingEvent;

/* What counting needs of a model. */
typedef struct {
    size_t sensors, axes;
    Ticks window;
    float weights[MAX_CHANNELS]; /* one over each sensor's usual motion; 0 past the last */
} SwingCounter;

SwingCounter swings_counter(const FormModel *model);

/* The counter's state is this many floats, all zero at the start and after a hole. */
size_t swings_state_size(Channels channels);

/* `step` is the time since the sample before. COUNTER_LANES finite numbers, which are ignored, must
 * follow the sample. */
SwingEvent swings_add(const SwingCounter *counter, float *state, const float *sample, Ticks step);
