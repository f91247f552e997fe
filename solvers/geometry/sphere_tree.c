#include "solvers/geometry/sphere_tree.h"

#include "base/budget.h"
#include "solvers/dispatch.h"

#include <stdlib.h>

enum {
    ENCLOSING_STEPS = 24,
    MOST_LOOSE_BALLS = 512, /* more are the cover of a mesh, which is in one piece as its link is */
    MAX_DEPTH = 24,         /* a child has at most half of its parent's balls */
    STACK_SIZE = 2 * MAX_DEPTH * FLOAT_LANES
};

typedef struct {
    Ball *balls;
    size_t count;
    Ball bound;
} Cluster;

static Extent extent_of(const Ball *balls, size_t count, double radius_share) {
    Extent extent = EXTENT_EMPTY;
    for (size_t i = 0; i < count; i++) {
        double half = radius_share * balls[i].radius;
        extent_add(&extent, float3_widen(balls[i].centre), (Vector3){half, half, half});
    }
    return extent;
}

/* Badoiu and Clarkson's iteration: ever shorter steps towards the furthest point. */
static Cluster cluster_of(Ball *balls, size_t count) {
    Cluster cluster = {balls, count, {.radius = INFINITY}};
    Extent extent = extent_of(balls, count, 1);
    Float3 centre = extent_box(&extent).centre;
    for (int step = 0; step < ENCLOSING_STEPS; step++) {
        Vector3 from = float3_widen(centre), towards = {0};
        double furthest = -1;
        for (size_t i = 0; i < count; i++) {
            Vector3 offset = vector3_subtract(float3_widen(balls[i].centre), from);
            double distance = vector3_length(offset) + balls[i].radius;
            if (distance > furthest) {
                furthest = distance;
                towards = offset;
            }
        }
        if (furthest < cluster.bound.radius)
            cluster.bound = (Ball){centre, (float)furthest};
        centre = float3_from(vector3_add(from, vector3_scale(towards, 1.0 / (step + 4))));
    }
    cluster.bound = count == 1 ? *balls : cluster.bound;
    return cluster;
}

static float core_of(const Cluster *cluster) {
    double core = -INFINITY;
    Vector3 centre = float3_widen(cluster->bound.centre);
    for (const Ball *ball = cluster->balls; ball < cluster->balls + cluster->count; ball++) {
        double depth = ball->radius - vector3_distance(centre, float3_widen(ball->centre));
        core = depth > core ? depth : core; /* fmax here crashes GCC 12 for aarch64 */
    }
    return (float)core;
}

static int compare_along(const void *a, const void *b, void *axis) {
    double first = vector3_dot(*(Vector3 *)axis, float3_widen(((const Ball *)a)->centre));
    double second = vector3_dot(*(Vector3 *)axis, float3_widen(((const Ball *)b)->centre));
    return (first > second) - (first < second);
}

/* Cuts across the longest extent, as near to its middle as leaves a quarter on each side. */
static void split(Cluster *cluster, Cluster *rest) {
    Ball *balls = cluster->balls;
    size_t count = cluster->count, least = (count + 3) / 4, before = least;
    Extent extent = extent_of(balls, count, 0);
    Vector3 axis = vector3_longest_axis(vector3_subtract(extent.high, extent.low));
    qsort_r(balls, count, sizeof *balls, compare_along, &axis);
    double middle = vector3_dot(axis, vector3_add(extent.low, extent.high)) / 2;
    while (before < count - least && vector3_dot(axis, float3_widen(balls[before].centre)) < middle)
        before++;
    *cluster = cluster_of(balls, before);
    *rest = cluster_of(balls + before, count - before);
}

/* The widest that does not fit one node, unless one has over half of the balls. NULL if none. */
static Cluster *next_to_split(Cluster *clusters, size_t count, size_t ball_count) {
    Cluster *widest = NULL;
    for (Cluster *cluster = clusters; cluster < clusters + count; cluster++) {
        if (cluster->count <= FLOAT_LANES)
            continue;
        if (2 * cluster->count > ball_count)
            return cluster;
        widest = widest && widest->bound.radius >= cluster->bound.radius ? widest : cluster;
    }
    return widest;
}

