#include "solvers/exercise/validation.h"

#include "base/budget.h"
#include "solvers/exercise/rhythm.h"
#include "solvers/exercise/selection.h"
#include "solvers/exercise/smoothing.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#define SELECTION_SHARE 0.2 /* of the progress */
/* Above this trial accuracy an ensemble gains little, so each fold is scored with one network. */
#define PLAIN_TO_TELL 0.95

enum {
    PROGRESS_STEPS = 1000 /* of one fit */
};

typedef struct {
    const FormModel *blank;
    FormModel *model;
    const Corpus *corpus;
    const FormRecipe *recipe;
    size_t folds;
    bool brief_folds;
    const Task *task;
    Convergence *convergence;
    HeldOutResult *outcomes;
    atomic_size_t progress;
    atomic_bool failed;
} Study;

HoldOut validation_hold_out(const Corpus *corpus, Wearer wearer) {
    bool several = corpus->examples[0].subject != corpus->examples[corpus->count - 1].subject;
    return several && wearer != WEARER_KNOWN ? HOLD_OUT_SUBJECTS : HOLD_OUT_BLOCKS;
}

static bool starts_subject(const Corpus *corpus, size_t example) {
    return !example || corpus->examples[example].subject != corpus->examples[example - 1].subject;
}

static size_t assign_subjects(const Corpus *corpus, size_t most, HeldOutResult *outcomes) {
    size_t subjects = 1;
    for (size_t i = 1; i < corpus->count; i++)
        subjects += starts_subject(corpus, i);
    size_t folds = subjects <= most ? subjects : MIN(most, SHARED_FOLDS);
    for (size_t i = 0, rank = 0; i < corpus->count; i++) {
        rank += starts_subject(corpus, i);
        outcomes[i].fold = (uint8_t)((rank - 1) % folds);
    }
    return folds;
}

size_t validation_assign(const Corpus *corpus, HoldOut hold_out, size_t most,
                         HeldOutResult *outcomes) {
    if (hold_out != HOLD_OUT_BLOCKS)
        return hold_out == HOLD_OUT_SUBJECTS ? assign_subjects(corpus, most, outcomes) : 0;
    size_t blocks = MIN(most, TIME_BLOCKS);
    const Example *examples = corpus->examples;
    for (size_t first = 0, end = 0; first < corpus->count; first = end) {
        while (end < corpus->count && examples[end].subject == examples[first].subject &&
               examples[end].label == examples[first].label)
            end++;
        for (size_t i = first; i < end; i++)
            outcomes[i].fold = (uint8_t)((i - first) * blocks / (end - first));
    }
    return blocks;
}

size_t validation_training_rows(const Corpus *corpus, const Windowing *windowing,
                                const HeldOutResult *outcomes, size_t fold, size_t *rows) {
    const Example *examples = corpus->examples;
    size_t count = 0, held = SIZE_MAX; /* the last example met inside the fold */
    for (size_t i = 0; i < corpus->count; i++) {
        if (outcomes[i].fold == fold) {
            held = i;
            while (count && examples_overlap(windowing, &examples[rows[count - 1]], &examples[i]))
                count--;
        } else if (held == SIZE_MAX ||
                   !examples_overlap(windowing, &examples[held], &examples[i])) {
            rows[count++] = i;
        }
    }
    return count;
}

static bool is_refused(const FormModel *model, const Corpus *corpus, size_t example,
                       float *evidence) {
    const float *vector = corpus->vectors + example * corpus->features;
    if (!form_model_has_windows(model))
        return classifier_judge(&model->classifier, vector).status != WINDOW_OK;
    const Level *levels = corpus->levels + example * sensor_count(model->channels);
    return form_model_judge(model, levels, vector, evidence).status != WINDOW_OK;
}

/* Labels the fold's examples, smoothing over the earlier windows of the fold as a stream would. */
static void score_fold(const Study *study, const FormModel *model, size_t fold) {
    const Corpus *corpus = study->corpus;
    Ticks hop = form_model_has_windows(model) ? model->windowing.hop : 1;
    float rows[MAX_SMOOTHED_WINDOWS * MAX_LABELS], evidence[MAX_CHANNELS] = {0};
    Smoother smoother = form_model_has_windows(model)
                            ? smoother_over(rows, &model->windowing, model->classifier.labels)
                            : (Smoother){rows, 1, model->classifier.labels, 0};
    for (size_t i = 0; i < corpus->count; i++) {
        HeldOutResult *outcome = &study->outcomes[i];
        const Example *example = &corpus->examples[i];
        if (outcome->fold != fold)
            continue;
        bool follows = i && outcome[-1].fold == fold && example[-1].set == example->set;
        int64_t before = follows ? example[-1].start / hop : 0, window = example->start / hop;
        float own[MAX_LABELS], average[MAX_LABELS];
        classifier_predict(&model->classifier, corpus->vectors + i * corpus->features, own);
        smoother_clear(&smoother, before + 1, follows ? window - before : MAX_SMOOTHED_WINDOWS);
        outcome->label = (uint8_t)smoother_add(&smoother, window, own, average);
        if (!follows || window - before > (int64_t)corpus->stride)
            memset(evidence, 0, sizeof evidence);
        outcome->refused = is_refused(model, corpus, i, evidence);
        outcome->scored = true;
    }
}

