/* Inverse kinematics by clonal selection: an antibody is a joint vector, its cost the pose error.
 */
#pragma once

#include "solvers/ik/search.h"

/* The best antibody after at most that many generations, judged as it is. */
IkFit immune_solve(const IkProblem *problem, const IkQuery *query, size_t generations);
