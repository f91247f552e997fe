/* The paper's networks: one sigmoid hidden layer, trained by plain back-propagation. */
#pragma once

#include "solvers/learn/trainer.h"

enum {
    BPNN_EPOCHS = 1000,
    BPNN_SEARCH_ITERATIONS = 30
};

/* Both take the scaling of `scaled`, and give NULL if cancelled or out of memory. */

/* Six hidden units, and weights drawn from (-1, 1). */
Network *bpnn_start_at_random(const Network *scaled, uint64_t seed);

/* The hidden size, from 4 to 15, and the weights that IBKA finds to have the least squared error.
 * `curve` receives that error after each iteration. */
Network *bpnn_start_by_ibka(const Network *scaled, const Examples *examples, uint64_t seed,
                            const Task *task, double curve[BPNN_SEARCH_ITERATIONS]);

Training bpnn_training(size_t examples);
