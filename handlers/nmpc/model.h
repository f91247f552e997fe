/* The stored form of the paper's networks: {"config", "nn_warm_start", "method_selector",
 * "neural_policy"}. */
#pragma once

#include "base/buffer.h"
#include "solvers/nmpc/neural.h"

/* That of the controller which the network serves. */
const char *network_role_name(NetRole role);

void write_neural_model(Buffer *out, const NeuralModel *model);
