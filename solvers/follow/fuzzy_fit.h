/* Fits a fuzzy network: ridge least squares for the rules, coordinate search for the knots. */
#pragma once

#include "solvers/follow/fuzzy.h"

#include <stddef.h>

typedef struct {
    float inputs[FUZZY_INPUTS];
    float targets[FUZZY_OUTPUTS]; /* NaN where unknown */
} FuzzyExample;

/* Borrowed. With none, a fit gives a network whose outputs are 0. */
typedef struct {
    const FuzzyExample *items;
    size_t count;
} FuzzyExamples;

/* Working memory, about 20 MB, for up to `capacity` examples. */
typedef struct FuzzyFit FuzzyFit;

FuzzyFit *fuzzy_fit_create(size_t capacity);
void fuzzy_fit_destroy(FuzzyFit *fit);

/* Starts a network: each input's range from its 0.5th and 99.5th percentiles, the initial knots,
 * and empty rules. */
void fuzzy_fit_start(FuzzyFit *fit, FuzzyNetwork *network, FuzzyExamples examples);

/* Fits the linear part, and builds the normal equations of the rules for what it leaves. */
void fuzzy_fit_accumulate(FuzzyFit *fit, FuzzyNetwork *network, FuzzyExamples examples);

/* Solves those equations for the rules. It may be repeated with another `ridge`, above 0. */
void fuzzy_fit_solve(FuzzyFit *fit, FuzzyNetwork *network, double ridge);

/* One round of membership adaptation: with the rules fixed, moves each knot to lower the error. */
void fuzzy_fit_adapt(FuzzyNetwork *network, FuzzyExamples examples);

/* The mean over examples of the summed squared error of their known targets. */
double fuzzy_fit_error(const FuzzyNetwork *network, FuzzyExamples examples);
