/* The vector arithmetic under the network and its trainer.
 *
 * BLAS is not used: at these sizes its packing costs as much as the product, and its order of
 * summation changes with the number of rows. */
#pragma once

#include "solvers/learn/network.h"

enum {
    KERNEL_SLACK = 8 /* floats that must follow each array below that is marked "padded" */
};

/* Item (row, column) is values[row * row_step + column * column_step]. */
typedef struct {
    const float *values;
    size_t row_step, column_step;
} MatrixView;

/* out = start + left * right, with `rows` by `columns` results of `depth` terms each. */
typedef struct {
    size_t rows, depth, columns;
    MatrixView left;
    const float *right; /* row-major, padded */
    const float *start; /* padded; may be `out`, or NULL for zero */
    size_t start_step;  /* between its rows; 0 repeats one row */
} Product;

void kernel_multiply(const Product *product, float *out);

/* The network's input scaling, for `rows` samples. */
void kernel_scale(const Network *network, const float *inputs, size_t rows, float *scaled);

/* One layer's activated outputs, which are padded. */
void kernel_layer(const Network *network, size_t layer, const float *inputs, size_t rows,
                  float *outputs);
