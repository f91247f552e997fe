/* Poses, arcs and cubics in the plane. */
#pragma once

#include "solvers/geometry/vector2.h"

typedef struct {
    double x, y, theta;
} PlanarPose;

static inline Vector2 pose_offset(PlanarPose from, PlanarPose to) {
    return (Vector2){to.x - from.x, to.y - from.y};
}

static inline double pose_distance(PlanarPose a, PlanarPose b) {
    return vector2_length(pose_offset(a, b));
}

static inline double pose_turn(PlanarPose from, PlanarPose to) {
    return wrap_angle(to.theta - from.theta);
}

/* An arc's chord as a share of its length. */
static inline double chord_share(double turn) {
    double half = turn / 2, h2 = half * half;
    return h2 < 1e-2 ? 1 - h2 * (1.0 / 6 - h2 * (1.0 / 120 - h2 * (1.0 / 5040))) : sin(half) / half;
}

/* The end of an arc; a negative length drives backwards. */
static inline PlanarPose pose_after_arc(PlanarPose from, double length, double turn) {
    Vector2 chord = vector2_scale(direction_of(from.theta + turn / 2), length * chord_share(turn));
    return (PlanarPose){from.x + chord.x, from.y + chord.y, from.theta + turn};
}

typedef struct {
    Vector2 place, velocity;
} Moving;

/* The cubic between two states, whose velocities are per unit of `fraction`. */
static inline Moving cubic_between(Moving from, Moving to, double fraction) {
    Vector2 chord = vector2_subtract(to.place, from.place);
    Vector2 cube =
        vector2_subtract(vector2_add(from.velocity, to.velocity), vector2_scale(chord, 2));
    Vector2 a =
        vector2_scale(vector2_subtract(vector2_subtract(chord, from.velocity), cube), fraction);
    Vector2 b = vector2_scale(cube, square(fraction));
    Vector2 mean = vector2_add(from.velocity, vector2_add(a, b));
    return (Moving){
        vector2_add(from.place, vector2_scale(mean, fraction)),
        vector2_add(from.velocity, vector2_add(vector2_scale(a, 2), vector2_scale(b, 3)))};
}
