/* Learns how to count each label's repetitions, from sets that nobody has counted.
 *
 * A set's autocorrelation gives its period. The label's signal is the mix of channels that best
 * repeats after one period and is most opposed after half of one, which passes over a wrist that
 * rocks twice in each press. Its filter is the one whose counts keep best to the sets' periods. */
#pragma once

#include "solvers/exercise/corpus.h"

/* Reads the model's channels and guard. False without memory. A model that does not know rest gets
 * a least share, at the cost of a few true repetitions. */
bool rhythm_learn(Rhythm *rhythm, const FormModel *model, const Corpus *corpus, size_t label,
                  bool knows_rest);
