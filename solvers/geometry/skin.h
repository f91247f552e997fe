/* The inside and the outside of a mesh, told apart by rays. That works whichever way its triangles
 * face, with small holes in it, and where it is made of parts that overlap. */
#pragma once

#include "solvers/geometry/mesh.h"

/* Whether at most `leaks` of fourteen rays, spread over all directions, get away. */
bool mesh_encloses(const Mesh *mesh, Vector3 point, int leaks);

/* The mesh without the faces that are buried in it, to within a few times `detail`. NULL when
 * memory runs out. */
const Mesh *mesh_skin(Arena *arena, const Mesh *mesh, double detail);

/* Cuts across the longest edge, and returns that edge's length. */
double triangle_halve(const Vector3 corners[3], Vector3 halves[2][3]);
