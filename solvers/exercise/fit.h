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

/* These learn from the `count` examples listed, at least one. The classifier has its sizes and no
 * networks; clear it in any case. False if cancelled or out of memory. */

/* The guards, and the networks that give the labels: of an ensemble, the first alone if `brief`. */
bool form_fit(FormModel *model, const Corpus *corpus, const size_t *rows, size_t count,
              FormMethod method, bool brief, uint64_t seed, const Task *task,
              Convergence *convergence);

/* One small network, briefly trained, to compare features by. */
bool classifier_fit_trial(Classifier *classifier, const Corpus *corpus, const size_t *rows,
                          size_t count, uint64_t seed, const Task *task);

/* After form_fit on the whole corpus: the network that tells how a band is worn. */
bool form_fit_wearing(FormModel *model, const Corpus *corpus, uint64_t seed, const Task *task);