static size_t divide(const Cluster *whole, Cluster clusters[FLOAT_LANES]) {
    if (whole->count <= FLOAT_LANES) {
        for (size_t i = 0; i < whole->count; i++)
            clusters[i] = (Cluster){&whole->balls[i], 1, whole->balls[i]};
        return whole->count;
    }
    size_t count = 1;
    clusters[0] = *whole;
    for (Cluster *next = clusters; next && count < FLOAT_LANES;
         next = next_to_split(clusters, count, whole->count))
        split(next, &clusters[count++]);
    return count;
}

static uint32_t add_node(SphereNode *nodes, uint32_t *node_count, const Cluster *clusters,
                         size_t count) {
    uint32_t index = (*node_count)++;
    SphereNode *node = &nodes[index];
    *node = (SphereNode){.filled = (1U << count) - 1};
    for (unsigned lane = 0; lane < count; lane++) {
        const Cluster *cluster = &clusters[lane];
        floats3_set_lane(&node->centre, lane, cluster->bound.centre);
        node->radius[lane] = cluster->bound.radius;
        node->core[lane] = core_of(cluster);
        Cluster below[FLOAT_LANES];
        if (cluster->count > 1 || !index)
            node->child[lane] = add_node(nodes, node_count, below, divide(cluster, below));
    }
    return index;
}

/* A breadth-first search, which reorders the balls. Returns how many pieces there are. */
static size_t find_pieces(Ball *balls, size_t count, Float3 pieces[MOST_LOOSE_BALLS]) {
    size_t found = 0, reached = 0;
    pieces[0] = balls->centre;
    if (count > MOST_LOOSE_BALLS)
        return 1;
    for (size_t i = 0; i < count; i++) {
        if (i == reached)
            pieces[found++] = balls[reached++].centre;
        for (size_t k = reached; k < count; k++) {
            Ball other = balls[k];
            if (vector3_distance(float3_widen(balls[i].centre), float3_widen(other.centre)) <=
                balls[i].radius + other.radius) {
                balls[k] = balls[reached];
                balls[reached++] = other;
            }
        }
    }
    return found;
}

const SphereTree *sphere_tree_create(Arena *arena, Ball *balls, size_t count) {
    SphereNode *draft = budget_malloc((count + 1) * sizeof *draft);
    if (!draft)
        return NULL;
    uint32_t node_count = 0;
    Cluster whole = cluster_of(balls, count);
    add_node(draft, &node_count, &whole, 1);
    SphereTree *tree = arena_alloc(arena, sizeof *tree);
    SphereNode *nodes = arena_alloc(arena, node_count * sizeof *nodes);
    Extent extent = extent_of(balls, count, 1);
    Float3 found[MOST_LOOSE_BALLS];
    size_t piece_count = find_pieces(balls, count, found);
    Float3 *pieces = arena_alloc(arena, piece_count * sizeof *pieces);
    if (tree && nodes && pieces) {
        *tree = (SphereTree){.nodes = memcpy(nodes, draft, node_count * sizeof *nodes),
                             .node_count = node_count,
                             .bounds = extent_box(&extent),
                             .pieces = memcpy(pieces, found, piece_count * sizeof *pieces),
                             .piece_count = piece_count,
                             .few_count = count <= FEW_BALLS ? count : 0};
        memcpy(tree->few, balls, tree->few_count * sizeof *balls);
    }
    budget_free(draft);
    return nodes && pieces ? tree : NULL;
}

/* The lanes whose distance is at most `reach`, which may be negative. */
static unsigned within(const SphereNode *node, Floats squared, Floats reach) {
    return floats_which(squared <= reach * floats_abs(reach)) & node->filled;
}

typedef struct {
    Floats core, whole; /* for a ball at the sphere's centre, and for any ball in it */
} Margins;

