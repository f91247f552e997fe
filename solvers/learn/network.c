#include "solvers/learn/network.h"

#include "base/budget.h"
#include "solvers/learn/kernel.h"
#include "solvers/scalar.h"

#include <float.h>
#include <string.h>

enum {
    BLOCK_FLOATS = 4 * NETWORK_MAX_WIDTH
};

static bool shape_is_valid(const NetworkShape *shape) {
    if (shape->layer_count < 1 || shape->layer_count > NETWORK_MAX_LAYERS)
        return false;
    for (size_t i = 0; i <= shape->layer_count; i++) {
        size_t width = network_layer_inputs(shape, i);
        if (width < 1 || width > NETWORK_MAX_WIDTH)
            return false;
        if (i + 1 < shape->layer_count && shape->layers[i].activation == ACTIVATION_SOFTMAX)
            return false;
    }
    return true;
}

size_t network_layer_start(const NetworkShape *shape, size_t layer) {
    size_t start = 0;
    for (size_t i = 0; i < layer; i++)
        start += (network_layer_inputs(shape, i) + 1) * shape->layers[i].units;
    return start;
}

Network *network_create(const NetworkShape *shape) {
    if (!shape_is_valid(shape))
        return NULL;
    size_t weight_count = network_layer_start(shape, shape->layer_count);
    size_t size = (weight_count + KERNEL_SLACK + 2 * shape->inputs) * sizeof(float);
    Network *network = budget_malloc(sizeof *network);
    void *floats = network ? budget_aligned_alloc(64, size) : NULL;
    if (!floats) {
        budget_free(network);
        return NULL;
    }
    *network = (Network){.shape = *shape,
                         .outputs = network_layer_inputs(shape, shape->layer_count),
                         .weight_count = weight_count,
                         .clip = FLT_MAX,
                         .weights = memset(floats, 0, size)};
    network->offset = network->weights + weight_count + KERNEL_SLACK;
    network->scale = network->offset + shape->inputs;
    for (size_t i = 0; i < shape->inputs; i++)
        network->scale[i] = 1;
    return network;
}

size_t network_size(const Network *network) {
    return network ? budget_size_of(network) + budget_size_of(network->weights) : 0;
}

void network_destroy(Network *network) {
    if (network)
        budget_free(network->weights);
    budget_free(network);
}

void network_randomise(Network *network, Random *random) {
    const NetworkShape *shape = &network->shape;
    float *weight = network->weights;
    for (size_t layer = 0; layer < shape->layer_count; layer++) {
        size_t inputs = network_layer_inputs(shape, layer), units = shape->layers[layer].units;
        double bound = sqrt(6 / (double)(inputs + units));
        for (size_t i = 0; i < (inputs + 1) * units; i++)
            *weight++ = i < inputs * units ? (float)random_between(random, -bound, bound) : 0;
    }
}

void network_standardise(Network *network, const float *inputs, size_t count) {
    size_t width = network->shape.inputs;
    double sums[NETWORK_MAX_WIDTH] = {0}, squares[NETWORK_MAX_WIDTH] = {0};
    /* Summing about the first sample avoids cancellation. */
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < width; i++) {
            double value = (double)inputs[row * width + i] - inputs[i];
            sums[i] += value;
            squares[i] += value * value;
        }
    for (size_t i = 0; count && i < width; i++) {
        double shift = sums[i] / (double)count, mean = inputs[i] + shift;
        double deviation = sqrt(fmax(squares[i] / (double)count - square(shift), 0));
        network->offset[i] = (float)mean;
        network->scale[i] =
            deviation > FLT_EPSILON * fabs(mean) + 1e-30 ? (float)(1 / deviation) : 0;
    }
}

void network_copy_scaling(Network *network, const Network *from) {
    memcpy(network->offset, from->offset, network->shape.inputs * sizeof(float));
    memcpy(network->scale, from->scale, network->shape.inputs * sizeof(float));
    network->clip = from->clip;
}

static void forward_block(const Network *network, const float *inputs, size_t rows,
                          float *outputs) {
    _Alignas(64) float values[2][BLOCK_FLOATS + 2 * KERNEL_SLACK];
    size_t layers = network->shape.layer_count;
    kernel_scale(network, inputs, rows, values[0]);
    for (size_t layer = 0; layer < layers; layer++)
        kernel_layer(network, layer, values[layer % 2], rows, values[(layer + 1) % 2]);
    memcpy(outputs, values[layers % 2], rows * network->outputs * sizeof *outputs);
}

void network_forward(const Network *network, const float *input, float *output) {
    forward_block(network, input, 1, output);
}

void network_forward_batch(const Network *network, const float *inputs, size_t count,
                           float *outputs) {
    const NetworkShape *shape = &network->shape;
    size_t widest = shape->inputs;
    for (size_t i = 0; i < shape->layer_count; i++)
        widest = shape->layers[i].units > widest ? shape->layers[i].units : widest;
    size_t block = BLOCK_FLOATS / widest / 4 * 4;
    for (size_t row = 0; row < count; row += block)
        forward_block(network, inputs + row * shape->inputs,
                      count - row < block ? count - row : block, outputs + row * network->outputs);
}
