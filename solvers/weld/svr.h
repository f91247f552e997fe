/* Epsilon-SVR through libsvm, on a weighted sum of a bank's kernels. */
#pragma once

#include "solvers/task.h"
#include "solvers/weld/kernel.h"

#include <stdbool.h>

/* What each kernel is divided by, from its matrix on the training points. */
typedef enum {
    NORMALISE_MEAN_DIAGONAL,
    NORMALISE_TRACE
} Normalisation;

typedef struct {
    const Points *points;
    const double *targets;
    double penalty, epsilon; /* C, and the half-width of the tube */
    Normalisation normalisation;
} SvrProblem;

typedef struct {
    double weights[BANK_MAX_KERNELS];
    double objective;                  /* J, the optimum of the dual */
    double gradient[BANK_MAX_KERNELS]; /* of J, by weight */
    double bias;
    double *beta; /* the caller's, one a point */
} SvrSolution;

typedef struct Svr Svr;

/* Computes every kernel's matrix and sets its divisor. It borrows `problem`. NULL without memory.
 */
Svr *svr_create(const SvrProblem *problem, Bank *bank);
void svr_destroy(Svr *svr);

/* Fills in the rest of a solution from its weights. False if cancelled; `svr` is then fit only to
 * be destroyed. */
bool svr_solve(Svr *svr, SvrSolution *solution, const Task *task);
