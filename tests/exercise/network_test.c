#include "tests/support/check.h"

#include "solvers/learn/trainer.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLES = 77,
    WIDEST = 80
};

static void fill(Random *random, float *values, size_t count, double low, double high) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_between(random, low, high);
}

static Network *random_network(Random *random, size_t widest, Activation last) {
    NetworkShape shape = {.inputs = 1 + random_below(random, widest),
                          .layer_count = 1 + random_below(random, NETWORK_MAX_LAYERS)};
    for (size_t i = 0; i < shape.layer_count; i++)
        shape.layers[i] =
            (Layer){1 + random_below(random, widest),
                    i + 1 < shape.layer_count ? (Activation)random_below(random, 4) : last};
    Network *network = network_create(&shape);
    double bound = 2 / sqrt((double)widest);
    fill(random, network->weights, network->weight_count, -bound, bound);
    fill(random, network->offset, shape.inputs, -1, 1);
    fill(random, network->scale, shape.inputs, 0.5, 1.5);
    network->clip = 1.5F;
    return network;
}

static double plain_activation(Activation activation, double sum) {
    const double values[] = {[ACTIVATION_LINEAR] = sum,
                             [ACTIVATION_RELU] = fmax(sum, 0),
                             [ACTIVATION_TANH] = tanh(sum),
                             [ACTIVATION_SIGMOID] = 1 / (1 + exp(-sum)),
                             [ACTIVATION_SOFTMAX] = exp(sum)};
    return values[activation];
}

/* The definition, in double, with `nudge` added to one weight. */
static void plain_forward(const Network *network, const float *input, size_t nudged, double nudge,
                          double values[WIDEST]) {
    size_t width = network->shape.inputs, start = 0;
    for (size_t i = 0; i < width; i++)
        values[i] = fmax(-1.5, fmin(1.5, (input[i] - network->offset[i]) * network->scale[i]));
    for (size_t k = 0; k < network->shape.layer_count; k++) {
        Layer layer = network->shape.layers[k];
        double next[WIDEST] = {0}, total = 0;
        for (size_t unit = 0; unit < layer.units; unit++) {
            for (size_t i = 0, at = start + unit; i <= width; i++, at += layer.units)
                next[unit] += (network->weights[at] + (at == nudged ? nudge : 0)) *
                              (i < width ? values[i] : 1);
            total += next[unit] = plain_activation(layer.activation, next[unit]);
        }
        for (size_t unit = 0; unit < layer.units; unit++)
            values[unit] = next[unit] / (layer.activation == ACTIVATION_SOFTMAX ? total : 1);
        start += (width + 1) * layer.units;
        width = layer.units;
    }
}

static double plain_loss(const Network *network, const Examples *examples, Loss loss, size_t nudged,
                         double nudge) {
    Activation last = network->shape.layers[network->shape.layer_count - 1].activation;
    double sum = 0, y[WIDEST] = {0};
    for (size_t row = 0; row < examples->count; row++) {
        plain_forward(network, examples->inputs + row * network->shape.inputs, nudged, nudge, y);
        for (size_t i = 0; i < network->outputs; i++) {
            double t = examples->targets[row * network->outputs + i];
            if (loss == LOSS_SQUARED)
                sum += (y[i] - t) * (y[i] - t);
            else
                sum -= t * log(y[i]) + (last == ACTIVATION_SIGMOID ? (1 - t) * log(1 - y[i]) : 0);
        }
    }
    return sum / (double)examples->count;
}

static void forward_follows_the_definition_alone_and_in_a_batch(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 60; trial++) {
        Random random = random_stream(1, trial);
        Network *network = random_network(&random, WIDEST, (Activation)(trial % 5));
        size_t width = network->shape.inputs;
        float inputs[SAMPLES * WIDEST], outputs[SAMPLES * WIDEST], alone[WIDEST];
        fill(&random, inputs, SAMPLES * width, -2, 2);
        network_forward_batch(network, inputs, SAMPLES, outputs);
        for (size_t row = 0; row < SAMPLES; row++) {
            double wanted[WIDEST] = {0};
            plain_forward(network, inputs + row * width, 0, 0, wanted);
            network_forward(network, inputs + row * width, alone);
            assert_memory_equal(alone, outputs + row * network->outputs,
                                network->outputs * sizeof(float));
            for (size_t i = 0; i < network->outputs; i++)
                assert_near(alone[i], wanted[i], 5e-6);
        }
        network_destroy(network);
    }
}

