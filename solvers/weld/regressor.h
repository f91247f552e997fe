/* The model of one output: a trend, plus a multiple-kernel SVR of its residuals. */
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
    Ranges ranges; /* of the inputs; of their levels, if the support has length scales */
    double least_level, most_level; /* that were measured */
    size_t kernel_count;
    Kernel *kernels;      /* those that have weight */
    Points support;       /* scaled by `ranges` */
    double *coefficients; /* one a support point, in the trend's levels */
    double bias;
} Regressor;

/* Leaves the learnt weights in the recipe, from which a similar fit then converges sooner. False
 * if cancelled or out of memory. Free the regressor in any case. */
bool regressor_fit(const Sample *sample, Recipe *recipe, Regressor *regressor, const Task *task);

/* The steps of a fit, and of loading one. It starts empty. */
void regressor_begin(Regressor *regressor, const Trend *trend, const Ranges *ranges,
                     bool has_lengths);
/* Sets the measured span. A model with length scales then predicts little beyond both that and the
 * trend. */
void regressor_bound(Regressor *regressor, double low, double high);
/* Scales a setting, and stores it as one of the points. */
void regressor_place(const Regressor *regressor, const double *setting, const Points *points,
                     size_t index);
/* Fits the kernels to targets that are in `unit`s of a level. False as regressor_fit is. */
bool regressor_solve(Regressor *regressor, const Points *points, const double *targets, double unit,
                     Recipe *recipe, const Task *task);

/* Gives a regressor, whose counts are set, zeroed room for its kernels and support. */
bool regressor_allocate(Regressor *regressor);
void regressor_free(Regressor *regressor);

double regressor_level_at(const Regressor *regressor, const double *setting);
double regressor_predict(const Regressor *regressor, const double *setting);

/* Predicts the sample's rows that lie in the fold. */
void regressor_predict_fold(const Regressor *regressor, const Sample *sample, const Folds *folds,
                            size_t fold, double *predicted);
/* Predicts every row from the other folds. */
bool regressor_cross_predict(const Sample *sample, const Folds *folds, Recipe *recipe,
                             double *predicted, const Task *task);
