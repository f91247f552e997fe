/* Every solution for six revolute joints whose last three axes meet in a point, or whose second to
 * fourth are parallel while the last two meet. */
#pragma once

#include "solvers/ik/problem.h"

enum {
    CLOSED_FORM_JOINTS = 6,
    CLOSED_FORM_MAX_CANDIDATES = 16
};

/* Candidates ignore the limits, may repeat and may miss the target slightly, but every solution is
 * next to one of them. */
typedef struct {
    size_t count;
    bool singular; /* a joint can take any value, so the solutions are endless */
    double joints[CLOSED_FORM_MAX_CANDIDATES][CLOSED_FORM_JOINTS];
} Candidates;

bool closed_form_suits(const Arm *arm);

/* For an arm that it suits. */
void closed_form_solve(const IkProblem *problem, const Frame *target, Candidates *found);
