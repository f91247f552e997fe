/* Solves the paper's nonlinear program with IPOPT. Calls from several threads take turns. */
#pragma once

#include "solvers/nmpc/solver.h"

NmpcResult ipopt_solve(const NmpcProblem *problem, const Task *task, Control *controls);