static void gradients_match_finite_differences(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 24; trial++) {
        Random random = random_stream(2, trial);
        Loss loss = trial % 6 < 4 ? LOSS_SQUARED : LOSS_CROSS_ENTROPY;
        Network *network = random_network(&random, 19, (Activation)(trial % 6 - (trial % 6 > 3)));
        float inputs[SAMPLES * 19], targets[SAMPLES * 19] = {0}, gradient[5 * 20 * 19];
        fill(&random, inputs, SAMPLES * network->shape.inputs, -2, 2);
        for (size_t row = 0; row < SAMPLES; row++)
            targets[row * network->outputs + random_below(&random, network->outputs)] = 1;
        Examples examples = {inputs, targets, SAMPLES, 1};
        assert_near(network_loss(network, &examples, loss),
                    plain_loss(network, &examples, loss, 0, 0), 1e-4);
        assert_true(network_gradient(network, &examples, loss, gradient));
        for (size_t i = 0; i < network->weight_count; i += 1 + random_below(&random, 6)) {
            double slope = (plain_loss(network, &examples, loss, i, 1e-7) -
                            plain_loss(network, &examples, loss, i, -1e-7)) /
                           2e-7;
            assert_near(gradient[i], slope, 2e-5);
        }
        network_destroy(network);
    }
}

/* Fits sin(3a)b from inputs far from the origin, beside one that is constant. */
static Network *fit_surface(Training training, const Task *task, double *loss) {
    float inputs[500][3], targets[500];
    Random random = random_stream(3, 0);
    for (size_t i = 0; i < 500; i++) {
        double a = random_between(&random, -1, 1), b = random_between(&random, -1, 1);
        memcpy(inputs[i], (float[]){(float)(500 + a), (float)(b / 1000), 7}, sizeof inputs[i]);
        targets[i] = (float)(sin(3 * a) * b);
    }
    Network *network = network_create(&(NetworkShape){
        3, 3, {{24, ACTIVATION_RELU}, {12, ACTIVATION_TANH}, {1, ACTIVATION_LINEAR}}});
    network_randomise(network, &random);
    network_standardise(network, inputs[0], 500);
    Examples examples = {inputs[0], targets, 500, 1};
    double curve[150];
    training.epochs = 150;
    training.batch = 32;
    training.rate = 0.01;
    training.final_rate = 1e-4;
    bool done = network_train(network, &examples, &training, task, curve);
    *loss = done ? network_loss(network, &examples, LOSS_SQUARED) : NAN;
    assert_true(!done || curve[149] < curve[0]);
    return network;
}

static double loss_with(Training training) {
    double loss;
    network_destroy(fit_surface(training, NULL, &loss));
    return loss;
}

static void training_converges_and_repeats_for_a_seed(void **state) {
    (void)state;
    double loss = loss_with((Training){.seed = 1});
    assert_between(loss, 0, 5e-4);
    assert_true(loss == loss_with((Training){.seed = 1}));
    assert_true(loss != loss_with((Training){.seed = 2}));
}

static void penalty_and_dropout_hold_the_fit_back(void **state) {
    (void)state;
    assert_between(loss_with((Training){.penalty = 0.01}), 0.005, 0.15);
    assert_between(loss_with((Training){.input_dropout = 0.3}), 0.005, 0.15);
}

static bool stop_halfway(void *context, double fraction) {
    *(double *)context = fraction;
    return fraction < 0.5;
}

static void training_stops_when_cancelled(void **state) {
    (void)state;
    double progress = 0, loss;
    Task task = {.report = stop_halfway, .context = &progress, .span = 1};
    network_destroy(fit_surface((Training){0}, &task, &loss));
    assert_true(isnan(loss));
    assert_near(progress, 0.5, 0.001);
}

static void shapes_past_the_limits_are_refused(void **state) {
    (void)state;
    assert_null(network_create(&(NetworkShape){0, 1, {{1, ACTIVATION_RELU}}}));
    assert_null(network_create(&(NetworkShape){1, 1, {{NETWORK_MAX_WIDTH + 1, ACTIVATION_RELU}}}));
    assert_null(
        network_create(&(NetworkShape){1, 2, {{2, ACTIVATION_SOFTMAX}, {1, ACTIVATION_RELU}}}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forward_follows_the_definition_alone_and_in_a_batch),
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(training_converges_and_repeats_for_a_seed),
        cmocka_unit_test(penalty_and_dropout_hold_the_fit_back),
        cmocka_unit_test(training_stops_when_cancelled),
        cmocka_unit_test(shapes_past_the_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
