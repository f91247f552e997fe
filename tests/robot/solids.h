/* Random poses and shapes, and meshes of boxes. */
#pragma once

#include "solvers/geometry/solid.h"
#include "solvers/random.h"
#include "tests/support/check.h"

enum {
    BOX_TRIANGLES = 12
};

/* Each coordinate within `most` of zero. */
Vector3 random_point(Random *random, double most);
Frame random_pose(Random *random, double most);
/* A box, sphere or cylinder of 2 to 20 cm. */
Shape random_shape(Random *random, double most);

/* The triangles face in and out by turns. */
void box_triangles(const Shape *box, Triangle triangles[BOX_TRIANGLES]);

/* Exact, and 0 inside. */
double distance_to_shape(const Shape *shape, Vector3 point);
