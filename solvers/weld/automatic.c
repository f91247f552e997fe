#include "solvers/weld/automatic.h"

#include "base/budget.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"
#include "solvers/weld/evidence.h"

#include <string.h>

/* epsilon = tube * s and C = penalty / s, for noise of deviation s. The SVR's loss then
 * approximates the Gaussian likelihood, but gives outliers less weight. */
static const double tube = 0.2, penalty = 1.5;

/* The kernels' weight is a logistic function of their gain in log evidence, with this midpoint and
 * width. The midpoint is above 0 because the gain is measured at their best parameters. */
static const double doubt = 4, softness = 1;
static const double least_share = 1e-3;

/* Bead sizes follow power laws, so a linear trend is chosen only if it leads by this much log
 * evidence, plus this much for each setting. */
static const double line_margin = 3, line_margin_each = 0.1;

typedef struct {
    Observations seen;
    double *memory;         /* that holds them */
    double mean, unit;      /* of the levels */
    Covariance plain, full; /* without kernels, and with them */
    double evidence;        /* for the measures themselves, so that different levels compare */
} Scaled;

/* One observation for each distinct setting. False if out of memory. */
static bool observe(const Sample *sample, const Regressor *regressor, Scaled *scaled) {
    Folds groups;
    folds_assign(sample, 1, 0, &groups);
    const size_t count = groups.distinct_settings;
    double *memory = scaled->memory = budget_calloc(count * (sample->inputs + 2), sizeof *memory);
    if (!memory)
        return false;
    Observations *seen = &scaled->seen;
    *seen = (Observations){regressor->support, memory, memory + count};
    seen->points.count = count;
    seen->points.values = memory + 2 * count;
    double *repeats = seen->noise_shares;
    for (size_t row = 0; row < sample->rows; row++) {
        size_t j = groups.setting_of_row[row];
        regressor_place(regressor, sample_row(sample, row), &seen->points, j);
        seen->targets[j] +=
            (trend_level_of(regressor->trend.type, sample->measured[row]) - seen->targets[j]) /
            ++repeats[j];
    }
    scaled->mean = statistics_mean(seen->targets, count);
    scaled->unit = statistics_deviation(seen->targets, count);
    for (size_t j = 0; j < count; j++) {
        seen->targets[j] = scaled->unit > 0 ? (seen->targets[j] - scaled->mean) / scaled->unit : 0;
        seen->noise_shares[j] = 1 / repeats[j];
    }
    return true;
}

/* Adds a share of the covariance's linear part to the regressor's trend, and takes it off the
 * residuals. */
static bool add_trend(const Scaled *scaled, const Covariance *covariance, double share,
                      Regressor *regressor, double *residuals) {
    const Points *points = &scaled->seen.points;
    double weights[WELD_MAX_ROWS], constant = 0;
    if (!evidence_weigh(&scaled->seen, covariance, weights))
        return false;
    Trend *trend = &regressor->trend;
    for (size_t j = 0; j < points->count; j++)
        constant += weights[j];
    for (size_t j = 0; j < points->count; j++)
        residuals[j] -= share * constant;
    const double unit = share * scaled->unit;
    trend->intercept += share * scaled->mean + unit * constant;
    for (size_t i = 0; i < points->inputs; i++) {
        const double *values = points->values + i * points->count;
        const Ranges *ranges = &regressor->ranges;
        double slope = 0, offsets[WELD_MAX_CATEGORIES] = {0};
        for (size_t j = 0; j < points->count; j++)
            if (points->is_category[i])
                offsets[(size_t)values[j]] += covariance->slope_variance * weights[j];
            else
                slope += covariance->slope_variance * weights[j] * values[j];
        for (size_t j = 0; j < points->count; j++)
            residuals[j] -=
                share * (points->is_category[i] ? offsets[(size_t)values[j]] : slope * values[j]);
        for (size_t k = 0; k < trend->levels[i]; k++)
            trend->offsets[first_category(trend->levels, i) + k] += unit * offsets[k];
        slope = slope != 0 ? 2 * unit * slope / (ranges->high[i] - ranges->low[i]) : 0;
        trend->slopes[i] += slope;
        trend->intercept -= slope * (ranges->low[i] + ranges->high[i]) / 2;
    }
    return true;
}

