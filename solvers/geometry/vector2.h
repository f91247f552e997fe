/* Points and directions in the plane. */
#pragma once

#include "solvers/scalar.h"

typedef struct {
    double x, y;
} Vector2;

static inline Vector2 vector2_subtract(Vector2 a, Vector2 b) {
    return (Vector2){a.x - b.x, a.y - b.y};
}

static inline Vector2 vector2_add(Vector2 a, Vector2 b) {
    return (Vector2){a.x + b.x, a.y + b.y};
}

static inline Vector2 vector2_scale(Vector2 vector, double factor) {
    return (Vector2){vector.x * factor, vector.y * factor};
}

static inline double vector2_dot(Vector2 a, Vector2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline double vector2_cross(Vector2 a, Vector2 b) {
    return a.x * b.y - a.y * b.x;
}

static inline Vector2 vector2_turned(Vector2 vector, Vector2 turn) {
    return (Vector2){vector.x * turn.x - vector.y * turn.y, vector.x * turn.y + vector.y * turn.x};
}

/* (cos, sin). Turns within one step are small, and there the series is exact to rounding. */
static inline Vector2 direction_of(double angle) {
    if (__builtin_expect(fabs(angle) > 0.25, 0))
        return (Vector2){cos(angle), sin(angle)};
    double a2 = angle * angle, a4 = a2 * a2;
    double even = (1 - a2 / 2) +
                  a4 * ((1.0 / 24 - a2 * (1.0 / 720)) + a4 * (1.0 / 40320 - a2 * (1.0 / 3628800)));
    double odd = (1 - a2 * (1.0 / 6)) + a4 * ((1.0 / 120 - a2 * (1.0 / 5040)) +
                                              a4 * (1.0 / 362880 - a2 * (1.0 / 39916800)));
    return (Vector2){even, angle * odd};
}

static inline double vector2_length(Vector2 vector) {
    return sqrt(vector2_dot(vector, vector));
}

static inline double vector2_angle(Vector2 vector) {
    return atan2(vector.y, vector.x);
}

/* from + scale * step */
static inline Vector2 vector2_step(Vector2 from, double scale, Vector2 step) {
    return vector2_add(from, vector2_scale(step, scale));
}

static inline Vector2 vector2_between(Vector2 a, Vector2 b, double share) {
    return vector2_step(a, share, vector2_subtract(b, a));
}

static inline double vector2_squared(Vector2 a) {
    return vector2_dot(a, a);
}

static inline double vector2_distance(Vector2 a, Vector2 b) {
    return vector2_length(vector2_subtract(a, b));
}

/* The unit vector along `a`, or `fallback` if it has no direction. */
static inline Vector2 vector2_unit(Vector2 a, Vector2 fallback) {
    double length = vector2_length(a);
    return length > 1e-9 ? vector2_scale(a, 1 / length) : fallback;
}

/* Into the frame whose x axis is the unit vector `axis`; vector2_turned leads out of it. */
static inline Vector2 vector2_into(Vector2 a, Vector2 axis) {
    return (Vector2){vector2_dot(axis, a), vector2_cross(axis, a)};
}
