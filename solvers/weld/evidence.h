/* Chooses the kernels of `auto` by their marginal likelihood, as for a Gaussian process: a length
 * scale for each input, a variance for each kernel, and the noise. */
#pragma once

#include "solvers/task.h"
#include "solvers/weld/kernel.h"

enum {
    EVIDENCE_KERNELS = 3
};

/* Their weights and divisors are not set. */
extern const Kernel evidence_kernels[EVIDENCE_KERNELS];

/* Distinct settings, and the mean level measured at each, scaled to a mean of 0 and a variance of
 * about 1. */
typedef struct {
    Points points;
    double *targets;
    double *noise_shares; /* 1 for a single bead, and less for the mean of several */
} Observations;

typedef struct {
    double lengths[WELD_MAX_INPUTS];
    double variances[EVIDENCE_KERNELS], slope_variance, noise_variance;
    double evidence; /* the logarithm of its posterior probability, but for a constant */
} Covariance;

/* The most probable covariance, under wide priors, with kernels or with none. False if cancelled or
 * out of memory. */
bool evidence_maximise(const Observations *seen, bool has_kernels, Covariance *best,
                       const Task *task);

/* The dual weights K^-1 y, one for each observation, from which the trend's generalised
 * least-squares slopes follow. False if out of memory. */
bool evidence_weigh(const Observations *seen, const Covariance *covariance, double *weights);
