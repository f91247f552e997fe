/* Trains a model, and scores the same recipe on examples that it has not seen. Neighbouring windows
 * share most of their samples, so whole subjects or blocks of time are held out, never a random
 * part. */
#pragma once

#include "solvers/exercise/fit.h"

enum {
    MAX_FOLDS = 10, /* more subjects than this share folds */
    TIME_BLOCKS = 5
};

typedef enum {
    HOLD_OUT_SUBJECTS,
    HOLD_OUT_BLOCKS, /* of each subject's windows of each label */
    HOLD_OUT_NOTHING
} HoldOut;

/* What became of an example when it was held out. */
typedef struct {
    bool scored;  /* not if its fold left nothing to train on */
    bool refused; /* by the guard; its label is scored all the same */
    uint8_t fold, label;
} HeldOutResult;

/* Fits the model to the whole corpus, as form_fit does, and the folds beside it. There is an
 * outcome, zeroed by the caller, for each example. */
bool form_train(FormModel *model, const Corpus *corpus, FormMethod method, HoldOut hold_out,
                uint64_t seed, const Task *task, Convergence *convergence, HeldOutResult *outcomes);

/* Gives each example its fold, and returns how many folds there are. */
size_t validation_assign(const Corpus *corpus, HoldOut hold_out, HeldOutResult *outcomes);

/* Lists the examples outside a fold that share no sample with one inside, and returns their number.
 */
size_t validation_training_rows(const Corpus *corpus, const Windowing *windowing,
                                const HeldOutResult *outcomes, size_t fold, size_t *rows);