static Margins margins_for(float margin, const Drift *drift, Floats3 centre, Floats radius,
                           Floats core) {
    if (!drift)
        return (Margins){floats_of(margin), floats_of(margin)};
    Floats3 turn = floats3_of(drift->turn);
    Floats3 velocity = floats3_subtract(floats3_of(drift->shift), floats3_cross(centre, turn));
    Floats at_centre = floats_sqrt(floats3_dot(velocity, velocity)) + drift->least;
    Floats spread = (Floats)((FloatsMask)radius & (core < radius));
    return (Margins){floats_min(at_centre, floats_of(margin)),
                     floats_min(at_centre + spread * drift->turn_rate, floats_of(margin))};
}

static Floats squared_from_node(const MeshNode *node, Floats3 point) {
    return floats3_from_box(floats3_subtract(point, floats3_of(node->box.centre)),
                            floats3_of(node->box.half));
}

/* The lanes go down the mesh's boxes together, since their points are close to one another. */
static Floats squared_from_mesh(const Mesh *mesh, Floats3 point, Floats most, unsigned lanes) {
    Floats least = most * most;
    const MeshNode *stack[MESH_MAX_DEPTH + 1];
    stack[0] = mesh->nodes;
    for (size_t open = 1; open--;) {
        const MeshNode *node = stack[open];
        unsigned near = floats_which(squared_from_node(node, point) < least) & lanes;
        if (near && !node->count) {
            const MeshNode *children = &mesh->nodes[node->first];
            Floats first = squared_from_node(&children[0], point),
                   second = squared_from_node(&children[1], point);
            bool second_is_nearer = 2 * __builtin_popcount(floats_which(second < first) & near) >
                                    __builtin_popcount(near);
            stack[open++] = &children[!second_is_nearer];
            stack[open++] = &children[second_is_nearer];
        }
        while (near && node->count) {
            unsigned lane = floats_take_lane(&near);
            for (size_t i = 0; i < node->count; i++) {
                Vector3 offset = triangle_offset(&mesh->triangles[node->first + i],
                                                 float3_widen(floats3_lane(&point, lane)));
                float own = (float)vector3_dot(offset, offset);
                least[lane] = own < least[lane] ? own : least[lane];
            }
        }
    }
    return least;
}

/* Squared distances from a shape, a sphere's being from its centre. Beyond `enough` they may be
 * cut short. */
static Floats squared_from_shape(const Shape *shape, Floats3 half, Floats3 point, Floats enough,
                                 unsigned lanes) {
    if (shape->kind == SHAPE_CYLINDER)
        point = (Floats3){floats_sqrt(point.x * point.x + point.y * point.y), {0}, point.z};
    if (shape->kind != SHAPE_MESH)
        return floats3_from_box(point, half);
    return squared_from_mesh(shape->mesh, point, 1.001F * enough + 1e-9F, lanes);
}

VECTORISED bool sphere_tree_nears_shape(const SphereTree *tree, const FloatFrame *pose,
                                        const Shape *other, float margin, const Drift *drift) {
    bool round = other->kind == SHAPE_SPHERE;
    float rounding = round ? (float)other->half.x : 0;
    Floats3 half = floats3_of(round ? (Float3){0} : float3_from(other->half));
    FloatsFrame frame = floats_frame_of(pose);
    uint32_t stack[STACK_SIZE];
    stack[0] = 1;
    for (size_t open = 1; open--;) {
        const SphereNode *node = &tree->nodes[stack[open]];
        Margins margins = margins_for(margin, drift, node->centre, node->radius, node->core);
        Floats reach = node->radius + rounding + margins.whole;
        Floats squared = squared_from_shape(other, half, floats_frame_point(&frame, node->centre),
                                            reach, node->filled);
        if (within(node, squared, node->core + rounding + margins.core))
            return true;
        for (unsigned near = within(node, squared, reach); near;)
            stack[open++] = node->child[floats_take_lane(&near)];
    }
    return false;
}

