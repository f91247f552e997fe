#include "solvers/geometry/frame.h"

void frame_shift(Frame *frame, Vector3 shift) {
    frame->origin = frame_point(frame, shift);
}

static void turn_pair(Vector3 *a, Vector3 *b, double angle) {
    double sine = sin(angle), cosine = cos(angle);
    Vector3 turned = vector3_add(vector3_scale(*a, cosine), vector3_scale(*b, sine));
    *b = vector3_subtract(vector3_scale(*b, cosine), vector3_scale(*a, sine));
    *a = turned;
}

void frame_turn_x(Frame *frame, double angle) {
    turn_pair(&frame->y, &frame->z, angle);
}

void frame_turn_z(Frame *frame, double angle) {
    turn_pair(&frame->x, &frame->y, angle);
}

Frame frame_from_quaternion(Vector3 origin, const double quaternion[4]) {
    double x = quaternion[0], y = quaternion[1], z = quaternion[2], w = quaternion[3];
    double s = 2 / (x * x + y * y + z * z + w * w);
    return (Frame){{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                   {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                   {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
                   origin};
}

Frame frame_from_rpy(Vector3 origin, const double rpy[3]) {
    Frame frame = FRAME_IDENTITY;
    frame.origin = origin;
    frame_turn_z(&frame, rpy[2]);
    turn_pair(&frame.z, &frame.x, rpy[1]);
    frame_turn_x(&frame, rpy[0]);
    return frame;
}

Frame frame_along(Vector3 z) {
    Vector3 across = vector3_cross(z, fabs(z.x) < 0.5 ? (Vector3){1, 0, 0} : (Vector3){0, 1, 0});
    Vector3 y = vector3_scale(across, 1 / vector3_length(across));
    return (Frame){vector3_cross(y, z), y, z, {0, 0, 0}};
}

/* Each row of 4 q q^T is a multiple of q; the one with the largest diagonal is the most exact. */
void frame_quaternion(const Frame *frame, double quaternion[4]) {
    Vector3 x = frame->x, y = frame->y, z = frame->z;
    const double outer[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int row = 3;
    for (int i = 0; i < 3; i++)
        row = outer[i][i] > outer[row][row] ? i : row;
    double scale = (outer[row][3] < 0 ? -0.5 : 0.5) / sqrt(outer[row][row]);
    for (int i = 0; i < 4; i++)
        quaternion[i] = outer[row][i] * scale;
}

Vector3 frame_rotation_vector(const Frame *frame) {
    double quaternion[4];
    frame_quaternion(frame, quaternion);
    Vector3 axis = {quaternion[0], quaternion[1], quaternion[2]};
    double half_sine = vector3_length(axis);
    return vector3_scale(axis, half_sine > 0 ? 2 * atan2(half_sine, quaternion[3]) / half_sine : 0);
}
