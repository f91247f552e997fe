/* A feed-forward network in float32. Any number of threads may use a const one at once. */
#pragma once

#include "solvers/random.h"

#include <stdbool.h>

enum {
    NETWORK_MAX_LAYERS = 5,
    NETWORK_MAX_WIDTH = 1024 /* of the input and of each layer */
};

typedef enum {
    ACTIVATION_LINEAR,
    ACTIVATION_RELU,
    ACTIVATION_TANH,
    ACTIVATION_SIGMOID,
    ACTIVATION_SOFTMAX /* the last layer only */
} Activation;

typedef struct {
    size_t units;
    Activation activation;
} Layer;

/* For example {9, 2, {{64, ACTIVATION_RELU}, {2, ACTIVATION_TANH}}}. */
typedef struct {
    size_t inputs, layer_count;
    Layer layers[NETWORK_MAX_LAYERS];
} NetworkShape;

/* The arrays belong to the network: write into them, but do not point them elsewhere. */
typedef struct {
    NetworkShape shape;
    size_t outputs, weight_count;
    /* The first layer sees (input - offset) * scale, clipped to +-clip. At first 0, 1, FLT_MAX. */
    float *offset, *scale, clip;
    /* Layer after layer, each a row of `units` weights for every input, then a row of biases. */
    float *weights;
} Network;

/* With all weights zero. NULL if the shape is past the limits or memory runs out. */
Network *network_create(const NetworkShape *shape);
void network_destroy(Network *network);
/* The bytes that it takes; 0 for NULL. */
size_t network_size(const Network *network);

static inline size_t network_layer_inputs(const NetworkShape *shape, size_t layer) {
    return layer ? shape->layers[layer - 1].units : shape->inputs;
}

/* Where a layer's weights start; for `layer_count`, how many there are in all. */
size_t network_layer_start(const NetworkShape *shape, size_t layer);

/* Glorot's uniform weights and zero biases. */
void network_randomise(Network *network, Random *random);

/* Sets the scaling that gives these inputs mean 0 and deviation 1. An input that never varies
 * teaches nothing, so it is ignored from then on. */
void network_standardise(Network *network, const float *inputs, size_t count);

/* Takes the offset, scale and clip of a network with as many inputs. */
void network_copy_scaling(Network *network, const Network *from);

/* Neither allocates. Samples are rows; a sample's outputs do not depend on the rest of its batch.
 */
void network_forward(const Network *network, const float *input, float *output);
void network_forward_batch(const Network *network, const float *inputs, size_t count,
                           float *outputs);
