/* Reads and writes the NMPC problem's `config`, and the choice of its solver. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/nmpc/solver.h"

/* A `config` object. Members that are absent, or all if it is, come from `defaults`. */
NmpcConfig read_nmpc_config(Field field, const NmpcConfig *defaults);

/* Likewise for a control loop, which also keeps the further limits of NmpcLimits. */
NmpcConfig read_loop_config(Field field, const NmpcConfig *defaults);

/* Writes an object that read_nmpc_config reads back. */
void write_nmpc_config(Buffer *out, const char *key, const NmpcConfig *config);

/* False, with a problem on `field` that names the first difference, unless the two are equal. */
bool check_trained_config(Field field, const NmpcConfig *trained, const NmpcConfig *asked);

/* "riccati", which is the default, or "ipopt". */
SolverKind read_solver_kind(Field field);

/* The CPU time of one descent in a bad case, for call_estimate. */
double nmpc_solve_cost_us(SolverKind kind, const NmpcConfig *config);
