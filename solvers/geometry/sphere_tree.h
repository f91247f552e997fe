/* A union of balls under a hierarchy of bounding spheres. A node's eight children are tested at
 * once, in vector lanes. */
#pragma once

#include "solvers/geometry/shape.h"

typedef struct {
    Float3 centre;
    float radius;
} Ball;

typedef struct {
    Floats3 centre;
    Floats radius;               /* holds every ball below */
    Floats core;                 /* whatever comes within this of the centre touches one */
    uint32_t child[FLOAT_LANES]; /* a node, or 0 for a ball */
    unsigned filled;             /* the set of lanes in use */
} SphereNode;

enum {
    FEW_BALLS = 24
};

/* Node 0 holds the sphere round everything, whose child is node 1. */
typedef struct {
    const SphereNode *nodes;
    size_t node_count;
    BoundingBox bounds;
    const Float3 *pieces; /* a point in each connected group of balls */
    size_t piece_count;
    size_t few_count; /* of its balls if it has at most FEW_BALLS, and otherwise 0 */
    Ball few[FEW_BALLS];
} SphereTree;

/* Of at least one ball; it reorders them. NULL when memory runs out. */
const SphereTree *sphere_tree_create(Arena *arena, Ball *balls, size_t count);

/* For a tree in motion: a ball at p, in its frame, needs no more of a margin than
 * least + |shift + turn x p|. */
typedef struct {
    float least;
    Float3 shift, turn;
    float turn_rate; /* the length of `turn` */
} Drift;

/* One for each lane. */
typedef struct {
    Floats least;
    Floats3 shift, turn;
    Floats turn_rate;
} Drifts;

static inline Drift drifts_lane(const Drifts *drifts, unsigned lane) {
    return (Drift){drifts->least[lane], floats3_lane(&drifts->shift, lane),
                   floats3_lane(&drifts->turn, lane), drifts->turn_rate[lane]};
}

/* Whether the gap may be `margin` or less. `pose` is the tree's, in the other's own frame. `drift`
 * may be NULL. */
bool sphere_tree_nears_shape(const SphereTree *tree, const FloatFrame *pose, const Shape *other,
                             float margin, const Drift *drift);
bool sphere_tree_nears_tree(const SphereTree *tree, const FloatFrame *pose, const SphereTree *other,
                            float margin, const Drift *drift);

/* Whether it goes as far as `limit` along a unit direction. */
bool sphere_tree_reaches(const SphereTree *tree, Float3 direction, float limit);

/* The furthest that it goes along a unit direction. */
double sphere_tree_extreme(const SphereTree *tree, Vector3 direction);

/* Copies out its balls, of which there are at most FLOAT_LANES for each node. Returns how many. */
size_t sphere_tree_balls(const SphereTree *tree, Ball *balls);
