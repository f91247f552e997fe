#include "solvers/weld/regressor.h"

#include "base/budget.h"
#include "solvers/scalar.h"

/* Of the measured span. Kernels overshoot beside a steep rise, and a logarithm magnifies that. */
static const double overshoot = 0.05;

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

/* Writes the trend's residuals, scaled to [-1, 1]. Sets the bias to their middle, and returns the
 * scale. */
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

void regressor_begin(Regressor *regressor, const Trend *trend, const Ranges *ranges,
                     bool has_lengths) {
    *regressor = (Regressor){.trend = *trend,
                             .ranges = *ranges,
                             .support = {.inputs = ranges->inputs, .has_lengths = has_lengths}};
    for (size_t i = 0; i < ranges->inputs; i++) {
        regressor->support.is_category[i] = ranges->levels[i];
        if (has_lengths) {
            regressor->ranges.low[i] = trend_input_level(trend, i, ranges->low[i]);
            regressor->ranges.high[i] = trend_input_level(trend, i, ranges->high[i]);
        }
    }
}

void regressor_bound(Regressor *regressor, double low, double high) {
    regressor->least_level = trend_level_of(regressor->trend.type, low);
    regressor->most_level = trend_level_of(regressor->trend.type, high);
}

static void scale(const Regressor *regressor, const double *setting, double *point) {
    for (size_t i = 0; i < regressor->ranges.inputs; i++)
        point[i] = regressor->support.has_lengths
                       ? trend_input_level(&regressor->trend, i, setting[i])
                       : setting[i];
    ranges_scale(&regressor->ranges, point, point);
}

void regressor_place(const Regressor *regressor, const double *setting, const Points *points,
                     size_t index) {
    double point[WELD_MAX_INPUTS] = {0};
    scale(regressor, setting, point);
    for (size_t i = 0; i < points->inputs; i++)
        points->values[i * points->count + index] = point[i];
}

bool regressor_solve(Regressor *regressor, const Points *points, const double *targets, double unit,
                     Recipe *recipe, const Task *task) {
    MklResult result = {.beta = budget_malloc(points->count * sizeof(double))};
    SvrProblem problem = {points, targets, recipe->penalty, recipe->epsilon, recipe->normalisation};
    bool fitted = result.beta &&
                  mkl_train(&problem, &recipe->bank, recipe->max_steps, &result, task) &&
                  keep_solution(&recipe->bank, points, &result, unit, regressor);
    budget_free(result.beta);
    return fitted;
}

bool regressor_fit(const Sample *sample, Recipe *recipe, Regressor *regressor, const Task *task) {
    const size_t rows = sample->rows;
    const Trend trend = trend_fit(recipe->trend, sample);
    const Ranges ranges = sample_ranges(sample);
    regressor_begin(regressor, &trend, &ranges, false);
    if (!recipe->bank.count || !rows)
        return true;
    double *targets = budget_malloc(rows * (sample->inputs + 1) * sizeof *targets);
    if (!targets)
        return false;
    Points points = regressor->support;
    points.count = rows;
    points.values = targets + rows;
    for (size_t row = 0; row < rows; row++)
        regressor_place(regressor, sample_row(sample, row), &points, row);
    double unit = scale_residuals(sample, regressor, targets);
    bool fitted = regressor_solve(regressor, &points, targets, unit, recipe, task);
    budget_free(targets);
    return fitted;
}

double regressor_level_at(const Regressor *regressor, const double *setting) {
    const Points *support = &regressor->support;
    double point[WELD_MAX_INPUTS] = {0};
    scale(regressor, setting, point);
    /* Outside the data the trend extrapolates better than a cubic kernel, so the kernels' inputs
     * are clamped. */
    for (size_t i = 0;
         regressor->trend.type != TREND_MEAN && !support->has_lengths && i < support->inputs; i++)
        point[i] = clamp(point[i], -1, 1);
    const double trend = trend_level_at(&regressor->trend, setting) + regressor->bias;
    const double level = trend + kernels_expand(regressor->kernels, regressor->kernel_count,
                                                support, regressor->coefficients, point);
    if (!support->has_lengths || !isfinite(level))
        return level;
    const double slack = overshoot * (regressor->most_level - regressor->least_level);
    return clamp(level, fmin(trend, regressor->least_level) - slack,
                 fmax(trend, regressor->most_level) + slack);
}

double regressor_predict(const Regressor *regressor, const double *setting) {
    return trend_value_of(regressor->trend.type, regressor_level_at(regressor, setting));
}

void regressor_predict_fold(const Regressor *regressor, const Sample *sample, const Folds *folds,
                            size_t fold, double *predicted) {
    for (size_t row = 0; row < sample->rows; row++)
        if (folds->of_row[row] == fold)
            predicted[row] = regressor_predict(regressor, sample_row(sample, row));
}

bool regressor_cross_predict(const Sample *sample, const Folds *folds, Recipe *recipe,
                             double *predicted, const Task *task) {
    bool fitted = true;
    for (size_t fold = 0; fitted && fold < folds->count; fold++) {
        Sample rest;
        Regressor regressor = {0};
        fitted = sample_without_fold(sample, folds, fold, &rest) &&
                 regressor_fit(&rest, recipe, &regressor, task);
        if (fitted)
            regressor_predict_fold(&regressor, sample, folds, fold, predicted);
        regressor_free(&regressor);
        sample_free(&rest);
    }
    return fitted;
}
