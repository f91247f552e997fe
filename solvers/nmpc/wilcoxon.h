/* Wilcoxon's signed-rank test, with its exact distribution. */
#pragma once

#include <stddef.h>

enum {
    WILCOXON_MAX_PAIRS = 100
};

/* The two-sided p-value for paired differences. Those no larger than `negligible` are dropped, and
 * equal sizes share their mean rank. With none left it is 1. */
double wilcoxon_p_value(const double *differences, size_t count, double negligible);
