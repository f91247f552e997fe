/* Continuous joint paths. Every solved target lies within the step limit of the last solved one, or
 * of the batch's start, so the solved joints never jump whatever fails between them. */
#pragma once

#include "solvers/ik/solve.h"

enum {
    PATH_WINDOW = 32768 /* answers this far back may still change to avoid a jump */
};

/* False if cancelled or out of memory. */
bool path_solve(const IkBatch *batch, const Task *task);
