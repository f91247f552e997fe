/* Poses, arcs and cubics in the plane. */
#pragma once

#include "solvers/nmpc/motion.h"

static inline Vector vector_between(PlanarPose from, PlanarPose to) {
    return (Vector){to.x - from.x, to.y - from.y};
}

static inline Vector vector_minus(Vector a, Vector b) {
    return (Vector){a.x - b.x, a.y - b.y};
}

static inline Vector vector_plus(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y};
}

static inline Vector vector_times(Vector vector, double factor) {
    return (Vector){vector.x * factor, vector.y * factor};
}

static inline double vector_length(Vector vector) {
    return sqrt(vector_dot(vector, vector));
}

static inline double vector_angle(Vector vector) {
    return atan2(vector.y, vector.x);
}

static inline double pose_distance(PlanarPose a, PlanarPose b) {
    return vector_length(vector_between(a, b));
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
    Vector chord = vector_times(direction_of(from.theta + turn / 2), length * chord_share(turn));
    return (PlanarPose){from.x + chord.x, from.y + chord.y, from.theta + turn};
}

/* The control that comes nearest to leading from one pose to the other in `dt`. */
static inline Control control_between(PlanarPose from, PlanarPose to, double dt) {
    double turn = pose_turn(from, to);
    double chord = vector_dot(vector_between(from, to), direction_of(from.theta + turn / 2));
    return (Control){chord / (chord_share(turn) * dt), turn / dt};
}

/* The speed from which `room` is enough to stop, when each command is held for `period`. */
static inline double braking_speed(double room, double accel, double period) {
    room = fmax(room, 0);
    return 2 * room / (period + sqrt(square(period) + 2 * room / accel));
}

typedef struct {
    Vector place, velocity;
} Moving;

/* The cubic between two states, whose velocities are per unit of `fraction`. */
static inline Moving cubic_between(Moving from, Moving to, double fraction) {
    Vector chord = vector_minus(to.place, from.place);
    Vector cube = vector_minus(vector_plus(from.velocity, to.velocity), vector_times(chord, 2));
    Vector a = vector_times(vector_minus(vector_minus(chord, from.velocity), cube), fraction);
    Vector b = vector_times(cube, square(fraction));
    Vector mean = vector_plus(from.velocity, vector_plus(a, b));
    return (Moving){
        vector_plus(from.place, vector_times(mean, fraction)),
        vector_plus(from.velocity, vector_plus(vector_times(a, 2), vector_times(b, 3)))};
}
