/* Rigid motions in space. Metres and radians; quaternions are x, y, z, w. */
#pragma once

#include "solvers/geometry/vector3.h"

/* A frame's axes and origin, as seen from its parent. */
typedef struct {
    Vector3 x, y, z, origin;
} Frame;

#define FRAME_IDENTITY ((Frame){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}})

/* A direction in the frame, as seen from its parent; and the reverse. */
static inline Vector3 frame_rotate(const Frame *frame, Vector3 v) {
    return vector3_add(vector3_add(vector3_scale(frame->x, v.x), vector3_scale(frame->y, v.y)),
                       vector3_scale(frame->z, v.z));
}

static inline Vector3 frame_unrotate(const Frame *frame, Vector3 v) {
    return (Vector3){vector3_dot(frame->x, v), vector3_dot(frame->y, v), vector3_dot(frame->z, v)};
}

static inline Vector3 frame_point(const Frame *frame, Vector3 point) {
    return vector3_add(frame->origin, frame_rotate(frame, point));
}

static inline Frame frame_compose(const Frame *a, const Frame *b) {
    return (Frame){frame_rotate(a, b->x), frame_rotate(a, b->y), frame_rotate(a, b->z),
                   frame_point(a, b->origin)};
}

/* `b` as seen from `a`, where both are given in one parent. */
static inline Frame frame_between(const Frame *a, const Frame *b) {
    return (Frame){frame_unrotate(a, b->x), frame_unrotate(a, b->y), frame_unrotate(a, b->z),
                   frame_unrotate(a, vector3_subtract(b->origin, a->origin))};
}

static inline Frame frame_inverse(const Frame *frame) {
    return frame_between(frame, &FRAME_IDENTITY);
}

/* These move a frame along or about its own axes. */
void frame_shift(Frame *frame, Vector3 shift);
void frame_turn_x(Frame *frame, double angle);
void frame_turn_z(Frame *frame, double angle);

/* The quaternion may have any length but zero. */
Frame frame_from_quaternion(Vector3 origin, const double quaternion[4]);
/* Roll, pitch and yaw about the parent's fixed x, y and z, as in URDF. */
Frame frame_from_rpy(Vector3 origin, const double rpy[3]);
/* Some rotation whose z is the given unit vector. */
Frame frame_along(Vector3 z);

/* Of unit length, with w >= 0. */
void frame_quaternion(const Frame *frame, double quaternion[4]);
/* The rotation's axis times its angle. */
Vector3 frame_rotation_vector(const Frame *frame);
