/* Points and vectors in the plane. */
#pragma once

#include <math.h>

typedef struct {
    double x, y;
} Point;

/* from + scale * step */
static inline Point point_step(Point from, double scale, Point step) {
    return (Point){from.x + scale * step.x, from.y + scale * step.y};
}

static inline Point point_minus(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y};
}

static inline Point point_scaled(Point a, double scale) {
    return (Point){scale * a.x, scale * a.y};
}

static inline Point point_between(Point a, Point b, double share) {
    return point_step(a, share, point_minus(b, a));
}

static inline double point_dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y;
}

static inline double point_squared(Point a) {
    return point_dot(a, a);
}

static inline double point_length(Point a) {
    return sqrt(point_squared(a));
}

static inline double point_distance(Point a, Point b) {
    return point_length(point_minus(a, b));
}

static inline double point_angle(Point a) {
    return atan2(a.y, a.x);
}

static inline Point point_at_angle(double angle) {
    return (Point){cos(angle), sin(angle)};
}

/* The unit vector along `a`, or `fallback` if it has no direction. */
static inline Point point_direction(Point a, Point fallback) {
    double length = point_length(a);
    return length > 1e-9 ? point_scaled(a, 1 / length) : fallback;
}

/* Into and out of the frame whose x axis is the unit vector `axis`. */
static inline Point point_into(Point a, Point axis) {
    return (Point){a.x * axis.x + a.y * axis.y, a.y * axis.x - a.x * axis.y};
}

static inline Point point_out_of(Point a, Point axis) {
    return point_into(a, (Point){axis.x, -axis.y});
}
