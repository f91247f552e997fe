/* A trained bead model: immutable, and shared between threads. */
#pragma once

#include "solvers/weld/recipe.h"
#include "solvers/weld/region.h"

typedef struct {
    Regressor regressor;
    double low, high;  /* the span of what was measured */
    double half_width; /* of the 90% interval, in the trend's levels */
    bool is_size;      /* it was never below zero, and so is never predicted there */
} WeldOutput;

static inline double weld_output_floor(const WeldOutput *output, double value) {
    return output->is_size && value < 0 ? 0 : value;
}

typedef struct {
    Region region;
    size_t output_count;
    WeldOutput outputs[WELD_MAX_OUTPUTS];
} WeldModel;

typedef struct {
    double values[WELD_MAX_OUTPUTS], intervals[WELD_MAX_OUTPUTS][2];
    bool extrapolated;
} WeldPrediction;

/* False if some number in it is not finite: the setting is then far outside the data, or not above
 * zero where a power law needs that. */
bool weld_predict(const WeldModel *model, const double *setting, WeldPrediction *prediction);

/* Whether a power law takes the logarithm of this input. */
bool weld_needs_positive(const WeldModel *model, size_t input);

/* An upper estimate of one prediction's CPU time. */
double weld_predict_cost_us(const WeldModel *model);

void weld_model_free(WeldModel *model);
