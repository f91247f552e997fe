#include "handlers/requests/planar.h"

PlanarPose read_planar_pose(Field field) {
    double pose[3] = {0};
    field_numbers(field, pose, 3, -POSE_LIMIT, POSE_LIMIT);
    return (PlanarPose){pose[0], pose[1], pose[2]};
}

PlanarPose read_planar_point(Field field) {
    double values[3] = {0, 0, NAN};
    size_t count = field_array(field, 2, 3);
    if (count)
        field_numbers(field, values, count, -POSE_LIMIT, POSE_LIMIT);
    return (PlanarPose){values[0], values[1], values[2]};
}

void write_planar_pose(Buffer *out, const char *key, PlanarPose pose) {
    write_numbers(out, key, (double[]){pose.x, pose.y, pose.theta}, 3);
}

void write_planar_poses(Buffer *out, const char *key, const PlanarPose *poses, size_t count) {
    write_array(out, key);
    for (size_t i = 0; i < count; i++)
        write_planar_pose(out, NULL, poses[i]);
    write_array_end(out);
}
