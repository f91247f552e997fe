#include "solvers/geometry/mesh.h"

#include "solvers/scalar.h"

#include <float.h>
#include <string.h>

enum {
    LEAF_SIZE = 4
};

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

void extent_add(Extent *extent, Vector3 centre, Vector3 half) {
    Vector3 low = vector3_subtract(centre, half), high = vector3_add(centre, half);
    extent->low = (Vector3){lesser(extent->low.x, low.x), lesser(extent->low.y, low.y),
                            lesser(extent->low.z, low.z)};
    extent->high = (Vector3){greater(extent->high.x, high.x), greater(extent->high.y, high.y),
                             greater(extent->high.z, high.z)};
}

BoundingBox extent_box(const Extent *extent) {
    Vector3 centre = vector3_scale(vector3_add(extent->low, extent->high), 0.5);
    Vector3 half = vector3_subtract(extent->high, centre);
    double rounding = FLT_EPSILON * (vector3_length(centre) + vector3_length(half));
    return (BoundingBox){float3_from(centre),
                         float3_from(vector3_add(half, (Vector3){rounding, rounding, rounding}))};
}

static Vector3 corner_of(const Triangle *triangle, size_t corner) {
    return float3_widen(triangle->corners[corner]);
}

Vector3 triangle_normal(const Triangle *triangle) {
    return vector3_cross(vector3_subtract(corner_of(triangle, 1), corner_of(triangle, 0)),
                         vector3_subtract(corner_of(triangle, 2), corner_of(triangle, 0)));
}

BoundingBox triangles_bounds(const Triangle *triangles, size_t count) {
    Extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < count; i++)
        for (size_t corner = 0; corner < 3; corner++)
            extent_add(&extent, corner_of(&triangles[i], corner), (Vector3){0});
    return extent_box(&extent);
}

static Vector3 corner_sum(const Triangle *triangle) {
    return vector3_add(vector3_add(corner_of(triangle, 0), corner_of(triangle, 1)),
                       corner_of(triangle, 2));
}

Vector3 triangle_middle(const Triangle *triangle) {
    return vector3_scale(corner_sum(triangle), 1.0 / 3);
}

/* Cuts at the middle of the centroids' longest extent, and returns how many lie before it. */
static size_t partition(Triangle *triangles, size_t count) {
    Extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < count; i++)
        extent_add(&extent, corner_sum(&triangles[i]), (Vector3){0});
    Vector3 axis = vector3_longest_axis(vector3_subtract(extent.high, extent.low));
    double middle = vector3_dot(axis, vector3_add(extent.low, extent.high)) / 2;
    size_t before = 0;
    for (size_t i = 0; i < count; i++) {
        if (vector3_dot(axis, corner_sum(&triangles[i])) >= middle)
            continue;
        Triangle moved = triangles[i];
        triangles[i] = triangles[before];
        triangles[before++] = moved;
    }
    return before;
}

typedef struct {
    Triangle *triangles;
    MeshNode *nodes;
    uint32_t node_count;
} MeshBuilder;

static void build(MeshBuilder *builder, MeshNode *node, size_t first, size_t count, int depth) {
    *node = (MeshNode){triangles_bounds(builder->triangles + first, count), (uint32_t)first,
                       (uint32_t)count};
    if (count <= LEAF_SIZE)
        return;
    /* Halving the rest keeps within the depth, and two to a leaf within the nodes. */
    size_t before = depth < MESH_MAX_DEPTH / 2 ? partition(builder->triangles + first, count) : 0;
    before = before && before < count ? before : count / 2;
    before = before < 2 ? 2 : (before > count - 2 ? count - 2 : before);
    node->first = builder->node_count;
    node->count = 0;
    builder->node_count += 2;
    build(builder, &builder->nodes[node->first], first, before, depth + 1);
    build(builder, &builder->nodes[node->first + 1], first + before, count - before, depth + 1);
}

const Mesh *mesh_create(Arena *arena, const Triangle *triangles, size_t count) {
    Mesh *mesh = arena_alloc(arena, sizeof *mesh);
    MeshBuilder builder = {arena_alloc(arena, count * sizeof(Triangle)),
                           arena_alloc(arena, count * sizeof(MeshNode)), 1};
    if (!mesh || !builder.triangles || !builder.nodes)
        return NULL;
    memcpy(builder.triangles, triangles, count * sizeof *triangles);
    build(&builder, builder.nodes, 0, count, 0);
    *mesh = (Mesh){builder.triangles, count, builder.nodes};
    return mesh;
}

static Vector3 edge_nearest(Vector3 a, Vector3 b) {
    Vector3 edge = vector3_subtract(b, a);
    double along = clamp(-vector3_dot(a, edge) / vector3_dot(edge, edge), 0, 1);
    return vector3_add(a, vector3_scale(edge, along));
}

static Vector3 shorter(Vector3 a, Vector3 b) {
    return vector3_dot(a, a) <= vector3_dot(b, b) ? a : b;
}

