#include "solvers/exercise/selection.h"

#include "base/budget.h"
#include "solvers/exercise/smoothing.h"
#include "solvers/exercise/validation.h"

#include <stdatomic.h>
#include <sys/param.h>

#define LEAST_GAIN 0.01 /* in accuracy, for more features to be worth their cost */
#define CLEAR_LOSS 0.03 /* likewise, for posture to be left out */
#define LEANING 0.06    /* of the errors */
#define BREAK_BELOW 0.05F
#define MOST_SMOOTHING 1.6 /* window lengths */

enum {
    TRIAL_FOLDS = 3,
    SMOOTHING_STEPS = 4
};

typedef struct {
    const FormModel *model;
    const Corpus *corpus;
    HeldOutResult *outcomes; /* for their folds */
    size_t folds;
    float *probabilities; /* by detail, example and label */
    size_t *order;        /* of the runs, each named by its first example */
    size_t runs;
    uint64_t seed;
    const Task *task;
    atomic_bool failed;
} Trials;

static float *probabilities_of(const Trials *trials, FeatureDetail detail) {
    return trials->probabilities +
           detail * trials->corpus->count * trials->model->classifier.labels;
}

static bool only_cancels(void *context, double fraction) {
    (void)fraction;
    return !task_cancelled(context);
}

static bool try_detail(const Trials *trials, FeatureDetail detail, size_t fold, size_t *rows) {
    const Corpus *corpus = trials->corpus;
    const FormModel *model = trials->model;
    size_t count =
        validation_training_rows(corpus, &model->windowing, trials->outcomes, fold, rows);
    if (!count)
        return true;
    Classifier classifier = model->classifier;
    classifier.detail = detail;
    classifier.inputs = features_count((FeatureSet){model->channels, model->wearer, detail});
    Task task = {.report = only_cancels, .context = (void *)trials->task, .span = 1};
    bool fitted = classifier_fit_trial(&classifier, corpus, rows, count, trials->seed, &task);
    for (size_t i = 0; fitted && i < corpus->count; i++)
        if (trials->outcomes[i].fold == fold)
            classifier_predict(&classifier, corpus->vectors + i * corpus->features,
                               probabilities_of(trials, detail) + i * classifier.labels);
    classifier_clear(&classifier);
    return fitted;
}

static void run_trial(void *argument, size_t index) {
    Trials *trials = argument;
    size_t *rows = budget_malloc(trials->corpus->count * sizeof *rows);
    if (!rows ||
        !try_detail(trials, (FeatureDetail)(index / trials->folds), index % trials->folds, rows))
        trials->failed = true;
    budget_free(rows);
}

/* A run is a set's examples in one fold. */
static bool starts_run(const Trials *trials, size_t index) {
    const Example *example = &trials->corpus->examples[index];
    return !index || example->set != example[-1].set ||
           trials->outcomes[index].fold != trials->outcomes[index - 1].fold;
}

static void shuffle_runs(Trials *trials) {
    Random random = random_stream(trials->seed, UINT64_MAX);
    for (size_t i = 0; i < trials->corpus->count; i++) {
        if (!starts_run(trials, i))
            continue;
        size_t place = random_below(&random, trials->runs + 1);
        trials->order[trials->runs++] = trials->order[place];
        trials->order[place] = i;
    }
}

/* Accuracy on the held-out runs joined end to end, so that smoothing is penalised for its lag at
 * each change of label. */
static double accuracy(const Trials *trials, FeatureDetail detail, Ticks smoothing) {
    const Corpus *corpus = trials->corpus;
    size_t labels = trials->model->classifier.labels, right = 0;
    float rows[MAX_SMOOTHED_WINDOWS * MAX_LABELS] = {0}, average[MAX_LABELS];
    Windowing windowing = {.hop = trials->model->windowing.hop * (Ticks)corpus->stride,
                           .smoothing = smoothing,
                           .break_below = BREAK_BELOW};
    Smoother smoother = smoother_over(rows, &windowing, labels);
    int64_t window = 0;
    for (size_t run = 0; run < trials->runs; run++) {
        size_t i = trials->order[run];
        do {
            smoother_clear(&smoother, ++window, 1);
            right += smoother_add(&smoother, window, probabilities_of(trials, detail) + i * labels,
                                  average) == corpus->examples[i].label;
        } while (++i < corpus->count && !starts_run(trials, i));
    }
    return (double)right / (double)corpus->count;
}

/* Scores on few people are noisy, so posture is left out only where it clearly misleads. Spreads
 * alone are far cheaper to classify by, and are kept unless more is clearly better. */
static FeatureDetail choose_detail(const Trials *trials) {
    double shares[DETAIL_COUNT] = {0};
    for (FeatureDetail detail = 0; detail <= trials->model->detail; detail++)
        shares[detail] = accuracy(trials, detail, 0);
    FeatureDetail rich = shares[DETAIL_TEMPO] > shares[DETAIL_POSTURE] + CLEAR_LOSS
                             ? DETAIL_TEMPO
                             : trials->model->detail;
    return shares[rich] > shares[DETAIL_SPREAD] + LEAST_GAIN ? rich : DETAIL_SPREAD;
}

/* Near ties go to the longer smoothing, by a bonus that grows with the unsmoothed error rate. */
static Ticks choose_smoothing(const Trials *trials, FeatureDetail detail) {
    Windowing windowing = trials->model->windowing;
    double longest = MOST_SMOOTHING * (double)windowing.length / (double)windowing.hop;
    Ticks best = 0, hops = MIN(llrint(longest), MAX_SMOOTHED_WINDOWS - 1);
    double most = accuracy(trials, detail, 0), leaning = LEANING * (1 - most) / SMOOTHING_STEPS;
    for (Ticks step = 1; step <= SMOOTHING_STEPS; step++) {
        Ticks smoothing = hops * step / SMOOTHING_STEPS * windowing.hop;
        double share = accuracy(trials, detail, smoothing) + leaning * (double)step;
        if (share > most) {
            most = share;
            best = smoothing;
        }
    }
    return best;
}

bool selection_run(FormModel *model, const Corpus *corpus, bool chooses_smoothing, uint64_t seed,
                   const Task *task, double *right) {
    size_t details = model->detail + 1, values = corpus->count * model->classifier.labels;
    Trials trials = {.model = model,
                     .corpus = corpus,
                     .outcomes = budget_calloc(corpus->count, sizeof(HeldOutResult)),
                     .probabilities = budget_calloc(details * values, sizeof(float)),
                     .order = budget_calloc(corpus->count, sizeof(size_t)),
                     .seed = seed,
                     .task = task};
    bool done = trials.outcomes && trials.probabilities && trials.order;
    if (done) {
        trials.folds = validation_assign(corpus, validation_hold_out(corpus, model->wearer),
                                         TRIAL_FOLDS, trials.outcomes);
        done = task_for_each(task, details * trials.folds, run_trial, &trials) && !trials.failed;
    }
    if (done) {
        shuffle_runs(&trials);
        FeatureDetail detail = choose_detail(&trials);
        *right = accuracy(&trials, detail, 0);
        if (chooses_smoothing) {
            model->windowing.break_below = BREAK_BELOW;
            model->windowing.smoothing = choose_smoothing(&trials, detail);
        }
        model->classifier.detail = detail;
        model->classifier.inputs =
            features_count((FeatureSet){model->channels, model->wearer, detail});
        model->detail = form_model_is_band(model) ? model->detail : detail;
    }
    budget_free(trials.order);
    budget_free(trials.outcomes);
    budget_free(trials.probabilities);
    return done;
}
