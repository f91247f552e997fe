/* Trains an Mlp: biogeography-based optimisation evolves the hidden layer, and least squares fits
 * the output layer to each habitat. */
#pragma once

#include "solvers/ik/mlp.h"
#include "solvers/task.h"

enum {
    MLP_MAX_HIDDEN_UNITS = 64,
    MLP_MAX_GENERATIONS = 5000,
    MLP_TEST_SAMPLES = 1000
};

typedef struct {
    size_t hidden_units, samples, generations;
    uint64_t seed;
} MlpOptions;

typedef struct {
    /* On poses that the training did not see, in the joint's unit squared. */
    double joint_mse[CHAIN_MAX_JOINTS], linear_joint_mse[CHAIN_MAX_JOINTS];
    double convergence[MLP_MAX_GENERATIONS]; /* the best training error, in scaled joints */
} MlpReport;

/* Gives a network to an Mlp from mlp_init. False if cancelled or out of memory. The caller
 * destroys the network in any case. */
bool mlp_train(Mlp *mlp, const Chain *chain, const MlpOptions *options, const Task *task,
               MlpReport *report);
