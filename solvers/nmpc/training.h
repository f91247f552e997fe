/* Trains the paper's three networks. */
#pragma once

#include "solvers/nmpc/demonstration.h"

/* Losses are mean squared errors for one output, but cross-entropy for the selector. Validation is
 * on the last tenth of the runs, which training does not see. */
typedef struct {
    size_t training_samples, validation_samples;
    double training_loss[NET_COUNT], validation_loss[NET_COUNT];
    double selector_accuracy;
    double selector_baseline; /* the accuracy of always giving the commoner answer */
} TrainingReport;

/* The curriculum has at least 10 runs. NULL if cancelled or out of memory. */
NeuralModel *neural_train(const Curriculum *curriculum, size_t epochs, const Task *task,
                          TrainingReport *report);
