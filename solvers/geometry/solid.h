/* A named piece of a link or a scene, in the frame that carries it. */
#pragma once

#include "solvers/geometry/sphere_tree.h"

typedef struct {
    const char *name;
    BoundingBox bounds;
    const SphereTree *tree; /* or NULL for the shape */
    bool centred;           /* the shape's own frame is the one that carries it */
    bool filled;            /* the shape is a mesh, and what it contains counts too */
    float excess;           /* how far the tree stands out from what it was fitted to */
    Shape shape;
} Solid;

Solid solid_of_shape(const char *name, const Shape *shape);
Solid solid_of_tree(const char *name, const SphereTree *tree, double excess);

/* Whether the gap may be `margin` or less. `b_in_a` places b's carrier in a's. Only `a` may be a
 * mesh. `drift` is b's, or NULL. */
bool solids_are_within(const Solid *a, const Solid *b, const FloatFrame *b_in_a, float margin,
                       const Drift *drift);

/* A lower bound on the gap, good to `most` / 1000; at most `most`. */
float solids_gap(const Solid *a, const Solid *b, const FloatFrame *b_in_a, float most);

/* As for sphere trees; not for a mesh. */
bool solid_reaches(const Solid *solid, Float3 direction, float limit);
double solid_extreme(const Solid *solid, Vector3 direction);
