#include "solvers/weld/train.h"

#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <stdatomic.h>
#include <sys/param.h>

static const double interval_coverage = 0.9;

typedef struct {
    const WeldTraining *training;
    WeldModel *model;
    WeldOutcome *outcomes;
    const Task *task;
    atomic_bool failed;
} Job;

static bool fit_whole(Job *job, size_t output) {
    const WeldTraining *training = job->training;
    const Sample *sample = &training->samples[output];
    WeldOutcome *outcome = &job->outcomes[output];
    Recipe recipe;
    if (!recipe_choose(sample, &training->plans[output], &recipe, job->task) ||
        !regressor_fit(sample, &recipe, &job->model->outputs[output].regressor, job->task))
        return false;
    outcome->penalty = recipe.penalty;
    outcome->epsilon = recipe.epsilon;
    for (TrendType type = 0; type < TREND_TYPE_COUNT; type++)
        if (outcome->baselines[type] &&
            !regressor_cross_predict(sample, &training->folds, &(Recipe){.trend = type},
                                     outcome->baselines[type], job->task))
            return false;
    return true;
}

/* The choice of settings is repeated inside the fold, or the errors would flatter it. */
static bool validate_fold(Job *job, size_t output, size_t fold) {
    const WeldTraining *training = job->training;
    const Sample *sample = &training->samples[output];
    Sample rest;
    Recipe recipe;
    bool done = sample_without_fold(sample, &training->folds, fold, &rest) &&
                recipe_choose(&rest, &training->plans[output], &recipe, job->task) &&
                regressor_predict_fold(sample, &training->folds, fold, &rest, &recipe,
                                       job->outcomes[output].held_out, job->task);
    sample_free(&rest);
    return done;
}

static void run_item(void *argument, size_t item) {
    Job *job = argument;
    size_t output = item % job->training->output_count, stage = item / job->training->output_count;
    if (!job->failed && !(stage ? validate_fold(job, output, stage - 1) : fit_whole(job, output)))
        job->failed = true;
}

/* The conformal rank: a new bead's error is below it with at least the wanted chance. */
static void set_interval(const Sample *sample, const double *held_out, WeldOutput *output) {
    TrendType type = output->regressor.trend.type;
    double errors[WELD_MAX_ROWS];
    output->low = output->high = sample->measured[0];
    for (size_t row = 0; row < sample->rows; row++) {
        double measured = sample->measured[row];
        /* A fold that chose a line can predict what has no logarithm. */
        double predicted =
            type == TREND_POWER_LAW ? fmax(held_out[row], measured / 10) : held_out[row];
        errors[row] = fabs(trend_level_of(type, predicted) - trend_level_of(type, measured));
        output->low = fmin(output->low, measured);
        output->high = fmax(output->high, measured);
    }
    statistics_sort(errors, sample->rows);
    size_t rank = (size_t)ceil(interval_coverage * (double)(sample->rows + 1) - 1e-9);
    output->half_width = errors[MIN(rank, sample->rows) - 1];
}

bool weld_train(const WeldTraining *training, WeldModel *model, WeldOutcome *outcomes,
                const Task *task) {
    *model = (WeldModel){.output_count = training->output_count};
    region_fit(&training->samples[0], &model->region);
    Job job = {.training = training, .model = model, .outcomes = outcomes, .task = task};
    size_t items = training->output_count * (1 + training->folds.count);
    if (!task_for_each(task, items, run_item, &job) || job.failed)
        return false;
    for (size_t i = 0; i < training->output_count; i++)
        set_interval(&training->samples[i], outcomes[i].held_out, &model->outputs[i]);
    return true;
}

WeldErrors weld_errors(const Sample *samples, double *const *predicted, size_t count) {
    double squares = 0, sizes = 0, shares = 0, total = (double)(count * samples->rows);
    for (size_t i = 0; i < count; i++) {
        for (size_t row = 0; row < samples->rows; row++) {
            double measured = samples[i].measured[row], error = predicted[i][row] - measured;
            squares += square(error);
            sizes += fabs(measured);
            shares += fabs(error / measured);
        }
    }
    double rmse = sqrt(squares / total);
    return (WeldErrors){rmse, rmse / (sizes / total), 100 * shares / total};
}
