#include "solvers/geometry/shape.h"

enum {
    GJK_STEPS = 48
};

BoundingBox shape_bounds(const Shape *shape) {
    Vector3 centre = {0}, half = shape->half;
    if (shape->kind == SHAPE_MESH) {
        centre = float3_widen(shape->mesh->nodes->box.centre);
        half = float3_widen(shape->mesh->nodes->box.half);
    }
    const Frame *pose = &shape->pose;
    Frame spread = {vector3_abs(pose->x), vector3_abs(pose->y), vector3_abs(pose->z), {0, 0, 0}};
    Extent extent = EXTENT_EMPTY;
    extent_add(&extent, frame_point(pose, centre),
               shape->kind == SHAPE_SPHERE ? half : frame_rotate(&spread, half));
    return extent_box(&extent);
}

/* A sphere is taken as its centre, with this much added to every margin. */
static double rounding_of(const Shape *shape) {
    return shape->kind == SHAPE_SPHERE ? shape->half.x : 0;
}

/* The point that lies furthest along a direction. */
static Vector3 support(const Shape *shape, Vector3 direction) {
    if (shape->kind == SHAPE_SPHERE)
        return shape->pose.origin;
    Vector3 along = frame_unrotate(&shape->pose, direction), half = shape->half;
    Vector3 point = {copysign(half.x, along.x), copysign(half.y, along.y),
                     copysign(half.z, along.z)};
    if (shape->kind == SHAPE_CYLINDER) {
        double scale = half.x / (sqrt(along.x * along.x + along.y * along.y) + 1e-100);
        point = (Vector3){along.x * scale, along.y * scale, point.z};
    }
    return frame_point(&shape->pose, point);
}

double shape_extreme(const Shape *shape, Vector3 direction) {
    return vector3_dot(support(shape, direction), direction) + rounding_of(shape);
}

static Vector3 triangle_support(const Triangle *triangle, Vector3 direction) {
    Vector3 best = float3_widen(triangle->corners[0]);
    for (size_t i = 1; i < 3; i++) {
        Vector3 corner = float3_widen(triangle->corners[i]);
        best = vector3_dot(corner, direction) > vector3_dot(best, direction) ? corner : best;
    }
    return best;
}

/* A shape or else a triangle, less the shape `b`: their Minkowski difference. */
typedef struct {
    const Shape *a;
    const Triangle *triangle;
    const Shape *b;
} Difference;

static Vector3 lowest_along(const Difference *difference, Vector3 direction) {
    Vector3 back = vector3_scale(direction, -1);
    return vector3_subtract(difference->a ? support(difference->a, back)
                                          : triangle_support(difference->triangle, back),
                            support(difference->b, direction));
}

/* Gilbert, Johnson and Keerthi's method. Only a separating plane makes it answer false. */
static bool comes_within(const Difference *difference, Vector3 guess, double margin) {
    Vector3 nearest = lowest_along(difference, guess), simplex[3] = {nearest, nearest, nearest};
    for (int step = 0; step < GJK_STEPS; step++) {
        double distance = vector3_length(nearest);
        if (distance <= margin)
            return true;
        Vector3 point = lowest_along(difference, nearest);
        if (vector3_dot(point, nearest) > margin * distance)
            return false;
        size_t replaced = 3;
        for (size_t i = 0; i < 3; i++) {
            Vector3 nearer = triangle_nearest(point, simplex[(i + 1) % 3], simplex[(i + 2) % 3]);
            if (vector3_dot(nearer, nearer) < vector3_dot(nearest, nearest)) {
                nearest = nearer;
                replaced = i;
            }
        }
        if (replaced == 3)
            break;
        simplex[replaced] = point;
    }
    return true;
}

static bool convex_within(const Shape *a, const Shape *b, double margin) {
    return comes_within(&(Difference){a, NULL, b}, vector3_subtract(a->pose.origin, b->pose.origin),
                        margin + rounding_of(a) + rounding_of(b));
}

/* `shape` is in the mesh's frame. */
static bool mesh_within(const Mesh *mesh, const Shape *shape, double margin) {
    const MeshNode *stack[MESH_MAX_DEPTH + 1] = {mesh->nodes};
    Shape box = {SHAPE_BOX, FRAME_IDENTITY, {0, 0, 0}, NULL};
    for (size_t open = 1; open--;) {
        const MeshNode *node = stack[open];
        box.pose.origin = float3_widen(node->box.centre);
        box.half = float3_widen(node->box.half);
        if (!convex_within(&box, shape, margin))
            continue;
        for (size_t i = 0; i < node->count; i++)
            if (comes_within(&(Difference){NULL, &mesh->triangles[node->first + i], shape},
                             vector3_subtract(box.pose.origin, shape->pose.origin),
                             margin + rounding_of(shape)))
                return true;
        for (size_t i = 0; !node->count && i < 2; i++)
            stack[open++] = &mesh->nodes[node->first + i];
    }
    return false;
}

bool shapes_are_within(const Shape *a, const Shape *b, double margin) {
    if (a->kind != SHAPE_MESH)
        return convex_within(a, b, margin);
    Shape seen = *b;
    seen.pose = frame_between(&a->pose, &b->pose);
    return mesh_within(a->mesh, &seen, margin);
}