static void write_recipe(const Covariance *covariance, Recipe *recipe) {
    double total = 0, noise = sqrt(covariance->noise_variance);
    for (size_t m = 0; m < EVIDENCE_KERNELS; m++)
        total += covariance->variances[m];
    *recipe = (Recipe){.penalty = penalty * total / noise,
                       .epsilon = tube * noise,
                       .bank.count = EVIDENCE_KERNELS};
    for (size_t m = 0; m < EVIDENCE_KERNELS; m++) {
        recipe->bank.kernels[m] = evidence_kernels[m];
        recipe->bank.kernels[m].weight = covariance->variances[m] / total;
    }
}

/* With a few dozen beads, kernels mostly fit noise. So the trend averages the fits with and without
 * kernels, weighted by their probability, and the SVR's C shrinks with the kernels' weight. */
static bool fit_average(Scaled *scaled, Recipe *recipe, Regressor *regressor, const Task *task) {
    Observations *seen = &scaled->seen;
    const Covariance plain = scaled->plain, full = scaled->full;
    const double share = 1 / (1 + exp((plain.evidence - full.evidence + doubt) / softness));
    double residuals[WELD_MAX_ROWS];
    memcpy(residuals, seen->targets, seen->points.count * sizeof *residuals);
    if (!add_trend(scaled, &plain, 1 - share, regressor, residuals) ||
        !add_trend(scaled, &full, share, regressor, residuals))
        return false;
    for (size_t i = 0; i < seen->points.inputs; i++)
        seen->points.lengths[i] = regressor->support.lengths[i] = full.lengths[i];
    write_recipe(&full, recipe);
    recipe->penalty *= fmax(share, least_share);
    return regressor_solve(regressor, &seen->points, residuals, scaled->unit, recipe, task);
}

/* Starts the regressor with that form of trend, and weighs the evidence for it. */
static bool assess(const Sample *sample, const Trend *flat, Regressor *regressor, Scaled *scaled,
                   const Task *task) {
    Ranges ranges = sample_ranges(sample);
    regressor_begin(regressor, flat, &ranges, true);
    if (!observe(sample, regressor, scaled) ||
        !evidence_maximise(&scaled->seen, false, &scaled->plain, task) ||
        !evidence_maximise(&scaled->seen, true, &scaled->full, task))
        return false;
    double log_stretch =
        log(scaled->unit) + (trend_takes_logarithms(flat->type) ? scaled->mean : 0);
    scaled->evidence = fmax(scaled->plain.evidence, scaled->full.evidence - doubt) -
                       (double)scaled->seen.points.count * log_stretch;
    return true;
}

bool automatic_fit(const Sample *sample, const Trend *flat, Recipe *recipe, Regressor *regressor,
                   const Task *task) {
    Scaled usual = {0}, linear = {0}, *chosen = &usual;
    bool going = assess(sample, flat, regressor, &usual, task);
    if (going && flat->type != TREND_LINEAR) {
        const Trend line = trend_flat(TREND_LINEAR, &regressor->ranges);
        Regressor other;
        going = assess(sample, &line, &other, &linear, task);
        if (going && linear.evidence > usual.evidence + line_margin +
                                           line_margin_each * (double)usual.seen.points.count) {
            *regressor = other;
            chosen = &linear;
        }
    }
    double low, high;
    sample_span(sample, &low, &high);
    regressor_bound(regressor, low, high);
    going = going && fit_average(chosen, recipe, regressor, task);
    budget_free(usual.memory);
    budget_free(linear.memory);
    return going;
}
