/* Clonal selection, an artificial immune system. It uses costs alone, never a derivative. */
#pragma once

#include "solvers/objective.h"
#include "solvers/random.h"

enum {
    AIS_MAX_DIMENSIONS = 32
};

typedef struct {
    size_t generations;
    double good_enough;  /* it stops at this cost */
    const double *start; /* joins the first population, unless NULL */
} AisOptions;

/* Mutations scale with the cost, so that should be about the distance to the optimum. */
void ais_minimise(const Objective *objective, const AisOptions *options, Random *random,
                  double *best);
