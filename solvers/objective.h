/* What the population searches (AIS, BBO, IBKA) minimise: a cost over a box. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t dimensions;
    const double *lower, *upper;
    /* Costs `count` row-major points at once, so that it can work across them in vector lanes. */
    void (*evaluate)(void *context, const double *points, size_t count, double *costs);
    void *context;
} Objective;
