/* A primal-dual interior-point method on the Riccati sweep. Slower than clamping, but its cost is
 * smooth, so it does not stall where limits meet. */
#pragma once

#include "solvers/nmpc/solver.h"
#include "solvers/nmpc/sweep.h"

/* Descends from the sweep's path, and adds to `iterations`. */
NmpcStatus interior_descend(Sweep *sweep, int *iterations);
