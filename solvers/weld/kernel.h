/* The kernels of a bank, on inputs scaled to [-1, 1]. */
#pragma once

#include "solvers/weld/sample.h"

enum {
    BANK_MAX_KERNELS = 401,
    KERNEL_BLOCK = 256 /* pairs of points that are worked on at a time */
};

typedef enum {
    KERNEL_GAUSSIAN,   /* exp(-|u - v|^2 / (2 sigma^2)) */
    KERNEL_POLYNOMIAL, /* (u.v + 1)^degree */
    KERNEL_MATERN,     /* of |u - v|, with a smoothness of 1/2, 3/2 or 5/2 */
    KERNEL_ADDITIVE    /* the mean of a Matern 3/2 kernel on each input alone */
} KernelType;

typedef struct {
    KernelType type;
    double parameter; /* sigma, degree or smoothness */
    double weight;    /* its share of the mixture */
    double divisor;   /* normalises it; set by training */
} Kernel;

typedef struct {
    size_t count;
    Kernel kernels[BANK_MAX_KERNELS];
} Bank;

/* Points stored input by input, so that loops run across them. */
typedef struct {
    size_t count, inputs;
    double *values;                    /* inputs x count */
    bool is_category[WELD_MAX_INPUTS]; /* two different ones are 1 apart */
    bool has_lengths;                  /* only then can there be an additive kernel */
    double lengths[WELD_MAX_INPUTS];   /* what distances along each input are divided by */
} Points;

/* What every kernel needs to know of one point and a block of others. */
typedef struct {
    size_t count;
    double squared_distances[KERNEL_BLOCK], dot_products[KERNEL_BLOCK], additive[KERNEL_BLOCK];
} Pairs;

/* Pairs `point` with `count` of the points, starting at `first`, and appends them. */
void pairs_append(Pairs *pairs, const Points *points, size_t first, size_t count,
                  const double *point);

/* A Matern kernel's value at each squared distance and, unless `falls` is NULL, its derivative by
 * the logarithm of the length scale, over the squared distance. */
void matern_evaluate(double smoothness, const double *squares, size_t count, double *values,
                     double *falls);

/* The kernel's plain value for each pair. `values` has room for a whole block. */
void kernel_evaluate(const Kernel *kernel, const Pairs *pairs, double *values);

/* The sum over points and kernels of coefficient x weight x value / divisor. */
double kernels_expand(const Kernel *kernels, size_t count, const Points *points,
                      const double *coefficients, const double *point);
