#include "tests/robot/solids.h"

Vector3 random_point(Random *random, double most) {
    double x = random_between(random, -most, most), y = random_between(random, -most, most);
    return (Vector3){x, y, random_between(random, -most, most)};
}

Frame random_pose(Random *random, double most) {
    Vector3 rpy = random_point(random, M_PI);
    return frame_from_rpy(random_point(random, most), (double[]){rpy.x, rpy.y, rpy.z});
}

Shape random_shape(Random *random, double most) {
    Shape shape = {.kind = (ShapeKind)random_below(random, SHAPE_MESH)};
    shape.pose = random_pose(random, most);
    shape.half = vector3_add(random_point(random, 0.045), (Vector3){0.055, 0.055, 0.055});
    shape.half.y = shape.kind == SHAPE_BOX ? shape.half.y : shape.half.x;
    shape.half.z = shape.kind == SHAPE_SPHERE ? shape.half.x : shape.half.z;
    return shape;
}

void box_triangles(const Shape *box, Triangle triangles[BOX_TRIANGLES]) {
    static const int faces[6][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 4, 5},
                                    {2, 3, 6, 7}, {0, 2, 4, 6}, {1, 3, 5, 7}};
    for (size_t i = 0; i < BOX_TRIANGLES; i++) {
        for (size_t k = 0; k < 3; k++) {
            int corner = faces[i / 2][i % 2 + k];
            Vector3 half = box->half;
            Vector3 point = {corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y,
                             corner & 4 ? half.z : -half.z};
            triangles[i].corners[k] = float3_from(frame_point(&box->pose, point));
        }
    }
}

double distance_to_shape(const Shape *shape, Vector3 point) {
    Vector3 seen = frame_unrotate(&shape->pose, vector3_subtract(point, shape->pose.origin));
    if (shape->kind == SHAPE_SPHERE)
        return fmax(vector3_length(seen) - shape->half.x, 0);
    if (shape->kind == SHAPE_CYLINDER)
        seen = (Vector3){hypot(seen.x, seen.y), 0, seen.z};
    Vector3 past = vector3_subtract(vector3_abs(seen), shape->half);
    return vector3_length((Vector3){fmax(past.x, 0), fmax(past.y, 0), fmax(past.z, 0)});
}
