/* The model of one measure: a trend, plus a multiple-kernel SVR of what the trend leaves. */
#pragma once

#include "solvers/weld/mkl.h"
#include "solvers/weld/trend.h"

/* All that is decided before fitting. */
typedef struct {
    TrendType trend;
    double penalty, epsilon; /* for residuals scaled to [-1, 1] */
    Normalisation normalisation;
    size_t max_steps; /* of SimpleMKL */
    Bank bank;        /* with the weights to start from; empty for the trend alone */
} Recipe;

typedef struct {
    Trend trend;
    Ranges ranges;
    size_t kernel_count;
    Kernel *kernels;      /* those that have weight */
    Points support;       /* scaled by `ranges` */
    double *coefficients; /* one a support point, in the trend's levels */
    double bias;
} Regressor;

/* Leaves the learnt weights in the recipe, from which a similar fit then converges sooner. False
 * if cancelled or out of memory. Free the regressor in any case. */
bool regressor_fit(const Sample *sample, Recipe *recipe, Regressor *regressor, const Task *task);

/* Gives a regressor, whose counts are set, zeroed room for its kernels and support. */
bool regressor_allocate(Regressor *regressor);
void regressor_free(Regressor *regressor);

double regressor_level_at(const Regressor *regressor, const double *setting);
double regressor_predict(const Regressor *regressor, const double *setting);

/* Fits the recipe to `rest`, and predicts the sample's rows that lie in the fold. */
bool regressor_predict_fold(const Sample *sample, const Folds *folds, size_t fold,
                            const Sample *rest, Recipe *recipe, double *predicted,
                            const Task *task);
/* Predicts every row from the other folds. */
bool regressor_cross_predict(const Sample *sample, const Folds *folds, Recipe *recipe,
                             double *predicted, const Task *task);
