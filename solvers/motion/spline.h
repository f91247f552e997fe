/* A motion's geometry: a chain of cubic Bezier spans in joint space, with no timing yet.
 *
 * The path parameter s is the length in joint space on a free move, and the tool's own path length
 * on a line, an arc or a seam. dq/ds is continuous, except where a span ends at rest. */
#pragma once

#include "base/buffer.h"
#include "solvers/robot/chain.h"

typedef enum {
    PACE_CEILING, /* the span may be run more slowly */
    PACE_CRUISE,  /* only speeding up from rest and slowing to it may fall below the pace */
    PACE_WELD     /* the arc is on, and the pace is held throughout */
} PaceRule;

typedef struct {
    double start, length; /* in s, which each move counts for itself */
    double pace;          /* the most ds/dt, or infinity */
    double turning_share; /* of s, which stands for the tool's turning and not for its travel */
    PaceRule rule;
    bool rests;      /* at its end */
    size_t move;     /* what a failure names */
    double points[]; /* four joint vectors */
} SplineSpan;

/* Start from {.joint_count = n}. A lack of memory sticks in `spans.failed`. */
typedef struct {
    size_t joint_count, count;
    Buffer spans;
} Spline;

/* One end of a span. */
typedef struct {
    double joints[CHAIN_MAX_JOINTS];
    double slope[CHAIN_MAX_JOINTS]; /* dq/ds */
} SplineKnot;

static inline size_t spline_span_size(const Spline *spline) {
    return sizeof(SplineSpan) + 4 * spline->joint_count * sizeof(double);
}

/* Valid until the next append. */
static inline SplineSpan *spline_span(const Spline *spline, size_t index) {
    return (SplineSpan *)(spline->spans.data + index * spline_span_size(spline));
}

/* Adds the Hermite span between two knots, with the members of `like`. NULL without memory. */
SplineSpan *spline_append(Spline *spline, const SplineSpan *like, const SplineKnot *from,
                          const SplineKnot *to);

/* Keeps the first `count` spans. */
void spline_truncate(Spline *spline, size_t count);

/* Makes the motion so far end at rest. */
void spline_rest(Spline *spline);

/* The joints and dq/ds at a fraction of the span. */
static inline void spline_evaluate(const SplineSpan *span, size_t joint_count, double fraction,
                                   double *joints, double *slope) {
    const double *p = span->points;
    double per_length = 3 / span->length;
    for (size_t j = 0, n = joint_count; j < n; j++) {
        double first = p[n + j] - p[j], second = p[2 * n + j] - p[n + j];
        double third = p[3 * n + j] - p[2 * n + j];
        double bend = second - first, twist = third - second - bend;
        joints[j] = p[j] + fraction * (3 * first + fraction * (3 * bend + fraction * twist));
        slope[j] = per_length * (first + fraction * (2 * bend + fraction * twist));
    }
}

/* For each joint, a bound on how far the span strays from the straight move between its ends. */
void spline_sag(const SplineSpan *span, size_t joint_count, double *sag);
