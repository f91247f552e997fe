/* Model selection: the feature level and the smoothing, by cross-validating small networks. */
#pragma once

#include "solvers/exercise/corpus.h"

/* Sets the classifier's detail, up to the model's, and if asked the smoothing. `right` is the
 * share of examples that the trials of that detail labelled rightly. False if cancelled or out of
 * memory. */
bool selection_run(FormModel *model, const Corpus *corpus, bool chooses_smoothing, uint64_t seed,
                   const Task *task, double *right);
