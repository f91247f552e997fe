/* SimpleMKL (Rakotomamonjy, Bach, Canu and Grandvalet, 2008): learns the weights of a bank of
 * kernels by reduced-gradient descent on the optimum J of an SVR. */
#pragma once

#include "solvers/task.h"
#include "solvers/weld/svr.h"

typedef struct {
    double bias;
    double *beta; /* the caller's, one a point */
} MklResult;

/* Starts from the bank's weights, and leaves the learnt ones and the divisors there. A bank of one
 * kernel is a plain SVR. False if cancelled or out of memory. */
bool mkl_train(const SvrProblem *problem, Bank *bank, size_t max_steps, MklResult *result,
               const Task *task);
