/* A wanted bead in a request, and the search for settings that give it. */
#pragma once

#include "handlers/weld/document.h"
#include "solvers/weld/recommend.h"

/* Reads `target`, and whichever of `tolerance`, `fixed`, `bounds` and `steps` the object `options`
 * has. False with a problem. */
bool weld_read_goal(Field target, const Field *options, const NamedModel *named, WeldGoal *goal);

/* Best first. None if the call was cancelled or has a problem. */
size_t weld_find_candidates(Call *call, const NamedModel *named, const WeldGoal *goal,
                            WeldCandidate candidates[WELD_SEARCH_STARTS]);

static inline bool weld_reaches_goal(const WeldCandidate *candidate) {
    return candidate->miss <= 1 && !candidate->prediction.extrapolated;
}
