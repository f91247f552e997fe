#include "solvers/exercise/fit.h"

#include "base/budget.h"
#include "solvers/scalar.h"

#include <float.h>
#include <string.h>

#define FLOOR_FRACTION 0.1 /* of a spread's mean */
#define VECTOR_MARGIN 2.0F /* how far a feature may leave its training range, in such ranges */
#define WINDOW_CLIP 3.0F   /* deviations */
#define VECTOR_CLIP 5.0F
#define TRIAL_EFFORT 0.3
#define WEARING_EFFORT 2.0

enum {
    UNITS = 64,
    BAND_CHANNELS = 3 * MAX_BAND_TRIADS,
    WINDOW_MEMBERS = 2,
    TRIAL_COPIES = 3,
    WEARING_EXAMPLES = 8000,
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
        const float *vector = corpus->vectors + rows[row] * corpus->features;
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

/* Training examples, and the scaling that goes with them. */
typedef struct {
    Examples examples;
    float *inputs, *targets;
    Network *scaled; /* untrained: every network takes its shape or scaling */
} Lessons;

static void lessons_free(Lessons *lessons) {
    network_destroy(lessons->scaled);
    budget_free(lessons->inputs);
    budget_free(lessons->targets);
}

static bool lessons_create(Lessons *lessons, size_t inputs, size_t units, size_t outputs,
                           size_t count, size_t copies) {
    *lessons =
        (Lessons){.inputs = budget_malloc(copies * count * inputs * sizeof(float)),
                  .targets = budget_calloc(count * outputs, sizeof(float)),
                  .scaled = network_create(&(NetworkShape){
                      inputs, 2, {{units, ACTIVATION_RELU}, {outputs, ACTIVATION_SOFTMAX}}})};
    lessons->examples = (Examples){lessons->inputs, lessons->targets, count, copies};
    return lessons->inputs && lessons->targets && lessons->scaled;
}

static void prepare_rows(const Classifier *classifier, const Corpus *corpus, const float *vectors,
                         const size_t *rows, size_t count, float *inputs) {
    for (size_t i = 0; i < count; i++)
        classifier_prepare(classifier, vectors + rows[i] * corpus->features, classifier->inputs,
                           inputs + i * classifier->inputs);
}

/* With no `copies`, of the vectors as recorded. Free the lessons in any case. */
static bool prepare_lessons(Lessons *lessons, Classifier *classifier, const Corpus *corpus,
                            const size_t *rows, size_t count, size_t units, size_t copies) {
    size_t inputs = classifier->inputs, labels = classifier->labels;
    learn_ranges(classifier, corpus, rows, count);
    if (!lessons_create(lessons, inputs, units, labels, count, copies ? copies : 1))
        return false;
    prepare_rows(classifier, corpus, corpus->vectors, rows, count, lessons->inputs);
    network_standardise(lessons->scaled, lessons->inputs, count);
    lessons->scaled->clip = classifier->spreads ? WINDOW_CLIP : VECTOR_CLIP;
    for (size_t copy = 0; copy < copies; copy++)
        prepare_rows(classifier, corpus,
                     corpus->augmented + copy * corpus->count * corpus->features, rows, count,
                     lessons->inputs + copy * count * inputs);
    for (size_t i = 0; i < count; i++)
        lessons->targets[i * labels + corpus->examples[rows[i]].label] = 1;
    return true;
}

/* With several devices the classes separate more easily, so fewer hidden units do. */
static size_t hidden_units(const Classifier *classifier) {
    return classifier->spreads > 2 * (size_t)BAND_CHANNELS ? UNITS / 2 : UNITS;
}

/* Regularisation for independent vectors falls with their number. */
static Training vector_training(size_t examples) {
    double batches = ceil((double)examples / BATCH);
    return (Training){.loss = LOSS_CROSS_ENTROPY,
                      .epochs = (size_t)fmax(EPOCHS, ceil(LEAST_STEPS / batches)),
                      .batch = BATCH,
                      .rate = 0.003,
                      .penalty = 0.1 * fmin(1, 4 / batches) / BATCH};
}

/* Windows overlap and come from few people, so they need a far larger weight penalty, most of all
 * with spreads alone; it falls once they are very many. `effort` scales the number of steps, which
 * grows with the square root of the examples. */
static Training window_training(size_t examples, FeatureDetail detail, double effort) {
    double batches = ceil((double)examples / BATCH), restraint = fmin(1, 20 / batches);
    double steps = effort * fmax(LEAST_STEPS, 100 * sqrt(batches));
    return (Training){.loss = LOSS_CROSS_ENTROPY,
                      .epochs = (size_t)clamp(round(steps / batches), 1, LEAST_STEPS),
                      .batch = BATCH,
                      .rate = 0.006,
                      .final_rate = 0.0003,
                      .penalty = (detail == DETAIL_SPREAD ? 1.5 : 0.7) * restraint / BATCH,
                      .input_dropout = (detail == DETAIL_SPREAD ? 0.2 : 0.15) * sqrt(restraint)};
}

/* NULL if cancelled or out of memory. `curve` is as for network_train. */
static Network *fit_network(const Lessons *lessons, Training training, Random random,
                            const Task *task, double *curve) {
    Network *network = network_create(&lessons->scaled->shape);
    if (!network)
        return NULL;
    network_copy_scaling(network, lessons->scaled);
    network_randomise(network, &random);
    training.seed = random_bits(&random);
    if (network_train(network, &lessons->examples, &training, task, curve))
        return network;
    network_destroy(network);
    return NULL;
}

static bool fit_ensemble(FormModel *model, const Lessons *lessons, bool brief, uint64_t seed,
                         const Task *task, Convergence *convergence) {
    Classifier *classifier = &model->classifier;
    bool windows = form_model_has_windows(model);
    size_t count = lessons->examples.count, whole = windows ? WINDOW_MEMBERS : MAX_MEMBERS;
    size_t members = brief ? 1 : whole;
    Training training =
        windows ? window_training(count, classifier->detail, 1) : vector_training(count);
    convergence->epochs = training.epochs;
    for (size_t member = 0; member < members; member++) {
        Task part = task_part(task, (double)member / (double)members,
                              (double)(member + 1) / (double)members);
        double curve[LEAST_STEPS];
        Network *network =
            fit_network(lessons, training, random_stream(seed, member), &part, curve);
        if (!network)
            return false;
        classifier->members[classifier->member_count++] = network;
        for (size_t epoch = 0; epoch < training.epochs; epoch++)
            convergence->loss[epoch] += curve[epoch] / (double)members;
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
              FormMethod method, bool brief, uint64_t seed, const Task *task,
              Convergence *convergence) {
    Classifier *classifier = &model->classifier;
    bool windows = form_model_has_windows(model), ensemble = method == METHOD_ENSEMBLE;
    memset(convergence, 0, sizeof *convergence);
    if (windows && !learn_guards(model, corpus, rows, count))
        return false;
    /* The paper's networks see the windows as recorded. */
    Lessons lessons;
    size_t units = hidden_units(classifier);
    bool fitted = prepare_lessons(&lessons, classifier, corpus, rows, count, units,
                                  ensemble ? corpus->copies : 0) &&
                  (ensemble ? fit_ensemble(model, &lessons, brief, seed, task, convergence)
                            : fit_bpnn(classifier, lessons.scaled, &lessons.examples,
                                       method == METHOD_IBKA_BPNN, seed, task, convergence));
    lessons_free(&lessons);
    return fitted;
}

bool classifier_fit_trial(Classifier *classifier, const Corpus *corpus, const size_t *rows,
                          size_t count, uint64_t seed, const Task *task) {
    Lessons lessons;
    if (prepare_lessons(&lessons, classifier, corpus, rows, count, hidden_units(classifier) / 2,
                        corpus->copies < TRIAL_COPIES ? corpus->copies : TRIAL_COPIES))
        classifier->members[0] =
            fit_network(&lessons, window_training(count, classifier->detail, TRIAL_EFFORT),
                        random_stream(seed, MAX_MEMBERS), task, NULL);
    classifier->member_count = classifier->members[0] != NULL;
    lessons_free(&lessons);
    return classifier->member_count;
}

/* Makes the wearing network's examples: each window once for each way of wearing, from a different
 * augmented copy each time. */
static void wear_every_way(const FormModel *model, const Corpus *corpus, Lessons *lessons) {
    const Classifier *classifier = &model->classifier;
    size_t features = classifier->features;
    for (Wearing way = 0; way < WAYS_OF_WEARING; way++) {
        float signs[MAX_CHANNELS];
        wearing_signs(model->channels, model->gyroscopes, way, signs);
        for (size_t row = way; row < lessons->examples.count; row += WAYS_OF_WEARING) {
            size_t example = row * corpus->count / lessons->examples.count;
            const float *vectors = corpus->copies
                                       ? corpus->augmented + (row + example) % corpus->copies *
                                                                 corpus->count * features
                                       : corpus->vectors;
            float *inputs = lessons->inputs + row * features;
            classifier_prepare(classifier, vectors + example * features, features, inputs);
            features_reflect(form_model_feature_set(model), signs, inputs);
            lessons->targets[row * WAYS_OF_WEARING + way] = 1;
        }
    }
}

bool form_fit_wearing(FormModel *model, const Corpus *corpus, uint64_t seed, const Task *task) {
    Classifier *classifier = &model->classifier;
    size_t count =
        WAYS_OF_WEARING * (corpus->count < WEARING_EXAMPLES ? corpus->count : WEARING_EXAMPLES);
    Lessons lessons;
    if (lessons_create(&lessons, classifier->features, UNITS, WAYS_OF_WEARING, count, 1)) {
        wear_every_way(model, corpus, &lessons);
        network_standardise(lessons.scaled, lessons.inputs, count);
        lessons.scaled->clip = WINDOW_CLIP;
        classifier->wearing =
            fit_network(&lessons, window_training(count, model->detail, WEARING_EFFORT),
                        random_stream(seed, MAX_MEMBERS + 1), task, NULL);
    }
    lessons_free(&lessons);
    return classifier->wearing;
}
