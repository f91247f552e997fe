/* The edges with an odd number of triangles form rims. A lid is a fan from a rim to its middle. */
#include "solvers/geometry/holes.h"

#include "base/budget.h"
#include "solvers/geometry/skin.h"

#include <stdlib.h>

/* From a lid, about half of all directions lead into the mesh. Where the rim is only a seam between
 * two patches, none or all of them do. */
static const double least_inward_share = 0.2, most_inward_share = 0.8;

typedef struct {
    Float3 ends[2]; /* in the order of compare_points */
} Edge;

typedef struct {
    Float3 point;
    size_t edge;
} EdgeEnd;

/* A union-find node for each edge. A root holds the sums over its rim. */
typedef struct {
    size_t parent;
    Vector3 moment;
    double length;
} Rim;

static int compare_points(const void *first, const void *second) {
    const Float3 *a = first, *b = second;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    return (a->z > b->z) - (a->z < b->z);
}

static int compare_edges(const void *first, const void *second) {
    const Edge *a = first, *b = second;
    int order = compare_points(&a->ends[0], &b->ends[0]);
    return order ? order : compare_points(&a->ends[1], &b->ends[1]);
}

/* For budget_free; NULL when memory runs out. */
static Edge *find_open_edges(const Triangle *triangles, size_t count, size_t *open) {
    Edge *edges = budget_malloc(3 * count * sizeof *edges);
    size_t edge_count = 0;
    *open = 0;
    if (!edges)
        return NULL;
    for (size_t i = 0; i < 3 * count; i++) {
        Float3 a = triangles[i / 3].corners[i % 3], b = triangles[i / 3].corners[(i + 1) % 3];
        int order = compare_points(&a, &b);
        if (order)
            edges[edge_count++] = order < 0 ? (Edge){{a, b}} : (Edge){{b, a}};
    }
    qsort(edges, edge_count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < edge_count; i++) {
        if (*open && compare_edges(&edges[*open - 1], &edges[i]) == 0)
            --*open;
        else
            edges[(*open)++] = edges[i];
    }
    return edges;
}

bool triangles_have_holes(const Triangle *triangles, size_t count) {
    size_t open;
    budget_free(find_open_edges(triangles, count, &open));
    return open > 0;
}

static Rim *rim_of(Rim *rims, size_t edge) {
    while (rims[edge].parent != edge)
        edge = rims[edge].parent = rims[rims[edge].parent].parent;
    return &rims[edge];
}

/* NULL when memory runs out. */
static Rim *join_rims(Arena *arena, const Edge *edges, size_t count) {
    Rim *rims = arena_alloc(arena, count * sizeof *rims);
    EdgeEnd *ends = arena_alloc(arena, 2 * count * sizeof *ends);
    if (!rims || !ends)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        rims[i] = (Rim){.parent = i};
        ends[2 * i] = (EdgeEnd){edges[i].ends[0], i};
        ends[2 * i + 1] = (EdgeEnd){edges[i].ends[1], i};
    }
    qsort(ends, 2 * count, sizeof *ends, compare_points);
    for (size_t i = 1; i < 2 * count; i++)
        if (compare_points(&ends[i - 1], &ends[i]) == 0)
            rim_of(rims, ends[i].edge)->parent = rim_of(rims, ends[i - 1].edge)->parent;
    for (size_t i = 0; i < count; i++) {
        Vector3 a = float3_widen(edges[i].ends[0]), b = float3_widen(edges[i].ends[1]);
        double length = vector3_distance(a, b);
        Rim *rim = rim_of(rims, i);
        rim->moment = vector3_add(rim->moment, vector3_scale(vector3_add(a, b), length / 2));
        rim->length += length;
    }
    return rims;
}

static bool covers_an_opening(const Mesh *mesh, const Triangle *lid, double detail) {
    Vector3 middle = triangle_middle(lid), nearest;
    if (mesh_distance(mesh, middle, detail, &nearest) < detail)
        return false;
    double share = mesh_inward_share(mesh, middle);
    return share >= least_inward_share && share <= most_inward_share;
}

void triangles_close_holes(Buffer *triangles, double detail) {
    const Triangle *given = (const Triangle *)triangles->data;
    size_t count = triangles->size / sizeof *given, open;
    Arena arena = {.limit = GIB};
    Edge *edges = find_open_edges(given, count, &open);
    const Mesh *mesh = open ? mesh_create(&arena, given, count) : NULL;
    Rim *rims = mesh ? join_rims(&arena, edges, open) : NULL;
    triangles->failed |= !edges || (open && !rims);
    for (size_t i = 0; edges && rims && i < open; i++) {
        const Rim *rim = rim_of(rims, i);
        Triangle lid = {{edges[i].ends[0], edges[i].ends[1],
                         float3_from(vector3_scale(rim->moment, 1 / rim->length))}};
        if (covers_an_opening(mesh, &lid, detail))
            buffer_append(triangles, &lid, sizeof lid);
    }
    budget_free(edges);
    arena_free(&arena);
}
