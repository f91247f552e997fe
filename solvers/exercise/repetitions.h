/* Counts repetitions as samples arrive.
 *
 * The sensors, each scaled by its usual motion, are smoothed, freed of their slow mean and
 * projected on their running principal direction, which follows any mounting. A repetition is a
 * swing of that one signal past a threshold on one side and then on the other. */
#pragma once

#include "solvers/exercise/classifier.h"

/* The counter's state is this many floats, all zero at the start and after a hole. */
size_t repetitions_state_size(Channels channels);

/* `step` is the time since the sample before. True if this sample completes a repetition. */
bool repetitions_add(const FormModel *model, float *state, const float *sample, Ticks step);
