#include "solvers/ik/mlp_train.h"

#include "base/budget.h"
#include "solvers/ik/bbo.h"
#include "solvers/scalar.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

enum {
    MAX_HIDDEN_WEIGHTS = (MLP_INPUTS + 1) * MLP_MAX_HIDDEN_UNITS,
    MAX_COLUMNS = MLP_MAX_HIDDEN_UNITS + 1 + CHAIN_MAX_JOINTS
};

static const double ridge = 1e-9, first_weight = 0.3;

typedef struct {
    const Mlp *mlp;
    const Chain *chain;
    size_t samples;
    Network *hidden; /* the first layer alone */
    float *inputs, *features;
    double *wanted; /* scaled joints */
    double *design; /* a row for each sample: its features, 1, then what is wanted */
    double factor[MAX_COLUMNS * MAX_COLUMNS];
} Training;

static void draw_sample(const Training *training, Random *random, double *scaled, double *joints,
                        float *inputs) {
    const Mlp *mlp = training->mlp;
    float outputs[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < mlp->joint_count; j++)
        scaled[j] = outputs[j] = (float)random_between(random, -1, 1);
    mlp_joints(mlp, outputs, joints);
    Frame pose = chain_forward(training->chain, joints, NULL);
    mlp_inputs(mlp, &pose, inputs);
}

/* Scales each input to [-1, 1] over the samples; one that never varies is ignored. */
static void scale_inputs(const Training *training, Network *network) {
    for (size_t i = 0; i < MLP_INPUTS; i++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t row = 0; row < training->samples; row++) {
            low = fminf(low, training->inputs[row * MLP_INPUTS + i]);
            high = fmaxf(high, training->inputs[row * MLP_INPUTS + i]);
        }
        network->offset[i] = (low + high) / 2;
        network->scale[i] = high - low > 1e-9F ? 2 / (high - low) : 0;
    }
}

/* Least squares from `width` features to the joints, by one Cholesky factorisation of the design's
 * Gram matrix: its last block is then the residual. Returns the mean squared error. */
static double factorise(Training *training, const float *features, size_t width) {
    size_t outputs = training->mlp->joint_count, columns = width + 1 + outputs;
    for (size_t row = 0; row < training->samples; row++) {
        double *design = &training->design[row * columns];
        for (size_t i = 0; i < width; i++)
            design[i] = features[row * width + i];
        design[width] = 1;
        memcpy(design + width + 1, &training->wanted[row * outputs], outputs * sizeof *design);
    }
    int size = (int)columns;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, size, (int)training->samples, 1,
                training->design, size, 0, training->factor, size);
    for (size_t i = 0; i < columns; i++)
        training->factor[i * columns + i] += ridge;
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, training->factor, size) != 0)
        return INFINITY;
    double sum = 0;
    for (size_t column = width + 1; column < columns; column++)
        for (size_t row = column; row < columns; row++)
            sum += square(training->factor[column * columns + row]);
    return sum / (double)(training->samples * outputs);
}

/* Sets the network's last layer to the least-squares fit from `features`. */
static void fit_last_layer(Training *training, const float *features, Network *network) {
    size_t layer = network->shape.layer_count - 1, outputs = network->outputs;
    size_t width = network_layer_inputs(&network->shape, layer), columns = width + 1 + outputs;
    if (isinf(factorise(training, features, width)))
        return;
    double *fit = training->factor + width + 1;
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, (int)outputs,
                (int)width + 1, 1, training->factor, (int)columns, fit, (int)columns);
    float *weights = network->weights + network_layer_start(&network->shape, layer);
    for (size_t i = 0; i <= width; i++)
        for (size_t j = 0; j < outputs; j++)
            weights[i * outputs + j] = (float)fit[i * columns + j];
}

static void find_features(Training *training, const double *habitat) {
    for (size_t i = 0; i < training->hidden->weight_count; i++)
        training->hidden->weights[i] = (float)habitat[i];
    network_forward_batch(training->hidden, training->inputs, training->samples,
                          training->features);
}

