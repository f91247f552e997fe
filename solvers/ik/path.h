/* Continuous joint paths. Every solved target lies within the step limit of the last solved one, or
 * of the batch's start, so the solved joints never jump whatever fails between them. */
#pragma once

#include "solvers/ik/solve.h"

/* False if cancelled. */
bool path_solve(const IkBatch *batch, const Task *task);
