/* Trains a network by minibatch descent, on the calling thread. The result depends only on the
 * arguments, so train several networks side by side with task_for_each. */
#pragma once

#include "solvers/learn/network.h"
#include "solvers/task.h"

/* A sample's loss is summed over the outputs; the losses reported are means over samples. */
typedef enum {
    LOSS_SQUARED,      /* for any last layer but softmax */
    LOSS_CROSS_ENTROPY /* for a softmax last layer, or a sigmoid one with targets in [0, 1] */
} Loss;

/* Samples are rows, and inputs are given before the network's scaling. */
typedef struct {
    const float *inputs, *targets;
    size_t count; /* at least 1 */
    /* If above 1, `inputs` holds this many augmented copies of the whole set, one after another,
     * and each use of a sample draws one. */
    size_t copies;
} Examples;

/* All but `epochs` and `rate` may be left at zero. */
typedef struct {
    Loss loss;
    size_t epochs;
    size_t batch;      /* samples a step; 0 means all */
    double rate;       /* the step size */
    double final_rate; /* if not 0, the rate falls to this along a half cosine */
    double penalty;    /* adds penalty / 2 * (sum of squared weights, biases aside) to the loss */
    double input_dropout; /* the chance that a scaled input is zeroed */
    bool plain_descent;   /* weights -= rate * gradient, in place of Adam */
    uint64_t seed;
} Training;

/* Goes on from the network's weights and scaling: see network_randomise and network_standardise.
 * `curve` is NULL, or receives each epoch's loss as met during it, without the penalty.
 * False if the task was cancelled or memory ran out. */
bool network_train(Network *network, const Examples *examples, const Training *training,
                   const Task *task, double *curve);

/* The loss over the first copy of the examples. */
double network_loss(const Network *network, const Examples *examples, Loss loss);

/* That loss's derivative by each weight. False if memory ran out. */
bool network_gradient(const Network *network, const Examples *examples, Loss loss, float *gradient);
