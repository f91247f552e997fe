/* The inside and the outside of a mesh, told apart by rays. */
#pragma once

#include "solvers/geometry/mesh.h"

/* Whether the point is in the material of a closed mesh, whose parts may overlap. A cavity or the
 * room within thick walls is outside, and so is all that a hole lets one see out from. */
bool mesh_contains(const Mesh *mesh, Vector3 point);

/* The share of all directions by which the point seems to be in the material. */
double mesh_inward_share(const Mesh *mesh, Vector3 point);

/* Whether at most `leaks` of fourteen rays, spread over all directions, get away. That holds in a
 * cavity too, whichever way the triangles face. */
bool mesh_encloses(const Mesh *mesh, Vector3 point, int leaks);

/* The mesh without the faces that are buried in it, to within a few times `detail`. NULL when
 * memory runs out. */
const Mesh *mesh_skin(Arena *arena, const Mesh *mesh, double detail);

/* Cuts across the longest edge, and returns that edge's length. */
double triangle_halve(const Vector3 corners[3], Vector3 halves[2][3]);
