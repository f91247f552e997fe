#include "solvers/exercise/fit.h"

#include "base/budget.h"
#include "solvers/scalar.h"

#include <float.h>
#include <string.h>

#define FLOOR_FRACTION 0.1 /* of a spread's mean */
#define VECTOR_MARGIN 2.0F /* how far a feature may leave its training range, in such ranges */

enum {
    BATCH = 64,
    EPOCHS = 40,
    LEAST_STEPS = 400 /* a small corpus gets more epochs */
};

static void learn_ranges(Classifier *classifier, const Corpus *corpus, const size_t *rows,
                         size_t count) {
    size_t features = classifier->features;
    float *lower = classifier->lower, *upper = classifier->upper;
    double sums[MAX_FEATURES] = {0};
    for (size_t row = 0; row < count; row++) {
        const float *vector = corpus->vectors + rows[row] * features;
        for (size_t i = 0; i < features; i++) {
            lower[i] = row && lower[i] < vector[i] ? lower[i] : vector[i];
            upper[i] = row && upper[i] > vector[i] ? upper[i] : vector[i];
            sums[i] += vector[i];
        }
    }
    for (size_t i = 0; i < features; i++) {
        /* The networks ignore a feature that never varied. */
        float margin = upper[i] > lower[i] ? VECTOR_MARGIN * (upper[i] - lower[i]) : 2 * MAX_SAMPLE;
        lower[i] = i < classifier->spreads ? 0 : lower[i] - margin;
        upper[i] += margin;
        classifier->floors[i] = (float)fmax(FLOOR_FRACTION * sums[i] / (double)count, FLT_MIN);
    }
}

static bool learn_guards(FormModel *model, const Corpus *corpus, const size_t *rows, size_t count) {
    size_t subjects = 1;
    for (size_t i = 1; i < count; i++)
        subjects += corpus->examples[rows[i]].subject != corpus->examples[rows[i - 1]].subject;
    guard_learn(&model->guard, model->channels, corpus->levels, rows, count, subjects);
    return pattern_learn(&model->pattern, model->channels,
                         &(PatternExamples){corpus->vectors,
                                            corpus->copies ? corpus->augmented : corpus->vectors,
                                            rows, count, corpus->features, subjects});
}

static void prepare_rows(const Classifier *classifier, const float *vectors, const size_t *rows,
                         size_t count, float *inputs) {
    for (size_t i = 0; i < count; i++)
        classifier_prepare(classifier, vectors + rows[i] * classifier->features,
                           inputs + i * classifier->features);
}

/* Windows overlap and come from few people, so they need far more restraint than a table of
 * independent vectors does, and a table needs less the longer it is. */
static Training member_training(bool windows, size_t examples, uint64_t seed) {
    double batches = ceil((double)examples / BATCH);
    return (Training){.loss = LOSS_CROSS_ENTROPY,
                      .epochs = (size_t)fmax(EPOCHS, ceil(LEAST_STEPS / batches)),
                      .batch = BATCH,
                      .rate = 0.003,
                      .penalty = (windows ? 1 : 0.1 * fmin(1, 4 / batches)) / BATCH,
                      .input_dropout = windows ? 0.2 : 0,
                      .seed = seed};
}

static bool fit_ensemble(FormModel *model, const Network *scaled, const Examples *examples,
                         uint64_t seed, const Task *task, Convergence *convergence) {
    Classifier *classifier = &model->classifier;
    for (size_t member = 0; member < MAX_MEMBERS; member++) {
        Network *network = network_create(&scaled->shape);
        if (!network)
            return false;
        classifier->members[classifier->member_count++] = network;
        Random random = random_stream(seed, member);
        network_copy_scaling(network, scaled);
        network_randomise(network, &random);
        Training training =
            member_training(form_model_has_windows(model), examples->count, random_bits(&random));
        Task part =
            task_part(task, (double)member / MAX_MEMBERS, (double)(member + 1) / MAX_MEMBERS);
        double curve[LEAST_STEPS];
        if (!network_train(network, examples, &training, &part, curve))
            return false;
        convergence->epochs = training.epochs;
        for (size_t epoch = 0; epoch < training.epochs; epoch++)
            convergence->loss[epoch] += curve[epoch] / MAX_MEMBERS;
    }
    return true;
}

static bool fit_bpnn(Classifier *classifier, const Network *scaled, const Examples *examples,
                     bool searched, uint64_t seed, const Task *task, Convergence *convergence) {
    double split = searched ? 0.5 : 0;
    Task search = task_part(task, 0, split), descent = task_part(task, split, 1);
    Network *network =
        searched ? bpnn_start_by_ibka(scaled, examples, seed, &search, convergence->search)
                 : bpnn_start_at_random(scaled, seed);
    if (!network)
        return false;
    classifier->members[classifier->member_count++] = network;
    Training training = bpnn_training(examples->count);
    convergence->epochs = training.epochs;
    convergence->iterations = searched ? BPNN_SEARCH_ITERATIONS : 0;
    return network_train(network, examples, &training, &descent, convergence->loss);
}

bool form_fit(FormModel *model, const Corpus *corpus, const size_t *rows, size_t count,
              FormMethod method, uint64_t seed, const Task *task, Convergence *convergence) {
    Classifier *classifier = &model->classifier;
    bool windows = form_model_has_windows(model), fitted = false;
    size_t features = classifier->features = corpus->features, labels = classifier->labels;
    classifier->spreads = windows ? 2 * model->channels.count : 0;
    memset(convergence, 0, sizeof *convergence);
    learn_ranges(classifier, corpus, rows, count);
    if (windows && !learn_guards(model, corpus, rows, count))
        return false;

    /* The paper's networks see the windows as recorded. */
    bool augments = method == METHOD_ENSEMBLE && corpus->copies;
    size_t copies = augments ? corpus->copies : 1;
    float *inputs = budget_malloc(copies * count * features * sizeof *inputs);
    float *targets = budget_calloc(count * labels, sizeof *targets);
    /* An ensemble's member, untrained: every network takes its scaling. */
    Network *scaled = network_create(&(NetworkShape){
        features, 2, {{windows ? 32 : 64, ACTIVATION_RELU}, {labels, ACTIVATION_SOFTMAX}}});
    if (inputs && targets && scaled) {
        prepare_rows(classifier, corpus->vectors, rows, count, inputs);
        network_standardise(scaled, inputs, count);
        scaled->clip = windows ? 3 : 5;
        for (size_t copy = 0; augments && copy < copies; copy++)
            prepare_rows(classifier, corpus->augmented + copy * corpus->count * features, rows,
                         count, inputs + copy * count * features);
        for (size_t i = 0; i < count; i++)
            targets[i * labels + corpus->examples[rows[i]].label] = 1;
        Examples examples = {inputs, targets, count, copies};
        fitted = method == METHOD_ENSEMBLE
                     ? fit_ensemble(model, scaled, &examples, seed, task, convergence)
                     : fit_bpnn(classifier, scaled, &examples, method == METHOD_IBKA_BPNN, seed,
                                task, convergence);
    }
    network_destroy(scaled);
    budget_free(inputs);
    budget_free(targets);
    return fitted;
}
