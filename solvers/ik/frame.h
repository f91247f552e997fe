/* Points and rigid motions in space. Metres and radians; quaternions are x, y, z, w. */
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vector;

/* A frame's axes and origin, as seen from its parent. */
typedef struct {
    Vector x, y, z, origin;
} Frame;

#define FRAME_IDENTITY ((Frame){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

static inline Vector vector_add(Vector a, Vector b) {
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vector vector_subtract(Vector a, Vector b) {
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vector vector_scale(Vector a, double factor) {
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline double vector_dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(Vector a) {
    return sqrt(vector_dot(a, a));
}

static inline double vector_distance(Vector a, Vector b) {
    return vector_length(vector_subtract(a, b));
}

/* A direction in the frame, as seen from its parent; and the reverse. */
static inline Vector frame_rotate(const Frame *frame, Vector v) {
    return vector_add(vector_add(vector_scale(frame->x, v.x), vector_scale(frame->y, v.y)),
                      vector_scale(frame->z, v.z));
}

static inline Vector frame_unrotate(const Frame *frame, Vector v) {
    return (Vector){vector_dot(frame->x, v), vector_dot(frame->y, v), vector_dot(frame->z, v)};
}

static inline Vector frame_point(const Frame *frame, Vector point) {
    return vector_add(frame->origin, frame_rotate(frame, point));
}

static inline Frame frame_compose(const Frame *a, const Frame *b) {
    return (Frame){frame_rotate(a, b->x), frame_rotate(a, b->y), frame_rotate(a, b->z),
                   frame_point(a, b->origin)};
}

/* `b` as seen from `a`, where both are given in one parent. */
static inline Frame frame_between(const Frame *a, const Frame *b) {
    return (Frame){frame_unrotate(a, b->x), frame_unrotate(a, b->y), frame_unrotate(a, b->z),
                   frame_unrotate(a, vector_subtract(b->origin, a->origin))};
}

static inline Frame frame_inverse(const Frame *frame) {
    return frame_between(frame, &FRAME_IDENTITY);
}

/* These move a frame along or about its own axes. */
void frame_shift(Frame *frame, Vector shift);
void frame_turn_x(Frame *frame, double angle);
void frame_turn_z(Frame *frame, double angle);

/* The quaternion may have any length but zero. */
Frame frame_from_quaternion(Vector origin, const double quaternion[4]);
/* Roll, pitch and yaw about the parent's fixed x, y and z, as in URDF. */
Frame frame_from_rpy(Vector origin, const double rpy[3]);
/* Some rotation whose z is the given unit vector. */
Frame frame_along(Vector z);

/* Of unit length, with w >= 0. */
void frame_quaternion(const Frame *frame, double quaternion[4]);
/* The rotation's axis times its angle. */
Vector frame_rotation_vector(const Frame *frame);
