/* Arithmetic on single numbers and angles. */
#pragma once

#include <math.h>

static inline double square(double value) {
    return value * value;
}

/* NaN becomes `low`. */
static inline double clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

/* The same direction, in [-pi, pi]. */
static inline double wrap_angle(double angle) {
    return fabs(angle) <= M_PI ? angle : remainder(angle, 2 * M_PI);
}
