/* Seeded random tracking problems. */
#pragma once

#include "solvers/nmpc/solver.h"
#include "solvers/random.h"

typedef struct {
    NmpcProblem problem; /* points into the arrays below */
    PlanarPose reference[NMPC_MAX_HORIZON + 1];
    Control feedforward[NMPC_MAX_HORIZON];
} RandomProblem;

/* A winding reference under the paper's config, with the robot up to `offset` metres off it. */
void random_problem(RandomProblem *drawn, Random *random, size_t horizon, double offset);

/* Adds what the paper lacks: feed-forward, a previous control and acceleration limits. */
void random_problem_extend(RandomProblem *drawn, Random *random);

/* Within limits. */
void random_controls(const NmpcProblem *problem, Random *random, Control *controls);
