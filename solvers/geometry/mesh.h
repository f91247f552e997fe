/* A soup of triangles under a hierarchy of boxes. It need not be closed. */
#pragma once

#include "base/arena.h"
#include "solvers/geometry/floats.h"

typedef struct {
    Float3 corners[3];
} Triangle;

/* Aligned with the axes of its frame. */
typedef struct {
    Float3 centre, half;
} BoundingBox;

typedef struct {
    BoundingBox box;
    uint32_t first, count; /* a leaf's triangles; with count 0, the first of two child nodes */
} MeshNode;

typedef struct {
    const Triangle *triangles;
    size_t count;
    const MeshNode *nodes; /* the root is first */
} Mesh;

enum {
    MESH_MAX_DEPTH = 64
};

/* Grows from EXTENT_EMPTY to hold what is added. */
typedef struct {
    Vector3 low, high;
} Extent;

#define EXTENT_EMPTY ((Extent){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

void extent_add(Extent *extent, Vector3 centre, Vector3 half);
/* Rounded outwards. */
BoundingBox extent_box(const Extent *extent);

/* As long as twice its area. */
Vector3 triangle_normal(const Triangle *triangle);
Vector3 triangle_middle(const Triangle *triangle);
BoundingBox triangles_bounds(const Triangle *triangles, size_t count);

/* Copies at least one triangle into the arena. NULL when memory runs out. */
const Mesh *mesh_create(Arena *arena, const Triangle *triangles, size_t count);

/* The distance to the surface, or `most` if that is less; only otherwise is `nearest` set. */
double mesh_distance(const Mesh *mesh, Vector3 point, double most, Vector3 *nearest);

typedef struct {
    size_t count;
    ptrdiff_t winding; /* those from behind a triangle, less those from in front */
} RayCrossings;

/* Counts up to `most` triangles that a ray goes through. No component of the direction may be
 * zero. */
RayCrossings mesh_cast_ray(const Mesh *mesh, Vector3 from, Vector3 direction, size_t most);

/* A triangle's point nearest to the origin. The corners may coincide. */
Vector3 triangle_nearest(Vector3 a, Vector3 b, Vector3 c);

/* From the point to the nearest one of the triangle. */
Vector3 triangle_offset(const Triangle *triangle, Vector3 point);