static void cost_habitats(void *context, const double *habitats, size_t count, double *costs) {
    Training *training = context;
    for (size_t i = 0; i < count; i++) {
        find_features(training, habitats + i * training->hidden->weight_count);
        costs[i] = factorise(training, training->features, training->hidden->outputs);
    }
}

static bool evolve(Training *training, const MlpOptions *options, const Task *task,
                   double *convergence) {
    size_t size = training->hidden->weight_count;
    double lower[MAX_HIDDEN_WEIGHTS], upper[MAX_HIDDEN_WEIGHTS], best[MAX_HIDDEN_WEIGHTS];
    for (size_t i = 0; i < size; i++) {
        lower[i] = -first_weight;
        upper[i] = first_weight;
    }
    Objective objective = {size, lower, upper, cost_habitats, training};
    Random random = random_stream(options->seed, 1);
    scale_inputs(training, training->hidden);
    if (!bbo_minimise(&objective, options->generations, &random, task, best, convergence))
        return false;
    Network *network = training->mlp->network;
    find_features(training, best);
    scale_inputs(training, network);
    memcpy(network->weights, training->hidden->weights, size * sizeof(float));
    fit_last_layer(training, training->features, network);
    return true;
}

static void measure(const Training *training, const Network *network, uint64_t seed, double *mse) {
    size_t joint_count = training->mlp->joint_count;
    Random random = random_stream(seed, 2);
    memset(mse, 0, joint_count * sizeof *mse);
    for (size_t sample = 0; sample < MLP_TEST_SAMPLES; sample++) {
        double scaled[CHAIN_MAX_JOINTS], wanted[CHAIN_MAX_JOINTS], joints[CHAIN_MAX_JOINTS];
        float inputs[MLP_INPUTS], outputs[CHAIN_MAX_JOINTS];
        draw_sample(training, &random, scaled, wanted, inputs);
        network_forward(network, inputs, outputs);
        mlp_joints(training->mlp, outputs, joints);
        for (size_t j = 0; j < joint_count; j++)
            mse[j] += square(joints[j] - wanted[j]) / MLP_TEST_SAMPLES;
    }
}

static bool train(Training *training, Network *linear, const MlpOptions *options, const Task *task,
                  MlpReport *report) {
    Random random = random_stream(options->seed, 0);
    for (size_t row = 0; row < training->samples; row++) {
        double joints[CHAIN_MAX_JOINTS];
        draw_sample(training, &random, &training->wanted[row * training->mlp->joint_count], joints,
                    &training->inputs[row * MLP_INPUTS]);
    }
    if (!evolve(training, options, task, report->convergence))
        return false;
    fit_last_layer(training, training->inputs, linear);
    measure(training, training->mlp->network, options->seed, report->joint_mse);
    measure(training, linear, options->seed, report->linear_joint_mse);
    return true;
}

bool mlp_train(Mlp *mlp, const Chain *chain, const MlpOptions *options, const Task *task,
               MlpReport *report) {
    Layer hidden = {options->hidden_units, ACTIVATION_TANH};
    Layer output = {mlp->joint_count, ACTIVATION_LINEAR};
    size_t samples = options->samples;
    Training training = {.mlp = mlp,
                         .chain = chain,
                         .samples = samples,
                         .hidden = network_create(&(NetworkShape){MLP_INPUTS, 1, {hidden}}),
                         .inputs = budget_calloc(samples, MLP_INPUTS * sizeof(float)),
                         .features = budget_calloc(samples, hidden.units * sizeof(float)),
                         .wanted = budget_calloc(samples, output.units * sizeof(double)),
                         .design = budget_calloc(samples, MAX_COLUMNS * sizeof(double))};
    Network *linear = network_create(&(NetworkShape){MLP_INPUTS, 1, {output}});
    mlp->network = network_create(&(NetworkShape){MLP_INPUTS, 2, {hidden, output}});
    bool trained = training.hidden && training.inputs && training.features && training.wanted &&
                   training.design && linear && mlp->network &&
                   train(&training, linear, options, task, report);
    network_destroy(linear);
    network_destroy(training.hidden);
    budget_free(training.inputs);
    budget_free(training.features);
    budget_free(training.wanted);
    budget_free(training.design);
    return trained;
}
