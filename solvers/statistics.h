/* Summaries of a sample. `count` is at least 1 and no value is NaN. */
#pragma once

#include <stddef.h>

double statistics_mean(const double *values, size_t count);

/* The sample standard deviation (divisor count - 1); 0 for one value. */
double statistics_deviation(const double *values, size_t count);

void statistics_sort(double *values, size_t count);

/* Interpolates linearly between the values, which are sorted already. */
double statistics_quantile(const double *sorted, size_t count, double fraction);
