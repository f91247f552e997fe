/* The four ways to solve a target, behind one call. */
#pragma once

#include "solvers/ik/mlp.h"
#include "solvers/ik/search.h"

typedef enum {
    IK_AUTO,
    IK_AIS,
    IK_MLP_BBO,
    IK_HYBRID
} IkMethodKind;

typedef struct {
    IkMethodKind kind;
    const Mlp *mlp; /* for the last two, whose targets must have an orientation */
} IkMethod;

/* As search_run, with each fit at its turn nearest the query's start. `outside` tells for each
 * target whether it lies outside the network's region. */
void method_run(const IkMethod *method, const IkProblem *problem, const IkQuery *queries,
                size_t count, size_t attempts, IkFit *fits, bool *outside);

/* CPU time for a target that has no solution, which is the most. */
double method_cost_us(const IkMethod *method, const Chain *chain);
