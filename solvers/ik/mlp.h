/* A network that maps poses to joints over a small box of joint space, where the map is one to one.
 * It sees the tip's position and its rotation from the box's middle, and gives joints scaled to
 * [-1, 1] over the box. */
#pragma once

#include "solvers/ik/problem.h"
#include "solvers/learn/network.h"

enum {
    MLP_INPUTS = 6,
    MLP_PROBES = 3
};

typedef struct {
    size_t joint_count;
    Range region[CHAIN_MAX_JOINTS];
    /* The tip at the box's middle and at two other points of it: they tell which arm it is for. */
    Frame probes[MLP_PROBES];
    Network *network; /* owned */
} Mlp;

/* Sets all but the network. */
void mlp_init(Mlp *mlp, const Chain *chain, const Range *region);
bool mlp_suits(const Mlp *mlp, const Chain *chain);

/* `pose` is that of the chain's own tip. */
void mlp_inputs(const Mlp *mlp, const Frame *pose, float inputs[MLP_INPUTS]);
void mlp_joints(const Mlp *mlp, const float *outputs, double *joints);

/* The network's joints for a target with an orientation. False if no joints of the region reach the
 * target, which makes them a guess. */
bool mlp_predict(const Mlp *mlp, const IkProblem *problem, const IkTarget *target, double *joints);
