/* Biogeography-based optimisation: good habitats share their features with poor ones. */
#pragma once

#include "solvers/objective.h"
#include "solvers/random.h"
#include "solvers/task.h"

/* The objective's box is where habitats start; mutation may take them out of it. `history` receives
 * the best cost after each generation. False if cancelled or out of memory. */
bool bbo_minimise(const Objective *objective, size_t generations, Random *random, const Task *task,
                  double *best, double *history);
