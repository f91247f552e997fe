/* Everything in an ik/solve request but its targets. */
#pragma once

#include "handlers/robot/cell.h"
#include "solvers/ik/solve.h"

/* Sets the batch's problem, method and options. `start` holds the initial joints for it. */
bool ik_options_read(const Field *request, const Cell *cell, IkBatch *batch,
                     double start[CHAIN_MAX_JOINTS]);
