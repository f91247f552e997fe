/* Time parameterisation of a spline within joint velocity and acceleration limits.
 *
 * The spline is cut into cells, in each of which d2s/dt2 is constant, so x = (ds/dt)^2 is linear in
 * s. A joint's acceleration is then a quadratic in s whose Bernstein coefficients are linear in x
 * at the cell's two ends. Bounding those keeps the limits at every instant, not only at samples.
 * One pass backward and one forward give each cell the highest speed that they allow. */
#pragma once

#include "solvers/motion/spline.h"

typedef struct {
    double velocity[CHAIN_MAX_JOINTS], acceleration[CHAIN_MAX_JOINTS];
} JointRates;

typedef struct {
    size_t span;
    double from, to;       /* fractions of the span */
    double ceiling;        /* the highest x that the limits let it hold all through the cell */
    double entry, exit;    /* x */
    double time, duration; /* s */
} TimingCell;

/* Start from {0}. */
typedef struct {
    Buffer cells;
    size_t count;
    double duration;
} MotionTiming;

/* Where a span's pace cannot be kept. */
typedef struct {
    size_t span;
    double fraction;
    double pace;       /* the most that is possible there */
    size_t joint;      /* whose limit it is */
    bool acceleration; /* otherwise its velocity */
    bool run_up;       /* the limits allow the pace, but there is no room to reach or leave it */
} PaceShortfall;

static inline TimingCell *timing_cells(const MotionTiming *timing) {
    return (TimingCell *)timing->cells.data;
}

/* Times the spans from `first` on, which start and end at rest, in place of what `timing` held.
 * False with a shortfall, or with `cells.failed`. */
bool timing_find(MotionTiming *timing, const Spline *spline, size_t first, const JointRates *limits,
                 PaceShortfall *shortfall);

/* Lengthens each rest by less than `dt`, so that a multiple of `dt` falls in it, and another where
 * each weld starts. */
void timing_align(MotionTiming *timing, const Spline *spline, double dt);
