/* The default method: descents from the caller's start, then from the seed table, then from random
 * joints, until one solves the target. */
#pragma once

#include "solvers/ik/descent.h"

enum {
    SEARCH_MAX_TARGETS = 128,
    SEARCH_ATTEMPTS = 500
};

typedef struct {
    IkTarget target;
    const double *start; /* or NULL */
    size_t index;        /* picks the random stream */
} IkQuery;

/* Makes at most `attempts` descents for each query. A fit depends on its own query alone. With a
 * checker it is nearest_run; search_any ignores the checker, and takes the first solution. */
void search_any(const IkProblem *problem, const IkQuery *queries, size_t count, size_t attempts,
                IkFit *fits);
void search_run(const IkProblem *problem, const IkQuery *queries, size_t count, size_t attempts,
                IkFit *fits);

/* The start of a target's numbered attempt, when nothing better is known. */
void search_random_start(const IkProblem *problem, size_t index, size_t attempt, double *joints);
