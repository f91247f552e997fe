/* libsvm's epsilon-SVR on a given kernel matrix, made safe to cancel. */
#pragma once

#include "solvers/task.h"

typedef struct Dual Dual;

/* Copies the targets. NULL without memory. */
Dual *dual_create(size_t count, const double *targets, double penalty, double epsilon);
void dual_release(Dual *dual);

/* `kernel` is a lower triangle, row by row. False if cancelled; `dual` is then fit only to be
 * released. */
bool dual_solve(Dual *dual, const double *kernel, double *beta, double *bias, const Task *task);
