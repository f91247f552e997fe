/* The paper's three networks: their shapes, what they see and what their outputs mean.
 *
 * The paper feeds them map coordinates, which ties them to the paths that they were trained on.
 * Here every pose is given as the robot sees it: ahead, to the left, and turned by. */
#pragma once

#include "solvers/learn/network.h"
#include "solvers/nmpc/problem.h"

typedef enum {
    NET_WARM_START, /* the variables of the RK4 program */
    NET_SELECTOR,   /* the chance that Hermite-Simpson ends this step closer than RK4 */
    NET_POLICY,     /* the command */
    NET_COUNT
} NetRole;

enum {
    NEURAL_MAX_INPUTS = 9,
    NEURAL_MAX_HORIZON = 200, /* the warm start has 5 N + 3 outputs */
};

typedef struct {
    NmpcConfig config; /* trained for; the networks mean nothing under another */
    Network *networks[NET_COUNT];
} NeuralModel;

/* Frees the networks too. Takes NULL and half-built models. */
void neural_model_destroy(NeuralModel *model);

NetworkShape neural_shape(NetRole role, size_t horizon);

static inline size_t neural_outputs(const NetworkShape *shape) {
    return shape->layers[shape->layer_count - 1].units;
}

/* Writes NEURAL_MAX_INPUTS values, of which the warm start uses 8. `noise` is the sensor's standard
 * deviation, which only the selector sees. */
void neural_inputs(NetRole role, const NmpcProblem *problem, double noise, float *inputs);

/* A control as two outputs, each from -1 at its lower limit to 1 at its upper. */
void neural_encode_control(const NmpcLimits *limits, Control control, float outputs[2]);
Control neural_decode_control(const NmpcLimits *limits, const float outputs[2]);

/* The warm start's outputs: N controls, then the N + 1 poses that they lead through. */
void neural_encode_plan(const NmpcProblem *problem, const Control *controls, float *outputs);