/* Fits that run side by side add their progress together. */
typedef struct {
    Study *study;
    size_t steps;
} FitProgress;

static bool report_fit(void *context, double fraction) {
    FitProgress *fit = context;
    Study *study = fit->study;
    size_t steps = (size_t)(fraction * PROGRESS_STEPS);
    if (steps <= fit->steps)
        return !task_cancelled(study->task);
    size_t gain = steps - fit->steps, total = atomic_fetch_add(&study->progress, gain) + gain;
    fit->steps = steps;
    return task_report(study->task, (double)total / (double)((study->folds + 1) * PROGRESS_STEPS));
}

static bool fit_fold(Study *study, size_t fold, size_t *rows, const Task *task) {
    FormModel model = *study->blank;
    Convergence convergence;
    size_t count =
        validation_training_rows(study->corpus, &model.windowing, study->outcomes, fold, rows);
    if (!count)
        return true;
    bool fitted = form_fit(&model, study->corpus, rows, count, study->recipe->method,
                           study->brief_folds, study->recipe->seed, task, &convergence);
    if (fitted)
        score_fold(study, &model, fold);
    classifier_clear(&model.classifier);
    return fitted;
}

bool form_knows_rest(const FormModel *model, const FormRecipe *recipe) {
    return model->gate.below > 0 || memchr(recipe->uncounted, true, model->classifier.labels);
}

static bool fit_whole(Study *study, size_t *rows, const Task *task) {
    FormModel *model = study->model;
    const Corpus *corpus = study->corpus;
    const FormRecipe *recipe = study->recipe;
    for (size_t i = 0; i < corpus->count; i++)
        rows[i] = i;
    Task labelling = task_part(task, 0, 0.7), wearing = task_part(task, 0.7, 1);
    if (!form_fit(model, corpus, rows, corpus->count, recipe->method, false, recipe->seed,
                  &labelling, study->convergence))
        return false;
    if (recipe->method == METHOD_ENSEMBLE && form_model_is_band(model) &&
        !form_fit_wearing(model, corpus, recipe->seed, &wearing))
        return false;
    for (size_t i = 0; model->has_rhythms && i < model->classifier.labels; i++)
        if (!recipe->uncounted[i] &&
            (task_cancelled(task) ||
             !rhythm_learn(&model->rhythms[i], model, corpus, i, form_knows_rest(model, recipe))))
            return false;
    return true;
}

static void run_fit(void *argument, size_t index) {
    Study *study = argument;
    Task task = {.report = report_fit, .context = &(FitProgress){study, 0}, .span = 1};
    size_t *rows = budget_malloc(study->corpus->count * sizeof *rows);
    if (!rows || !(index ? fit_fold(study, index - 1, rows, &task) : fit_whole(study, rows, &task)))
        study->failed = true;
    budget_free(rows);
}

bool form_train(FormModel *model, const Corpus *corpus, const FormRecipe *recipe, const Task *task,
                Convergence *convergence, HeldOutResult *outcomes) {
    Classifier *classifier = &model->classifier;
    bool windows = model->has_rhythms = form_model_has_windows(model);
    Task choosing = task_part(task, 0, SELECTION_SHARE),
         fitting = task_part(task, SELECTION_SHARE, 1);
    model->rate = corpus->rate;
    classifier->spreads = windows ? 2 * model->channels.count : 0;
    classifier->inputs = classifier->features = corpus->features;
    double right = 0;
    if (windows && recipe->method == METHOD_ENSEMBLE &&
        !selection_run(model, corpus, recipe->chooses_smoothing, recipe->seed, &choosing, &right))
        return false;
    classifier->features = form_model_features(model);
    FormModel blank = *model;
    Study study = {.blank = &blank,
                   .model = model,
                   .corpus = corpus,
                   .recipe = recipe,
                   .folds = validation_assign(corpus, recipe->hold_out, MAX_FOLDS, outcomes),
                   .brief_folds = right >= PLAIN_TO_TELL,
                   .task = &fitting,
                   .convergence = convergence,
                   .outcomes = outcomes};
    return task_for_each(&fitting, study.folds + 1, run_fit, &study) && !study.failed;
}
