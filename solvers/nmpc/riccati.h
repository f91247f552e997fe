/* Newton's method on the controls, with each step found by one Riccati sweep along the horizon.
 *
 * Limits are first kept by clamping (control-limited differential dynamic programming), which
 * takes two or three iterations from a good guess. That can stall where a speed limit and an
 * acceleration limit meet; an interior-point method on the same sweep then finishes the job. */
#pragma once

#include "solvers/nmpc/solver.h"
#include "solvers/nmpc/sweep.h"

/* Only `stages`, `path` and `trial` need to be set in `sweep`, with room for N + 1 stages. */
NmpcResult riccati_solve(Sweep *sweep, const NmpcProblem *problem, Control *controls);

/* See nmpc_improve. */
NmpcResult riccati_improve(Sweep *sweep, const NmpcProblem *problem, int most_steps,
                           Control *controls);
