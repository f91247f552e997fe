#include "solvers/motion/connect.h"

#include "base/buffer.h"
#include "solvers/dispatch.h"
#include "solvers/ik/descent.h"
#include "solvers/scalar.h"

enum {
    STEPS = 4, /* the most in one turn */
    DRAWS_BACK = 2,
    LARGER_TREES_TURN = 32,
    TURNS_PER_POLL = 128,

    /* Other work, as so many collision checks. */
    BLOCKS_PER_CHECK = 64,
    TURNS_PER_CHECK = 4,
    CHECKS_PER_DESCENT = 2
};

static const float usual_step = 0.5F, least_step = 1e-3F;           /* in joint space */
static const double draw_back_share = 0.2, draw_back_length = 0.15; /* m */

typedef struct {
    uint32_t parent; /* itself, for a root */
    uint32_t depth;
    uint32_t failures; /* of turns that started from it */
} TreeNode;

typedef struct {
    size_t count;
    Buffer nodes;
    Buffer blocks; /* eight nodes each, with one Floats for each joint */
} Tree;

static TreeNode *node_of(const Tree *tree, size_t index) {
    return (TreeNode *)tree->nodes.data + index;
}

static Floats *block_of(const Probe *probe, const Tree *tree, size_t index) {
    return (Floats *)tree->blocks.data + index / FLOAT_LANES * probe->joint_count;
}

static void read_point(const Probe *probe, const Tree *tree, size_t index, float *point) {
    const Floats *block = block_of(probe, tree, index);
    for (size_t j = 0; j < probe->joint_count; j++)
        point[j] = block[j][index % FLOAT_LANES];
}

/* False when memory runs out. */
static bool add_node(const Probe *probe, Tree *tree, size_t parent, const float *point) {
    size_t index = tree->count;
    TreeNode node = {(uint32_t)parent, parent == index ? 0 : node_of(tree, parent)->depth + 1, 0};
    buffer_append(&tree->nodes, &node, sizeof node);
    Floats far = floats_of(1e15F);
    for (size_t j = 0; index % FLOAT_LANES == 0 && j < probe->joint_count; j++)
        buffer_append(&tree->blocks, &far, sizeof far);
    if (tree->nodes.failed || tree->blocks.failed)
        return false;
    Floats *block = block_of(probe, tree, tree->count++);
    for (size_t j = 0; j < probe->joint_count; j++)
        block[j][index % FLOAT_LANES] = point[j];
    return true;
}

/* A joint counts for more, the further it moves the arm. */
VECTORISED static size_t find_nearest(Probe *probe, const Tree *tree, const float *point) {
    Floats least = floats_of(INFINITY);
    FloatsMask firsts = {0};
    for (int32_t first = 0; (size_t)first < tree->count; first += FLOAT_LANES) {
        const Floats *block = block_of(probe, tree, (size_t)first);
        Floats squares = {0};
        for (size_t j = 0; j < probe->joint_count; j++)
            squares += (block[j] - point[j]) * (block[j] - point[j]) * probe->levers[j];
        FloatsMask nearer = squares < least;
        firsts = (nearer & first) | (~nearer & firsts);
        least = floats_min(least, squares);
    }
    probe->sweeper->checks += tree->count / (FLOAT_LANES * BLOCKS_PER_CHECK);
    unsigned lanes = floats_which(least == floats_least(least));
    unsigned lane = floats_take_lane(&lanes);
    return (size_t)firsts[lane] + lane;
}

/* Grows the tree by one step from `node` towards `target`, and moves `node` to the new one. */
static bool grow(Probe *probe, Tree *tree, size_t *node, const float *target, float step) {
    float point[CHAIN_MAX_JOINTS] = {0}, next[CHAIN_MAX_JOINTS] = {0};
    read_point(probe, tree, *node, point);
    float distance = probe_distance(probe, point, target);
    if (distance < least_step || node_of(tree, *node)->depth + 1 >= ROUTE_MAX_POINTS / 2)
        return false;
    probe_between(probe, point, target, fminf(step / distance, 1), next);
    if (!probe_move(probe, point, next) || !add_node(probe, tree, *node, next))
        return false;
    *node = tree->count - 1;
    return true;
}

/* Roughly the posture that draws the tool back, along its own axis or towards the shoulder. That is
 * the way out of most shelves and fixtures, and random joint steps seldom find it. */
