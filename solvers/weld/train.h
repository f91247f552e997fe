/* Trains a bead model, and finds out how far it can be trusted. */
#pragma once

#include "solvers/weld/model.h"

typedef struct {
    size_t output_count;
    Sample samples[WELD_MAX_OUTPUTS]; /* one an output, all with the same settings */
    Plan plans[WELD_MAX_OUTPUTS];
    Folds folds; /* two or more */
} WeldTraining;

/* The arrays are the caller's, with one entry a row. */
typedef struct {
    double penalty, epsilon;
    double *held_out; /* each predicted by a model that was tuned and fitted without its fold */
    double *baselines[TREND_TYPE_COUNT]; /* likewise by each trend alone; NULL to leave one out */
} WeldOutcome;

/* False if cancelled or out of memory. Free the model in any case. */
bool weld_train(const WeldTraining *training, WeldModel *model, WeldOutcome *outcomes,
                const Task *task);

typedef struct {
    double rmse;
    double nrmse;        /* RMSE over the mean size of the measures */
    double mape_percent; /* not finite if a measure is 0 */
} WeldErrors;

/* Pools `count` outputs. */
WeldErrors weld_errors(const Sample *samples, double *const *predicted, size_t count);
