/* Everything in an ik/solve request but its targets. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/ik/solve.h"

/* Sets the batch's problem, method and options. `start` holds the initial joints for it. */
bool ik_options_read(const Field *request, IkBatch *batch, double start[CHAIN_MAX_JOINTS]);