static void draw_back(Probe *probe, const Tree *tree, size_t node, float *point) {
    static const Effort rough = {.damping = 0.5, .gain = 0.9, .patience = 2, .steps = 2};
    const IkProblem *problem = probe->problem;
    const Chain *chain = &problem->arm->chain;
    Descent descent;
    Frame frames[CHAIN_MAX_AXES];
    read_point(probe, tree, node, point);
    for (size_t j = 0; j < probe->joint_count; j++)
        descent.fit.joints[j] = point[j];
    chain_forward(chain, descent.fit.joints, frames);
    IkTarget target = {frame_compose(&frames[chain->axis_count - 1], &problem->tip), true};
    Vector3 way = vector3_subtract(frames[chain->axis_count > 1].origin, target.pose.origin);
    way = random_unit(&probe->random) < 0.5 ? vector3_scale(way, 1 / (vector3_length(way) + 1e-9))
                                            : vector3_scale(target.pose.z, -1);
    way.x += random_between(&probe->random, -0.5, 0.5);
    way.y += random_between(&probe->random, -0.5, 0.5);
    way.z += random_between(&probe->random, -0.5, 0.5);
    target.pose.origin = vector3_add(target.pose.origin, vector3_scale(way, draw_back_length));
    Frame view = ik_view(problem, &target);
    descent_aim(&descent, &view, &target, &rough);
    descents_run(problem, &descent, 1);
    probe->sweeper->checks += CHECKS_PER_DESCENT;
    for (size_t j = 0; j < probe->joint_count; j++)
        point[j] = (float)clamp(descent.fit.joints[j], probe->lower[j], probe->upper[j]);
}

/* Grows a branch from the node that is nearest to a random posture. False if it could not. */
static bool extend(Probe *probe, Tree *tree, float spread) {
    float target[CHAIN_MAX_JOINTS] = {0};
    for (size_t j = 0; j < probe->joint_count; j++)
        target[j] = (float)random_between(&probe->random,
                                          fmaxf(probe->lower[j], probe->ends_lower[j] - spread),
                                          fminf(probe->upper[j], probe->ends_upper[j] + spread));
    size_t first = find_nearest(probe, tree, target), node = first, count = tree->count;
    /* A node that faces a wall is nearest to all that lies behind it, so it is tried less often.
     * Never much less, since it may be the only way out. */
    if (random_unit(&probe->random) * (1 + 0.2 * fmin(node_of(tree, first)->failures, 10)) > 1)
        return false;
    if (random_unit(&probe->random) < draw_back_share) {
        do
            draw_back(probe, tree, node, target);
        while (grow(probe, tree, &node, target, 4 * usual_step) &&
               tree->count < count + DRAWS_BACK);
    } else {
        float step = usual_step * (float)random_between(&probe->random, 0.3, 1.7);
        while (grow(probe, tree, &node, target, step) && tree->count < count + STEPS)
            continue;
    }
    node_of(tree, first)->failures += tree->count == count;
    return tree->count > count;
}

/* Appends the branch between a node and its root, and returns the root. */
static size_t copy_branch(const Probe *probe, const Tree *tree, size_t node, bool from_root,
                          JointRoute *route) {
    size_t count = node_of(tree, node)->depth + 1;
    for (size_t i = 0; i < count; i++, node = node_of(tree, node)->parent)
        read_point(probe, tree, node,
                   route->points[route->count + (from_root ? count - 1 - i : i)]);
    route->count += count;
    return node;
}

/* The smaller tree is the one that is hemmed in, so it gets most of the turns. Random postures are
 * drawn near the ends at first, which gives shorter routes, and then ever more widely. */
static size_t search(Probe *probe, Tree trees[2], JointRoute *route) {
    for (size_t turn = 1; !probe_is_spent(probe); turn++) {
        probe->sweeper->checks += turn % TURNS_PER_CHECK == 0;
        if (turn % TURNS_PER_POLL == 0)
            probe_poll(probe);
        size_t side = (trees[1].count <= trees[0].count) != (turn % LARGER_TREES_TURN == 0);
        if (!extend(probe, &trees[side], 0.8F + 0.01F * (float)turn))
            continue;
        size_t nodes[2];
        float newest[CHAIN_MAX_JOINTS], nearest[CHAIN_MAX_JOINTS];
        nodes[side] = trees[side].count - 1;
        read_point(probe, &trees[side], nodes[side], newest);
        nodes[!side] = find_nearest(probe, &trees[!side], newest);
        read_point(probe, &trees[!side], nodes[!side], nearest);
        if (probe_move(probe, nearest, newest)) {
            route->count = 0;
            copy_branch(probe, &trees[0], nodes[0], true, route);
            return 1 + copy_branch(probe, &trees[1], nodes[1], false, route);
        }
    }
    return 0;
}

size_t connect_trees(Probe *probe, const JointRoute *ends, JointRoute *route) {
    Tree trees[2] = {0};
    bool planted = true;
    for (size_t i = 0; i < ends->count; i++)
        planted = planted && add_node(probe, &trees[i > 0], trees[i > 0].count, ends->points[i]);
    size_t goal = planted ? search(probe, trees, route) : 0;
    for (size_t side = 0; side < 2; side++) {
        buffer_free(&trees[side].nodes);
        buffer_free(&trees[side].blocks);
    }
    return goal;
}
