#include "solvers/weld/trend.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Shares an effect evenly between inputs that always moved together. */
static const double ridge = 1e-7;

bool trend_applies(TrendType type, const Sample *sample) {
    if (!trend_takes_logarithms(type))
        return true;
    Ranges ranges = sample_ranges(sample);
    bool positive_inputs = true, positive = true;
    for (size_t i = 0; i < sample->inputs; i++)
        positive_inputs &= ranges.low[i] > 0 || ranges.levels[i] || !ranges_varied(&ranges, i);
    for (size_t row = 0; row < sample->rows; row++)
        positive &= sample->measured[row] > 0;
    return positive && positive_inputs == (type == TREND_POWER_LAW);
}

Trend trend_flat(TrendType type, const Ranges *ranges) {
    Trend trend = {.type = type, .inputs = ranges->inputs};
    for (size_t i = 0; i < ranges->inputs; i++) {
        trend.levels[i] = ranges->levels[i];
        trend.logged[i] = trend_takes_logarithms(type) && !ranges->levels[i] &&
                          ranges->low[i] > 0 && ranges_varied(ranges, i);
    }
    return trend;
}

double trend_level_of(TrendType type, double value) {
    return trend_takes_logarithms(type) ? log(value) : value;
}

double trend_value_of(TrendType type, double level) {
    return trend_takes_logarithms(type) ? exp(level) : level;
}

double trend_input_level(const Trend *trend, size_t input, double value) {
    return trend->logged[input] ? log(value) : value;
}

double trend_level_at(const Trend *trend, const double *setting) {
    double level = trend->intercept;
    for (size_t i = 0, first = 0; i < trend->inputs; first += trend->levels[i++])
        if (trend->levels[i])
            level += trend->offsets[first + (size_t)setting[i]];
        else if (trend->slopes[i] != 0)
            level += trend->slopes[i] * trend_input_level(trend, i, setting[i]);
    return level;
}

/* Each quantity's level, then 1 or 0 for each category. */
static void fill_terms(const Trend *trend, const Ranges *ranges, const double *setting,
                       double *terms) {
    for (size_t i = 0, first = trend->inputs; i < trend->inputs; first += trend->levels[i++])
        if (trend->levels[i])
            terms[first + (size_t)setting[i]] = 1;
        else if (ranges_varied(ranges, i))
            terms[i] = trend_input_level(trend, i, setting[i]);
}

Trend trend_fit(TrendType type, const Sample *sample) {
    enum {
        SIZE = WELD_MAX_INPUTS + WELD_MAX_CATEGORIES + 1
    };
    const size_t inputs = sample->inputs, count = inputs + first_category(sample->levels, inputs);
    Ranges ranges = sample_ranges(sample);
    Trend trend = trend_flat(type, &ranges);
    /* Running means and co-moments (Welford) of the terms and, last, the measure's level. */
    double means[SIZE] = {0}, moments[SIZE][SIZE];
    memset(moments, 0, (count + 1) * sizeof *moments);
    for (size_t row = 0; row < sample->rows; row++) {
        double terms[SIZE] = {0}, seen = (double)row + 1;
        if (type != TREND_MEAN)
            fill_terms(&trend, &ranges, sample_row(sample, row), terms);
        terms[count] = trend_level_of(type, sample->measured[row]);
        for (size_t i = 0; i <= count; i++) {
            terms[i] -= means[i];
            means[i] += terms[i] / seen;
            for (size_t j = 0; j <= i; j++)
                moments[i][j] += terms[i] * terms[j] * (seen - 1) / seen;
        }
    }
    for (size_t i = 0; i < count; i++)
        moments[i][i] = moments[i][i] > 0 ? moments[i][i] * (1 + ridge) : 1;
    double *slopes = moments[count];
    bool solved = LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', (int)count, 1, moments[0], SIZE, slopes,
                                     SIZE) == 0;
    trend.intercept = means[count];
    for (size_t i = 0; solved && i < count; i++) {
        *(i < inputs ? &trend.slopes[i] : &trend.offsets[i - inputs]) = slopes[i];
        trend.intercept -= slopes[i] * means[i];
    }
    return trend;
}
