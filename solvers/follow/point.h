/* What following adds to the plane's geometry. */
#pragma once

#include "solvers/nmpc/drive/geometry.h"

typedef Vector Point;

/* from + scale * step */
static inline Point point_step(Point from, double scale, Vector step) {
    return vector_plus(from, vector_times(step, scale));
}

static inline Point point_between(Point a, Point b, double share) {
    return point_step(a, share, vector_minus(b, a));
}

static inline double point_squared(Point a) {
    return vector_dot(a, a);
}

static inline double point_distance(Point a, Point b) {
    return vector_length(vector_minus(a, b));
}

/* The unit vector along `a`, or `fallback` if it has no direction. */
static inline Vector point_direction(Point a, Vector fallback) {
    double length = vector_length(a);
    return length > 1e-9 ? vector_times(a, 1 / length) : fallback;
}

/* Into the frame whose x axis is the unit vector `axis`; vector_turned leads out of it. */
static inline Point point_into(Point a, Vector axis) {
    return (Point){vector_dot(axis, a), vector_cross(axis, a)};
}
