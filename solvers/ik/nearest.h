/* The free solution that is nearest to the query's start, or else to home. */
#pragma once

#include "solvers/ik/search.h"

/* As search_any, for a problem with a checker. With a closed form the answer is the nearest of all;
 * otherwise it is the nearest of those found. */
void nearest_run(const IkProblem *problem, const IkQuery *queries, size_t count, size_t attempts,
                 IkFit *fits);
