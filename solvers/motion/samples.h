/* The timed trajectory: a motion's joints and their velocities at even steps. */
#pragma once

#include "solvers/motion/planner.h"

typedef struct {
    double time;
    bool welding; /* until the next sample */
    size_t span;
    double positions[CHAIN_MAX_JOINTS], velocities[CHAIN_MAX_JOINTS];
} MotionSample;

/* Walks through the samples without keeping them, since a long weld has very many. */
typedef struct {
    const MotionPlanner *planner;
    double dt, duration;
    size_t count, next, cell;
} MotionSampler;

/* Times the whole motion, and plans its samples. They are `dt` apart, and the last is at rest at
 * the goal. It comes sooner only where waiting for a whole step would cost over 5% of the time. */
bool sampler_start(MotionSampler *sampler, MotionPlanner *planner, double dt);

/* False after the last. Copy the sampler to go through them again. */
bool sampler_next(MotionSampler *sampler, MotionSample *sample);

/* Proves the straight joint moves between samples free. */
bool sampler_prove(const MotionSampler *sampler, MotionPlanner *planner);
