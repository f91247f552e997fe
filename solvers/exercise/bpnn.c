#include "solvers/exercise/bpnn.h"

#include "base/budget.h"
#include "solvers/exercise/kite.h"

#include <math.h>
#include <string.h>

enum {
    PLAIN_UNITS = 6,
    LEAST_UNITS = 4,
    MOST_UNITS = 15,
    SIZES = MOST_UNITS - LEAST_UNITS + 1,
    KITES = 30,
    PAPER_EXAMPLES = 238
};

static Network *create(const Network *scaled, size_t units) {
    size_t inputs = scaled->shape.inputs;
    Network *network = network_create(&(NetworkShape){
        inputs, 2, {{units, ACTIVATION_SIGMOID}, {scaled->outputs, ACTIVATION_SIGMOID}}});
    if (network)
        network_copy_scaling(network, scaled);
    return network;
}

Network *bpnn_start_at_random(const Network *scaled, uint64_t seed) {
    Network *network = create(scaled, PLAIN_UNITS);
    Random random = random_stream(seed, 1);
    for (size_t i = 0; network && i < network->weight_count; i++)
        network->weights[i] = (float)random_between(&random, -1, 1);
    return network;
}

/* The genes are the weights of the largest network, with the size gene in their middle: in many
 * dimensions the good point set gives every kite nearly the same first and last gene. */
typedef struct {
    Network *networks[SIZES];
    const Examples *examples;
    size_t genes;
} Search;

static Network **decode(Search *search, const double *genes) {
    size_t middle = search->genes / 2;
    size_t units = LEAST_UNITS + (size_t)fmin((genes[middle] + 1) / 2 * SIZES, SIZES - 1);
    Network **network = &search->networks[units - LEAST_UNITS];
    float *weight = (*network)->weights;
    size_t gene = 0;
    for (size_t row = 0; row <= (*network)->shape.inputs; row++)
        for (size_t unit = 0; unit < MOST_UNITS; unit++, gene++)
            if (unit < units)
                *weight++ = (float)genes[gene + (gene >= middle)];
    for (size_t row = 0; row <= MOST_UNITS; row++)
        for (size_t output = 0; output < (*network)->outputs; output++, gene++)
            if (row < units || row == MOST_UNITS)
                *weight++ = (float)genes[gene + (gene >= middle)];
    return network;
}

static void evaluate(void *context, const double *points, size_t count, double *costs) {
    Search *search = context;
    for (size_t i = 0; i < count; i++)
        costs[i] = network_loss(*decode(search, points + i * search->genes), search->examples,
                                LOSS_SQUARED);
}

Network *bpnn_start_by_ibka(const Network *scaled, const Examples *examples, uint64_t seed,
                            const Task *task, double curve[BPNN_SEARCH_ITERATIONS]) {
    size_t genes = (scaled->shape.inputs + 1) * MOST_UNITS + (MOST_UNITS + 1) * scaled->outputs + 1;
    Search search = {.examples = examples, .genes = genes};
    double *block = budget_calloc(3 * genes, sizeof *block);
    bool ready = block;
    for (size_t i = 0; i < SIZES; i++)
        ready &= (search.networks[i] = create(scaled, LEAST_UNITS + i)) != NULL;
    Network *found = NULL;
    if (ready) {
        double *lower = block, *upper = lower + genes, *best = upper + genes;
        for (size_t i = 0; i < genes; i++) {
            lower[i] = -1;
            upper[i] = 1;
        }
        Objective objective = {genes, lower, upper, evaluate, &search};
        KiteSearch ibka = {true, true, KITES, BPNN_SEARCH_ITERATIONS, seed};
        if (kite_minimise(&objective, &ibka, task, best, curve)) {
            Network **network = decode(&search, best);
            found = *network;
            *network = NULL;
        }
    }
    for (size_t i = 0; i < SIZES; i++)
        network_destroy(search.networks[i]);
    budget_free(block);
    return found;
}

/* The paper's learning rate is 0.01 on the summed error. On more examples than the paper's that
 * would overshoot, so the rate on the mean error is capped at the paper's. */
Training bpnn_training(size_t examples) {
    return (Training){.loss = LOSS_SQUARED,
                      .epochs = BPNN_EPOCHS,
                      .rate = 0.01 * fmin((double)examples, PAPER_EXAMPLES),
                      .plain_descent = true};
}