Vector3 triangle_nearest(Vector3 a, Vector3 b, Vector3 c) {
    Vector3 ab = vector3_subtract(b, a), ac = vector3_subtract(c, a);
    Vector3 normal = vector3_cross(ab, ac);
    double area = vector3_dot(normal, normal);
    if (area > 1e-20 * vector3_dot(ab, ab) * vector3_dot(ac, ac)) {
        double towards_b = vector3_dot(normal, vector3_cross(ac, a));
        double towards_c = vector3_dot(normal, vector3_cross(a, ab));
        if (towards_b >= 0 && towards_c >= 0 && towards_b + towards_c <= area)
            return vector3_scale(normal, vector3_dot(normal, a) / area);
    }
    return shorter(edge_nearest(a, b), shorter(edge_nearest(b, c), edge_nearest(c, a)));
}

Vector3 triangle_offset(const Triangle *triangle, Vector3 point) {
    return triangle_nearest(vector3_subtract(corner_of(triangle, 0), point),
                            vector3_subtract(corner_of(triangle, 1), point),
                            vector3_subtract(corner_of(triangle, 2), point));
}

static double squared_from_box(const BoundingBox *box, Vector3 point) {
    return square(greater(fabs(point.x - box->centre.x) - box->half.x, 0)) +
           square(greater(fabs(point.y - box->centre.y) - box->half.y, 0)) +
           square(greater(fabs(point.z - box->centre.z) - box->half.z, 0));
}

double mesh_distance(const Mesh *mesh, Vector3 point, double most, Vector3 *nearest) {
    struct {
        const MeshNode *node;
        double squared;
    } stack[MESH_MAX_DEPTH + 1];
    stack[0].node = mesh->nodes;
    stack[0].squared = squared_from_box(&mesh->nodes->box, point);
    double least = square(most), distance = most;
    for (size_t open = 1; open--;) {
        const MeshNode *node = stack[open].node;
        if (stack[open].squared >= least)
            continue;
        for (size_t i = 0; i < node->count; i++) {
            Vector3 offset = triangle_offset(&mesh->triangles[node->first + i], point);
            if (vector3_dot(offset, offset) < least) {
                least = vector3_dot(offset, offset);
                distance = sqrt(least);
                *nearest = vector3_add(point, offset);
            }
        }
        if (node->count)
            continue;
        const MeshNode *children = &mesh->nodes[node->first];
        double squared[2] = {squared_from_box(&children[0].box, point),
                             squared_from_box(&children[1].box, point)};
        size_t further = squared[1] > squared[0];
        for (size_t i = 0; i < 2; i++, open++) {
            stack[open].node = &children[further ^ i];
            stack[open].squared = squared[further ^ i];
        }
    }
    return distance;
}

/* The slab test; `inverse` holds the reciprocals of the ray's direction. */
static bool ray_meets_box(const BoundingBox *box, Vector3 from, Vector3 inverse) {
    Vector3 middle = {(box->centre.x - from.x) * inverse.x, (box->centre.y - from.y) * inverse.y,
                      (box->centre.z - from.z) * inverse.z};
    Vector3 half = {box->half.x * fabs(inverse.x), box->half.y * fabs(inverse.y),
                    box->half.z * fabs(inverse.z)};
    Vector3 in = vector3_subtract(middle, half), out = vector3_add(middle, half);
    return greater(greater(in.x, in.y), greater(in.z, 0)) <= lesser(out.x, lesser(out.y, out.z));
}

/* 1 from behind, -1 from in front, or 0 if the direction is outside the cone of the corners. */
static int ray_crossing(const Triangle *triangle, Vector3 from, Vector3 direction) {
    Vector3 a = vector3_subtract(corner_of(triangle, 0), from);
    Vector3 b = vector3_subtract(corner_of(triangle, 1), from);
    Vector3 c = vector3_subtract(corner_of(triangle, 2), from);
    double volume = vector3_dot(a, vector3_cross(b, c));
    bool meets = volume * vector3_dot(direction, vector3_cross(a, b)) > 0 &&
                 volume * vector3_dot(direction, vector3_cross(b, c)) > 0 &&
                 volume * vector3_dot(direction, vector3_cross(c, a)) > 0;
    return meets ? (volume > 0) - (volume < 0) : 0;
}

RayCrossings mesh_cast_ray(const Mesh *mesh, Vector3 from, Vector3 direction, size_t most) {
    RayCrossings crossings = {0};
    Vector3 inverse = {1 / direction.x, 1 / direction.y, 1 / direction.z};
    const MeshNode *stack[MESH_MAX_DEPTH + 1] = {mesh->nodes};
    for (size_t open = 1; open--;) {
        const MeshNode *node = stack[open];
        if (!ray_meets_box(&node->box, from, inverse))
            continue;
        for (size_t i = 0; i < node->count; i++) {
            int crossing = ray_crossing(&mesh->triangles[node->first + i], from, direction);
            crossings.winding += crossing;
            crossings.count += crossing != 0;
            if (crossings.count == most)
                return crossings;
        }
        for (size_t i = 0; !node->count && i < 2; i++)
            stack[open++] = &mesh->nodes[node->first + i];
    }
    return crossings;
}
