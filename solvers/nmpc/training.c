#include "solvers/nmpc/training.h"

#include "base/budget.h"
#include "solvers/learn/trainer.h"

#include <math.h>

/* Standard deviations. An input beyond anything seen in training is held here. */
#define INPUT_CLIP 8

/* Where the recording ends, and then each network's training, as shares of the whole time. */
static const double milestones[NET_COUNT + 1] = {0.1, 0.7, 0.77, 1};

static Examples examples_of(const Demonstrations *data, NetRole role, const Network *network,
                            size_t first, size_t count) {
    return (Examples){.inputs = data->inputs[role] + first * network->shape.inputs,
                      .targets = data->targets[role] + first * network->outputs,
                      .count = count};
}

static void score_selector(const Network *network, const Examples *examples,
                           TrainingReport *report) {
    double right = 0, positive = 0, count = (double)examples->count;
    for (size_t i = 0; i < examples->count; i++) {
        float chance;
        network_forward(network, examples->inputs + i * network->shape.inputs, &chance);
        right += (chance > 0.5F) == (examples->targets[i] > 0.5F);
        positive += examples->targets[i];
    }
    report->selector_accuracy = right / count;
    report->selector_baseline = fmax(positive, count - positive) / count;
}

static bool fit(Network *network, NetRole role, const Demonstrations *data, Training training,
                const Task *task, TrainingReport *report) {
    Examples taught = examples_of(data, role, network, 0, report->training_samples);
    Examples unseen = examples_of(data, role, network, taught.count, report->validation_samples);
    Random random = random_stream(training.seed, role);
    network_randomise(network, &random);
    network_standardise(network, taught.inputs, taught.count);
    network->clip = INPUT_CLIP;
    training.loss = role == NET_SELECTOR ? LOSS_CROSS_ENTROPY : LOSS_SQUARED;
    if (!network_train(network, &taught, &training, task, NULL))
        return false;

    double outputs = (double)network->outputs;
    report->training_loss[role] = network_loss(network, &taught, training.loss) / outputs;
    report->validation_loss[role] = network_loss(network, &unseen, training.loss) / outputs;
    if (role == NET_SELECTOR)
        score_selector(network, &unseen, report);
    return true;
}

NeuralModel *neural_train(const Curriculum *curriculum, size_t epochs, const Task *task,
                          TrainingReport *report) {
    Demonstrations data;
    Task recording = task_part(task, 0, milestones[0]);
    NeuralModel *model = budget_calloc(1, sizeof *model);
    bool ok = demonstrations_record(&data, curriculum, &recording) && model;
    report->validation_samples = curriculum->runs / 10 * DEMONSTRATION_STEPS;
    report->training_samples = data.count - report->validation_samples;

    const Training training = {
        .epochs = epochs, .batch = 64, .rate = 3e-3, .final_rate = 1e-5, .seed = curriculum->seed};
    for (NetRole role = 0; ok && role < NET_COUNT; role++) {
        NetworkShape shape = neural_shape(role, curriculum->config.horizon);
        Task part = task_part(task, milestones[role], milestones[role + 1]);
        Network *network = model->networks[role] = network_create(&shape);
        ok = network && fit(network, role, &data, training, &part, report);
    }
    demonstrations_free(&data);
    if (!ok) {
        neural_model_destroy(model);
        return NULL;
    }
    model->config = curriculum->config;
    return model;
}
