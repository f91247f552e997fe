/* Solves an NmpcProblem. A solver belongs to one thread at a time and keeps nothing from one solve
 * to the next. Whatever the status, the controls that come back are finite and within limits. */
#pragma once

#include "solvers/nmpc/problem.h"
#include "solvers/task.h"

typedef enum {
    SOLVER_RICCATI, /* microseconds, linear in the horizon, and no allocation */
    SOLVER_IPOPT,   /* milliseconds, and one solve at a time in the whole process */
} SolverKind;

typedef enum {
    NMPC_CONVERGED,
    NMPC_MAX_ITERATIONS, /* the controls are the best found, and no worse than the guess */
    NMPC_STALLED,        /* likewise */
    NMPC_FAILED,         /* the cost is not finite, or IPOPT gave up: do not use the controls */
} NmpcStatus;

typedef struct {
    NmpcStatus status;
    int iterations;
    double cost;
} NmpcResult;

typedef struct NmpcSolver NmpcSolver;

/* About 450 bytes for each step of the horizon. */
size_t nmpc_solver_size(size_t horizon);

/* Sets a solver up, for horizons up to this one, in nmpc_solver_size bytes of the caller's memory,
 * which need not be zeroed. There is nothing to destroy. `task` (or NULL) can cancel IPOPT. */
NmpcSolver *nmpc_solver_init(void *memory, size_t horizon, SolverKind kind, const Task *task);

/* Descends from the guess in `controls` (N of them, within limits or not) to a local minimum. */
NmpcResult nmpc_solve(NmpcSolver *solver, const NmpcProblem *problem, Control *controls);

/* At most so many Gauss-Newton steps of the Riccati solver, for a bounded time. With 0 it only
 * brings the guess within limits, and gives its cost. */
NmpcResult nmpc_improve(NmpcSolver *solver, const NmpcProblem *problem, int most_steps,
                        Control *controls);

/* Needs no guess, though it tries `guess` first unless that is NULL; `guess` may be `controls`.
 * Where the robot is far enough from the reference for there to be several minima, it descends
 * from a range of manoeuvres and keeps the best. The iterations are those of all descents. */
NmpcResult nmpc_solve_globally(NmpcSolver *solver, const NmpcProblem *problem, const Control *guess,
                               Control *controls);
