/* Fits a model's guard and networks to part of a corpus. */
#pragma once

#include "solvers/exercise/bpnn.h"
#include "solvers/exercise/corpus.h"

typedef enum {
    METHOD_ENSEMBLE,
    METHOD_IBKA_BPNN,
    METHOD_BPNN
} FormMethod;

typedef struct {
    size_t epochs, iterations;
    double loss[BPNN_EPOCHS];              /* the members' mean, by epoch */
    double search[BPNN_SEARCH_ITERATIONS]; /* IBKA's least error, by iteration */
} Convergence;

/* Learns from the `count` examples listed, at least one. The model has its windowing, channels and
 * number of labels, and no networks; clear its classifier in any case. False if cancelled or out
 * of memory. */
bool form_fit(FormModel *model, const Corpus *corpus, const size_t *rows, size_t count,
              FormMethod method, uint64_t seed, const Task *task, Convergence *convergence);
