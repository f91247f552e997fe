#include "solvers/exercise/validation.h"

#include "base/budget.h"

#include <stdatomic.h>
#include <string.h>

enum {
    PROGRESS_STEPS = 1000 /* of one fit */
};

typedef struct {
    const FormModel *blank;
    FormModel *model;
    const Corpus *corpus;
    FormMethod method;
    uint64_t seed;
    size_t folds;
    const Task *task;
    Convergence *convergence;
    HeldOutResult *outcomes;
    atomic_size_t progress;
    atomic_bool failed;
} Study;

static size_t assign_subjects(const Corpus *corpus, HeldOutResult *outcomes) {
    size_t rank = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        rank += i && corpus->examples[i].subject != corpus->examples[i - 1].subject;
        outcomes[i].fold = (uint8_t)(rank % MAX_FOLDS);
    }
    return rank < MAX_FOLDS ? rank + 1 : MAX_FOLDS;
}

size_t validation_assign(const Corpus *corpus, HoldOut hold_out, HeldOutResult *outcomes) {
    if (hold_out != HOLD_OUT_BLOCKS)
        return hold_out == HOLD_OUT_SUBJECTS ? assign_subjects(corpus, outcomes) : 0;
    const Example *examples = corpus->examples;
    for (size_t first = 0, end = 0; first < corpus->count; first = end) {
        while (end < corpus->count && examples[end].subject == examples[first].subject &&
               examples[end].label == examples[first].label)
            end++;
        for (size_t i = first; i < end; i++)
            outcomes[i].fold = (uint8_t)((i - first) * TIME_BLOCKS / (end - first));
    }
    return TIME_BLOCKS;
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
    size_t labels = model->classifier.labels;
    float recent[MAX_SMOOTHED_WINDOWS][MAX_LABELS], evidence[MAX_CHANNELS] = {0};
    for (size_t i = 0; i < corpus->count; i++) {
        HeldOutResult *outcome = &study->outcomes[i];
        if (outcome->fold != fold)
            continue;
        classifier_predict(&model->classifier, corpus->vectors + i * corpus->features,
                           recent[i % MAX_SMOOTHED_WINDOWS]);
        float sums[MAX_LABELS] = {0};
        const Example *example = &corpus->examples[i];
        for (size_t back = 0; back <= i; back++) {
            const Example *earlier = example - back;
            if ((outcome - back)->fold != fold || earlier->set != example->set ||
                example->start - earlier->start > model->windowing.smoothing)
                break;
            for (size_t label = 0; label < labels; label++)
                sums[label] += recent[(i - back) % MAX_SMOOTHED_WINDOWS][label];
        }
        outcome->label = (uint8_t)likeliest_label(sums, labels);
        if (i && (outcome[-1].fold != fold || example[-1].set != example->set ||
                  example->start - example[-1].start > model->windowing.hop))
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
    bool fitted = form_fit(&model, study->corpus, rows, count, study->method, study->seed, task,
                           &convergence);
    if (fitted)
        score_fold(study, &model, fold);
    classifier_clear(&model.classifier);
    return fitted;
}

static bool fit_whole(Study *study, size_t *rows, const Task *task) {
    for (size_t i = 0; i < study->corpus->count; i++)
        rows[i] = i;
    return form_fit(study->model, study->corpus, rows, study->corpus->count, study->method,
                    study->seed, task, study->convergence);
}

static void run_fit(void *argument, size_t index) {
    Study *study = argument;
    Task task = {.report = report_fit, .context = &(FitProgress){study, 0}, .span = 1};
    size_t *rows = budget_malloc(study->corpus->count * sizeof *rows);
    if (!rows || !(index ? fit_fold(study, index - 1, rows, &task) : fit_whole(study, rows, &task)))
        study->failed = true;
    budget_free(rows);
}

bool form_train(FormModel *model, const Corpus *corpus, FormMethod method, HoldOut hold_out,
                uint64_t seed, const Task *task, Convergence *convergence,
                HeldOutResult *outcomes) {
    FormModel blank = *model;
    size_t folds = validation_assign(corpus, hold_out, outcomes);
    Study study = {&blank, model,       corpus,   method, seed, folds,
                   task,   convergence, outcomes, 0,      false};
    return task_for_each(task, folds + 1, run_fit, &study) && !study.failed;
}
