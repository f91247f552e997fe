#include "solvers/weld/train.h"

#include "solvers/scalar.h"
#include "solvers/statistics.h"
#include "solvers/weld/automatic.h"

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

/* Fits some of an output's rows. The trend's form must suit the others too, which it will predict.
 */
static bool fit(const Job *job, size_t output, const Sample *rows, Recipe *recipe,
                Regressor *regressor) {
    const Plan *plan = &job->training->plans[output];
    const Sample *whole = &job->training->samples[output];
    if (plan->method != WELD_AUTO)
        return recipe_choose(rows, plan, recipe, job->task) &&
               regressor_fit(rows, recipe, regressor, job->task);
    TrendType type = trend_applies(TREND_POWER_LAW, whole)    ? TREND_POWER_LAW
                     : trend_applies(TREND_LOG_LINEAR, whole) ? TREND_LOG_LINEAR
                                                              : TREND_LINEAR;
    Trend flat = trend_flat(type, &job->model->region.ranges);
    return automatic_fit(rows, &flat, recipe, regressor, job->task);
}

static bool fit_whole(Job *job, size_t output) {
    const WeldTraining *training = job->training;
    const Sample *sample = &training->samples[output];
    WeldOutcome *outcome = &job->outcomes[output];
    Recipe recipe;
    if (!fit(job, output, sample, &recipe, &job->model->outputs[output].regressor))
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

/* Nested cross-validation: hyperparameters are chosen again inside each fold. */
static bool validate_fold(Job *job, size_t output, size_t fold) {
    const WeldTraining *training = job->training;
    const Sample *sample = &training->samples[output];
    Sample rest;
    Recipe recipe;
    Regressor regressor = {0};
    bool done = sample_without_fold(sample, &training->folds, fold, &rest) &&
                fit(job, output, &rest, &recipe, &regressor);
    if (done)
        regressor_predict_fold(&regressor, sample, &training->folds, fold,
                               job->outcomes[output].held_out);
    regressor_free(&regressor);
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
static void set_interval(const Sample *sample, double *held_out, WeldOutput *output) {
    TrendType type = output->regressor.trend.type;
    double errors[WELD_MAX_ROWS];
    sample_span(sample, &output->low, &output->high);
    output->is_size = output->low >= 0;
    for (size_t row = 0; row < sample->rows; row++) {
        held_out[row] = weld_output_floor(output, held_out[row]);
        /* A fold that chose a linear trend can predict zero or less, which has no logarithm. */
        double measured = sample->measured[row];
        double predicted =
            trend_takes_logarithms(type) ? fmax(held_out[row], measured / 10) : held_out[row];
        errors[row] = fabs(trend_level_of(type, predicted) - trend_level_of(type, measured));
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
