#include "solvers/weld/regressor.h"

#include "base/budget.h"
#include "solvers/scalar.h"

bool regressor_allocate(Regressor *regressor) {
    Points *support = &regressor->support;
    regressor->kernels = budget_calloc(regressor->kernel_count + 1, sizeof *regressor->kernels);
    regressor->coefficients = budget_calloc(support->count + 1, sizeof *regressor->coefficients);
    support->values = budget_calloc(support->count * support->inputs + 1, sizeof *support->values);
    return regressor->kernels && regressor->coefficients && support->values;
}

void regressor_free(Regressor *regressor) {
    budget_free(regressor->kernels);
    budget_free(regressor->coefficients);
    budget_free(regressor->support.values);
    *regressor = (Regressor){0};
}

/* Writes what the trend leaves, scaled to [-1, 1]; sets the bias to its middle; returns its unit.
 */
static double scale_residuals(const Sample *sample, Regressor *regressor, double *targets) {
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < sample->rows; row++) {
        targets[row] = trend_level_of(regressor->trend.type, sample->measured[row]) -
                       trend_level_at(&regressor->trend, sample_row(sample, row));
        low = fmin(low, targets[row]);
        high = fmax(high, targets[row]);
    }
    double unit = (high - low) / 2;
    regressor->bias = low + unit;
    for (size_t row = 0; row < sample->rows; row++)
        targets[row] = unit > 0 ? (targets[row] - regressor->bias) / unit : 0;
    return unit;
}

/* Keeps the kernels and the points that came out with weight. */
static bool keep_solution(const Bank *bank, const Points *points, const MklResult *result,
                          double unit, Regressor *regressor) {
    Points *support = &regressor->support;
    for (size_t m = 0; m < bank->count; m++)
        regressor->kernel_count += bank->kernels[m].weight > 0;
    for (size_t j = 0; j < points->count; j++)
        support->count += result->beta[j] != 0;
    if (!regressor_allocate(regressor))
        return false;
    for (size_t m = 0, kept = 0; m < bank->count; m++)
        if (bank->kernels[m].weight > 0)
            regressor->kernels[kept++] = bank->kernels[m];
    for (size_t j = 0, kept = 0; j < points->count; j++) {
        if (result->beta[j] == 0)
            continue;
        for (size_t i = 0; i < points->inputs; i++)
            support->values[i * support->count + kept] = points->values[i * points->count + j];
        regressor->coefficients[kept++] = unit * result->beta[j];
    }
    regressor->bias += unit * result->bias;
    return true;
}

bool regressor_fit(const Sample *sample, Recipe *recipe, Regressor *regressor, const Task *task) {
    const size_t rows = sample->rows, inputs = sample->inputs;
    *regressor = (Regressor){.trend = trend_fit(recipe->trend, sample),
                             .ranges = sample_ranges(sample),
                             .support = {.inputs = inputs}};
    if (!recipe->bank.count || !rows)
        return true;
    double *targets = budget_malloc(rows * (inputs + 2) * sizeof *targets);
    if (!targets)
        return false;
    MklResult result = {.beta = targets + rows};
    Points points = {rows, inputs, targets + 2 * rows};
    for (size_t row = 0; row < rows; row++) {
        double point[WELD_MAX_INPUTS];
        ranges_scale(&regressor->ranges, sample_row(sample, row), point);
        for (size_t i = 0; i < inputs; i++)
            points.values[i * rows + row] = point[i];
    }
    double unit = scale_residuals(sample, regressor, targets);
    SvrProblem problem = {&points, targets, recipe->penalty, recipe->epsilon,
                          recipe->normalisation};
    bool fitted = mkl_train(&problem, &recipe->bank, recipe->max_steps, &result, task) &&
                  keep_solution(&recipe->bank, &points, &result, unit, regressor);
    budget_free(targets);
    return fitted;
}

double regressor_level_at(const Regressor *regressor, const double *setting) {
    double point[WELD_MAX_INPUTS];
    ranges_scale(&regressor->ranges, setting, point);
    /* Past the data a trend is a better guide than a cubic, so its correction stops changing. */
    for (size_t i = 0; regressor->trend.type != TREND_MEAN && i < regressor->ranges.inputs; i++)
        point[i] = clamp(point[i], -1, 1);
    return trend_level_at(&regressor->trend, setting) + regressor->bias +
           kernels_expand(regressor->kernels, regressor->kernel_count, &regressor->support,
                          regressor->coefficients, point);
}

double regressor_predict(const Regressor *regressor, const double *setting) {
    return trend_value_of(regressor->trend.type, regressor_level_at(regressor, setting));
}

bool regressor_predict_fold(const Sample *sample, const Folds *folds, size_t fold,
                            const Sample *rest, Recipe *recipe, double *predicted,
                            const Task *task) {
    Regressor regressor;
    bool fitted = regressor_fit(rest, recipe, &regressor, task);
    for (size_t row = 0; fitted && row < sample->rows; row++)
        if (folds->of_row[row] == fold)
            predicted[row] = regressor_predict(&regressor, sample_row(sample, row));
    regressor_free(&regressor);
    return fitted;
}

bool regressor_cross_predict(const Sample *sample, const Folds *folds, Recipe *recipe,
                             double *predicted, const Task *task) {
    bool fitted = true;
    for (size_t fold = 0; fitted && fold < folds->count; fold++) {
        Sample rest;
        fitted = sample_without_fold(sample, folds, fold, &rest) &&
                 regressor_predict_fold(sample, folds, fold, &rest, recipe, predicted, task);
        sample_free(&rest);
    }
    return fitted;
}