static FloatFrame inverse_of(const FloatFrame *frame) {
    Float3 x = frame->x, y = frame->y, z = frame->z, o = frame->origin;
    return (FloatFrame){{x.x, y.x, z.x},
                        {x.y, y.y, z.y},
                        {x.z, y.z, z.z},
                        {-(x.x * o.x + x.y * o.y + x.z * o.z), -(y.x * o.x + y.y * o.y + y.z * o.z),
                         -(z.x * o.x + z.y * o.y + z.z * o.z)}};
}

/* Two spheres that overlap: one stays whole, and the other's children are to be tested. */
typedef struct {
    const SphereNode *holder;
    uint32_t opened;
    uint16_t lane;
    uint16_t side; /* which of the two trees has the whole one */
} Overlap;

VECTORISED bool sphere_tree_nears_tree(const SphereTree *tree, const FloatFrame *pose,
                                       const SphereTree *other, float margin, const Drift *drift) {
    const SphereNode *nodes[2] = {tree->nodes, other->nodes};
    const FloatFrame across[2] = {*pose, inverse_of(pose)};
    Overlap stack[STACK_SIZE];
    uint16_t smaller = other->nodes->radius[0] < tree->nodes->radius[0];
    stack[0] = (Overlap){nodes[smaller], 1, 0, smaller};
    for (size_t open = 1; open--;) {
        Overlap overlap = stack[open];
        const SphereNode *whole = overlap.holder, *node = &nodes[!overlap.side][overlap.opened];
        FloatsFrame frame = floats_frame_of(&across[overlap.side]);
        Floats3 centre = floats3_of(floats3_lane(&whole->centre, overlap.lane));
        Floats3 offset = floats3_subtract(floats_frame_point(&frame, centre), node->centre);
        Floats squared = floats3_dot(offset, offset);
        float radius = whole->radius[overlap.lane], core = whole->core[overlap.lane];
        Margins margins =
            overlap.side ? margins_for(margin, drift, node->centre, node->radius, node->core)
                         : margins_for(margin, drift, centre, floats_of(radius), floats_of(core));
        if (within(node, squared, node->core + core + margins.core))
            return true;
        uint32_t below = whole->child[overlap.lane];
        for (unsigned near = within(node, squared, node->radius + radius + margins.whole); near;) {
            unsigned lane = floats_take_lane(&near);
            bool opens_other = below && (!node->child[lane] || radius > node->radius[lane]);
            stack[open++] = opens_other
                                ? (Overlap){node, below, (uint16_t)lane, !overlap.side}
                                : (Overlap){whole, node->child[lane], overlap.lane, overlap.side};
        }
    }
    return false;
}

VECTORISED bool sphere_tree_reaches(const SphereTree *tree, Float3 direction, float limit) {
    uint32_t stack[STACK_SIZE];
    stack[0] = 1;
    for (size_t open = 1; open--;) {
        const SphereNode *node = &tree->nodes[stack[open]];
        Floats short_by = limit - floats3_dot(node->centre, floats3_of(direction));
        if (floats_which(short_by <= node->core) & node->filled)
            return true;
        for (unsigned near = floats_which(short_by <= node->radius) & node->filled; near;)
            stack[open++] = node->child[floats_take_lane(&near)];
    }
    return false;
}

double sphere_tree_extreme(const SphereTree *tree, Vector3 direction) {
    double extreme = -INFINITY;
    for (const SphereNode *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
        for (unsigned lanes = node->filled; lanes;) {
            unsigned lane = floats_take_lane(&lanes);
            Vector3 centre = float3_widen(floats3_lane(&node->centre, lane));
            extreme = fmax(extreme, vector3_dot(centre, direction) + node->core[lane]);
        }
    }
    return extreme;
}

size_t sphere_tree_balls(const SphereTree *tree, Ball *balls) {
    size_t count = 0;
    for (const SphereNode *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
        for (unsigned lanes = node->filled; lanes;) {
            unsigned lane = floats_take_lane(&lanes);
            if (!node->child[lane])
                balls[count++] = (Ball){floats3_lane(&node->centre, lane), node->radius[lane]};
        }
    }
    return count;
}
