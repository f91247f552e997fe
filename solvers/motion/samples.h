/* The timed trajectory: a motion's joints and their velocities at even steps. */
#pragma once

#include "solvers/motion/planner.h"

/* Walks through the samples without keeping them, since a long weld has very many. */
typedef struct {
    const MotionPlanner *planner;
    double dt, duration;
    size_t count, next;
    double time; /* of the sample at hand */
    size_t cell;
} MotionSampler;

/* Times the whole motion, and plans its samples. They are `dt` apart, and the last is at rest at
 * the goal. It comes sooner only where waiting for a whole step would cost over 5% of the time. */
bool sampler_start(MotionSampler *sampler, MotionPlanner *planner, double dt);

/* Moves to the next sample; false after the last. Copy the sampler to go through them again. */
bool sampler_next(MotionSampler *sampler);

static inline bool sampler_is_at_end(const MotionSampler *sampler) {
    return sampler->next == 1 || sampler->next == sampler->count;
}

void sampler_read(const MotionSampler *sampler, double *positions, double *velocities);
/* The span that the sample lies in, of a motion that has any. */
const SplineSpan *sampler_span(const MotionSampler *sampler);

/* Proves the straight joint moves between samples free. */
bool sampler_prove(const MotionSampler *sampler, MotionPlanner *planner);
