#include "solvers/weld/trend.h"

#include <lapacke.h>
#include <math.h>

/* Shares an effect evenly between inputs that always moved together. */
static const double ridge = 1e-7;

bool trend_applies(TrendType type, const Sample *sample) {
    if (type != TREND_POWER_LAW)
        return true;
    Ranges ranges = sample_ranges(sample);
    bool positive = true;
    for (size_t i = 0; i < sample->inputs; i++)
        positive &= ranges.low[i] > 0 || !ranges_varied(&ranges, i);
    for (size_t row = 0; row < sample->rows; row++)
        positive &= sample->measured[row] > 0;
    return positive;
}

double trend_level_of(TrendType type, double value) {
    return type == TREND_POWER_LAW ? log(value) : value;
}

double trend_value_of(TrendType type, double level) {
    return type == TREND_POWER_LAW ? exp(level) : level;
}

double trend_level_at(const Trend *trend, const double *setting) {
    double level = trend->intercept;
    for (size_t i = 0; i < trend->inputs; i++)
        if (trend->slopes[i] != 0)
            level += trend->slopes[i] * trend_level_of(trend->type, setting[i]);
    return level;
}

Trend trend_fit(TrendType type, const Sample *sample) {
    enum {
        SIZE = WELD_MAX_INPUTS + 1
    };
    const size_t inputs = sample->inputs;
    Ranges ranges = sample_ranges(sample);
    /* Running means and co-moments (Welford) of the inputs' levels and, last, the measure's. */
    double means[SIZE] = {0}, moments[SIZE][SIZE] = {{0}};
    for (size_t row = 0; row < sample->rows; row++) {
        double offsets[SIZE], count = (double)row + 1;
        for (size_t i = 0; i < inputs; i++)
            offsets[i] = type != TREND_MEAN && ranges_varied(&ranges, i)
                             ? trend_level_of(type, sample_row(sample, row)[i]) - means[i]
                             : 0;
        offsets[inputs] = trend_level_of(type, sample->measured[row]) - means[inputs];
        for (size_t i = 0; i <= inputs; i++) {
            means[i] += offsets[i] / count;
            for (size_t j = 0; j <= i; j++)
                moments[i][j] += offsets[i] * offsets[j] * (count - 1) / count;
        }
    }
    for (size_t i = 0; i < inputs; i++)
        moments[i][i] = moments[i][i] > 0 ? moments[i][i] * (1 + ridge) : 1;
    double *slopes = moments[inputs];
    bool solved = LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', (int)inputs, 1, moments[0], SIZE,
                                     slopes, SIZE) == 0;
    Trend trend = {.type = type, .inputs = inputs, .intercept = means[inputs]};
    for (size_t i = 0; solved && i < inputs; i++) {
        trend.slopes[i] = slopes[i];
        trend.intercept -= slopes[i] * means[i];
    }
    return trend;
}
