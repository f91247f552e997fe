/* Trains a model, and scores the same recipe on examples that it has not seen. Neighbouring windows
 * share most of their samples, so whole subjects or blocks of time are held out, never a random
 * part. */
#pragma once

#include "solvers/exercise/fit.h"

enum {
    MAX_FOLDS = 10,
    SHARED_FOLDS = 5, /* for more subjects than MAX_FOLDS */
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

typedef struct {
    FormMethod method;
    HoldOut hold_out;
    bool chooses_smoothing;
    bool uncounted[MAX_LABELS]; /* labels that have no repetitions, whatever their sets look like */
    uint64_t seed;
} FormRecipe;

/* Fits all of the model to the whole corpus, and the folds beside it. The model has what
 * corpus_build read, its gyroscopes and its number of labels; clear its classifier in any case.
 * There is an outcome, zeroed by the caller, for each example. */
bool form_train(FormModel *model, const Corpus *corpus, const FormRecipe *recipe, const Task *task,
                Convergence *convergence, HeldOutResult *outcomes);

/* Subjects, if there are several and the model is not for them. */
HoldOut validation_hold_out(const Corpus *corpus, Wearer wearer);

/* Gives each example its fold, and returns how many folds there are, at most `most`. */
size_t validation_assign(const Corpus *corpus, HoldOut hold_out, size_t most,
                         HeldOutResult *outcomes);

/* Lists the examples outside a fold that share no sample with one inside, and returns their number.
 */
size_t validation_training_rows(const Corpus *corpus, const Windowing *windowing,
                                const HeldOutResult *outcomes, size_t fold, size_t *rows);

/* Whether the model has an idle gate, or a label under which nothing is counted. */
bool form_knows_rest(const FormModel *model, const FormRecipe *recipe);
