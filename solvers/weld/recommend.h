/* Searches the measured region for settings that give a wanted bead. */
#pragma once

#include "solvers/weld/model.h"

enum {
    WELD_SEARCH_STARTS = 48
};

typedef struct {
    bool wanted[WELD_MAX_OUTPUTS];
    double targets[WELD_MAX_OUTPUTS], tolerances[WELD_MAX_OUTPUTS];
    Ranges bounds; /* within the model's; equal ends fix an input */
    uint64_t seed;
    double steps[WELD_MAX_INPUTS]; /* an input that is not fixed is a multiple of this, unless it is
                                      0 */
} WeldGoal;

typedef struct {
    double setting[WELD_MAX_INPUTS];
    WeldPrediction prediction;
    double miss;     /* the largest difference from a target, in tolerances */
    double distance; /* from the region's centre */
} WeldCandidate;

/* Narrows a span to the multiples of the step. False if it holds none. */
bool weld_narrow_to_steps(double step, double *low, double *high);

/* Finds distinct settings, best first, and returns how many: none if cancelled. If any is within
 * tolerance, all are. They are extrapolated only when the bounds leave nothing of the region. */
size_t weld_recommend(const WeldModel *model, const WeldGoal *goal,
                      WeldCandidate candidates[WELD_SEARCH_STARTS], const Task *task);

/* An upper estimate of its CPU time. */
double weld_recommend_cost_us(const WeldModel *model);
