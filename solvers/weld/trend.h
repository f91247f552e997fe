/* The parametric part of a bead model: a linear regression, on logarithms for a power law, with an
 * offset for each category. */
#pragma once

#include "solvers/weld/sample.h"

typedef enum {
    TREND_MEAN,
    TREND_LINEAR,
    TREND_POWER_LAW,  /* ln y is linear in ln x */
    TREND_LOG_LINEAR, /* likewise, but in x itself where that is not always above zero */
    TREND_TYPE_COUNT
} TrendType;

typedef struct {
    TrendType type;
    size_t inputs;
    bool logged[WELD_MAX_INPUTS];
    uint8_t levels[WELD_MAX_INPUTS]; /* as a sample's */
    double intercept, slopes[WELD_MAX_INPUTS], offsets[WELD_MAX_CATEGORIES];
} Trend;

/* A power law needs every measure, and every quantity that varies, above zero. A log-linear trend
 * applies in its place when only the measures are. */
bool trend_applies(TrendType type, const Sample *sample);

/* A trend that is zero everywhere, with logarithms where the ranges allow them. */
Trend trend_flat(TrendType type, const Ranges *ranges);
/* By least squares. */
Trend trend_fit(TrendType type, const Sample *sample);

static inline bool trend_takes_logarithms(TrendType type) {
    return type == TREND_POWER_LAW || type == TREND_LOG_LINEAR;
}

/* A trend works on levels: logarithms, or else the values themselves. */
double trend_level_of(TrendType type, double value);
double trend_value_of(TrendType type, double level);
double trend_input_level(const Trend *trend, size_t input, double value);
/* Not finite where a logarithm meets an input that is not above zero. */
double trend_level_at(const Trend *trend, const double *setting);
