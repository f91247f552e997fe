#include "solvers/learn/kernel.h"

#include "solvers/dispatch.h"

#include <string.h>

enum {
    LANES = KERNEL_SLACK,
    TILE_VECTORS = 8 /* sums held in registers: enough to hide the latency of a multiply-add */
};

typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t Integers __attribute__((vector_size(LANES * sizeof(float))));
typedef float LooseFloats __attribute__((vector_size(sizeof(Floats)), aligned(4), may_alias));

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

INLINE Floats load(const float *values) {
    return *(const LooseFloats *)values;
}

INLINE void store(float *values, Floats vector, size_t room) {
    if (room >= LANES) {
        *(LooseFloats *)values = vector;
        return;
    }
    UNROLLED for (size_t lane = 0; lane < LANES - 1; lane++) {
        if (lane < room)
            values[lane] = vector[lane];
    }
}

/* `height` rows by `width` vectors of the product. Lanes past the last column are dropped. */
INLINE void multiply_tile(const Product *product, float *out, size_t row, size_t column,
                          size_t height, size_t width) {
    Floats sums[TILE_VECTORS];
    UNROLLED for (size_t i = 0; i < height * width; i++) {
        size_t at = (row + i / width) * product->start_step + column + i % width * LANES;
        sums[i] = product->start ? load(product->start + at) : (Floats){0};
    }
    size_t row_step = product->left.row_step, columns = product->columns;
    const float *left = product->left.values + row * row_step, *right = product->right + column;
    for (size_t k = 0; k < product->depth; k++) {
        const float *factors = left + k * product->left.column_step;
        UNROLLED for (size_t i = 0; i < height * width; i++) {
            sums[i] +=
                factors[i / width * row_step] * load(right + k * columns + i % width * LANES);
        }
    }
    UNROLLED for (size_t i = 0; i < height * width; i++) {
        size_t at = column + i % width * LANES;
        store(out + (row + i / width) * columns + at, sums[i], columns - at);
    }
}

VECTORISED void kernel_multiply(const Product *product, float *out) {
    const Product copy = *product;
    size_t row = 0, vectors = (copy.columns + LANES - 1) / LANES;
    for (; row + 4 <= copy.rows; row += 4) {
        size_t done = 0;
        for (; done + 2 <= vectors; done += 2)
            multiply_tile(&copy, out, row, done * LANES, 4, 2);
        if (done < vectors)
            multiply_tile(&copy, out, row, done * LANES, 4, 1);
    }
    for (; row < copy.rows; row++) {
        size_t done = 0;
        for (; done + 8 <= vectors; done += 8)
            multiply_tile(&copy, out, row, done * LANES, 1, 8);
        for (; done + 4 <= vectors; done += 4)
            multiply_tile(&copy, out, row, done * LANES, 1, 4);
        for (; done < vectors; done++)
            multiply_tile(&copy, out, row, done * LANES, 1, 1);
    }
}

VECTORISED void kernel_scale(const Network *network, const float *inputs, size_t rows,
                             float *restrict scaled) {
    size_t width = network->shape.inputs;
    const float *offset = network->offset, *scale = network->scale;
    float clip = network->clip;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++) {
            float value = (inputs[row * width + i] - offset[i]) * scale[i];
            value = value > -clip ? value : -clip;
            scaled[row * width + i] = value < clip ? value : clip;
        }
}

INLINE Floats choose(Integers mask, Floats when_set, float otherwise) {
    return (Floats)((mask & (Integers)when_set) | (~mask & (Integers)((Floats){0} + otherwise)));
}

/* 2^n e^r with |r| <= ln(2) / 2, good to 2e-7. The argument is held to +-30, where every
 * activation has saturated, so that no gradient becomes a slow subnormal number. */
INLINE Floats exponential(Floats x) {
    x = choose(x > -30.0F, x, -30.0F);
    x = choose(x < 30.0F, x, 30.0F);
    Integers biased = __builtin_convertvector(x * 1.44269504F + 127.5F, Integers);
    Floats n = __builtin_convertvector(biased - 127, Floats);
    Floats r = x - n * 0.693359375F + n * 2.12194440e-4F;
    Floats series = r * (1.0F / 720) + 1.0F / 120;
    series = (series * r + 1.0F / 24) * r + 1.0F / 6;
    series = ((series * r + 0.5F) * r + 1.0F) * r + 1.0F;
    return series * (Floats)(biased << 23);
}

INLINE Floats respond(Activation activation, Floats x) {
    switch (activation) {
    case ACTIVATION_RELU:
        return choose(x > 0.0F, x, 0);
    case ACTIVATION_TANH:
        return 1.0F - 2.0F / (exponential(x + x) + 1.0F);
    case ACTIVATION_SIGMOID:
        return 1.0F / (exponential(-x) + 1.0F);
    default:
        return exponential(x);
    }
}

static void subtract_largest(float *values, size_t count) {
    float largest = values[0];
    for (size_t i = 1; i < count; i++)
        largest = values[i] > largest ? values[i] : largest;
    for (size_t i = 0; i < count; i++)
        values[i] -= largest;
}

static void normalise(float *values, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    for (size_t i = 0; i < count; i++)
        values[i] /= sum;
}

VECTORISED static void activate(Activation activation, float *values, size_t rows, size_t units) {
    size_t softmax_rows = activation == ACTIVATION_SOFTMAX ? rows : 0;
    for (size_t row = 0; row < softmax_rows; row++)
        subtract_largest(values + row * units, units);
    for (size_t i = 0; i < rows * units; i += LANES)
        store(values + i, respond(activation, load(values + i)), LANES);
    for (size_t row = 0; row < softmax_rows; row++)
        normalise(values + row * units, units);
}

void kernel_layer(const Network *network, size_t layer, const float *inputs, size_t rows,
                  float *outputs) {
    const NetworkShape *shape = &network->shape;
    size_t depth = network_layer_inputs(shape, layer), units = shape->layers[layer].units;
    const float *weights = network->weights + network_layer_start(shape, layer);
    Product sums = {rows, depth, units, {inputs, depth, 1}, weights, weights + depth * units, 0};
    memset(outputs + rows * units, 0, KERNEL_SLACK * sizeof *outputs);
    kernel_multiply(&sums, outputs);
    if (shape->layers[layer].activation != ACTIVATION_LINEAR)
        activate(shape->layers[layer].activation, outputs, rows, units);
}
