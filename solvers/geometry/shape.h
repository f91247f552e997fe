/* Boxes, spheres, cylinders and meshes, and exact tests of how near they are to one another. */
#pragma once

#include "solvers/geometry/mesh.h"

typedef enum {
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CYLINDER, /* along z */
    SHAPE_MESH      /* its surface alone; a Solid may fill it */
} ShapeKind;

typedef struct {
    ShapeKind kind;
    Frame pose;
    Vector3 half;     /* of its size along each of its own axes; not for a mesh */
    const Mesh *mesh; /* borrowed */
} Shape;

/* In the frame that its pose is given in. */
BoundingBox shape_bounds(const Shape *shape);

/* The furthest that it goes along a direction; not for a mesh. */
double shape_extreme(const Shape *shape, Vector3 direction);

/* Whether the gap between them may be `margin` or less. Only `a` may be a mesh. */
bool shapes_are_within(const Shape *a, const Shape *b, double margin);
