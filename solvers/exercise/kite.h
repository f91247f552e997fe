/* The black-winged kite algorithm (BKA) and its improved form (IBKA), which starts from a good
 * point set and attacks along a T-spiral. Both move the kites in turn, and accept a move only if it
 * lowers the cost. */
#pragma once

#include "solvers/objective.h"
#include "solvers/task.h"

#include <stdint.h>

typedef struct {
    bool improved;
    /* One Cauchy step for all dimensions, as BKA's authors have it, in place of one for each. It
     * moves a kite along a line through the leader or the origin. */
    bool shared_step;
    size_t kites, iterations;
    uint64_t seed;
} KiteSearch;

/* Makes kites * (1 + 2 * iterations) evaluations. `curve` receives the least cost after each
 * iteration, and `best` its point. False if the task was cancelled or memory ran out. */
bool kite_minimise(const Objective *objective, const KiteSearch *search, const Task *task,
                   double *best, double *curve);

/* Fills `points` with `count` points of the good point set in the unit cube. */
void kite_good_points(size_t dimensions, size_t count, double *points);
