/* A serial chain, from a DH table or a URDF file alike, and its forward kinematics.
 *
 * Joints are the independent variables. Axes are what moves; a mimic joint is an axis that
 * another's joint drives. Every axis is reduced to the z of its own frame, reached from the
 * previous one by a shift, a tilt about x and a turn about z. That is as cheap to evaluate as DH
 * form but, unlike it, stays exact for axes that are nearly parallel. */
#pragma once

#include "solvers/geometry/frame.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    CHAIN_MAX_JOINTS = 32,
    CHAIN_MAX_AXES = 64
};

#define ENDLESS_TRAVEL 500.0 /* m; limits further apart than this only stand for "none" */

/* Infinite at both ends, or at neither. */
typedef struct {
    double lower, upper;
} Range;

typedef struct {
    Range limits;
    bool prismatic;
    bool periodic;   /* a whole turn leaves the pose as it was; chain_add_axis keeps it true */
    double velocity; /* the most; INFINITY if none is known */
} Joint;

typedef struct {
    Vector3 shift;
    double tilt, tilt_sine, tilt_cosine;
    double angle; /* the turn when the joint is at zero */
    double rate;  /* motion for each unit of the joint */
    size_t joint;
    bool prismatic;
} Axis;

typedef struct {
    size_t joint_count, axis_count;
    Frame base; /* the first axis's frame */
    Frame tip;  /* in the last axis's frame */
    Joint joints[CHAIN_MAX_JOINTS];
    Axis axes[CHAIN_MAX_AXES];
    double home[CHAIN_MAX_JOINTS]; /* within the limits */
} Chain;

/* A chain is built from base to tip, each part at the tip so far. The caller keeps to the limits
 * on joints and axes. */
void chain_init(Chain *chain);
size_t chain_add_joint(Chain *chain, Range limits, bool prismatic);
void chain_add_frame(Chain *chain, const Frame *frame);
/* Moves by rate * joint + offset, about or along the unit `direction`. */
void chain_add_axis(Chain *chain, Vector3 direction, bool prismatic, size_t joint, double rate,
                    double offset);

/* The tip's pose. `frames`, unless NULL, receives that of each axis. */
Frame chain_forward(const Chain *chain, const double *joints, Frame *frames);

/* Moves `frame` from the previous axis's frame to this one's. */
void axis_advance(const Axis *axis, double joint_value, Frame *frame);

static inline double range_middle(Range range) {
    return isfinite(range.lower) ? (range.lower + range.upper) / 2 : 0;
}

/* How far the nearest turn of an angle lies outside the range; negative inside it. */
static inline double range_gap(Range range, double angle) {
    double offset = angle - range_middle(range);
    return fabs(offset - 2 * M_PI * rint(offset * M_1_PI / 2)) - (range.upper - range.lower) / 2;
}

/* The finite part of the range that random values are drawn from: one turn at most. */
static inline Range range_to_sample(const Joint *joint, Range range) {
    if (joint->prismatic && range.upper - range.lower > ENDLESS_TRAVEL) {
        double centre = fmin(fmax(0, range.lower + M_PI), range.upper - M_PI);
        return (Range){centre - M_PI, centre + M_PI};
    }
    bool wide = joint->periodic ? range.upper - range.lower > 2 * M_PI : isinf(range.upper);
    return wide ? (Range){range_middle(range) - M_PI, range_middle(range) + M_PI} : range;
}
