/* The smooth part of a bead model, fitted by least squares. */
#pragma once

#include "solvers/weld/sample.h"

typedef enum {
    TREND_MEAN,
    TREND_LINEAR,
    TREND_POWER_LAW, /* ln y is linear in ln x */
    TREND_TYPE_COUNT
} TrendType;

typedef struct {
    TrendType type;
    size_t inputs;
    double intercept, slopes[WELD_MAX_INPUTS];
} Trend;

/* A power law needs every measure, and every input that varies, above zero. */
bool trend_applies(TrendType type, const Sample *sample);
Trend trend_fit(TrendType type, const Sample *sample);

/* A trend works on levels: logarithms for a power law, and the values themselves otherwise. */
double trend_level_of(TrendType type, double value);
double trend_value_of(TrendType type, double level);
/* Not finite where a power law meets an input that is not above zero. */
double trend_level_at(const Trend *trend, const double *setting);
