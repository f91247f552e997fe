/* Points and directions in space. */
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vector3;

static inline Vector3 vector3_add(Vector3 a, Vector3 b) {
    return (Vector3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vector3 vector3_subtract(Vector3 a, Vector3 b) {
    return (Vector3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vector3 vector3_scale(Vector3 a, double factor) {
    return (Vector3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double vector3_dot(Vector3 a, Vector3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector3 vector3_cross(Vector3 a, Vector3 b) {
    return (Vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector3_length(Vector3 a) {
    return sqrt(vector3_dot(a, a));
}

static inline double vector3_distance(Vector3 a, Vector3 b) {
    return vector3_length(vector3_subtract(a, b));
}

static inline Vector3 vector3_abs(Vector3 a) {
    return (Vector3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

/* The unit vector of the axis along which a box of that size is longest. */
static inline Vector3 vector3_longest_axis(Vector3 size) {
    if (size.x >= size.y && size.x >= size.z)
        return (Vector3){1, 0, 0};
    return size.y >= size.z ? (Vector3){0, 1, 0} : (Vector3){0, 0, 1};
}
