/* Covers a mesh with balls that stand out from it by little. */
#pragma once

#include "solvers/geometry/sphere_tree.h"

#define COVER_EXCESS 0.002 /* m; more only for a mesh that would need too many balls */

typedef struct {
    Ball *balls; /* for budget_free; NULL if memory ran out */
    size_t count;
    double excess; /* no point of a ball is further than this from what the mesh encloses */
} SphereCover;

/* Every point of every triangle lies in a ball, whatever the mesh's faults. */
SphereCover sphere_cover(const Triangle *triangles, size_t count);

/* For drawing: moves to the front at most `most` balls that look like all, and returns how many. */
size_t balls_sketch(Ball *balls, size_t count, size_t most);
