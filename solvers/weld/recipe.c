#include "solvers/weld/recipe.h"

#include "base/common.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <string.h>

enum {
    TUNING_FOLDS = 5,
    TUNING_ROWS = 400,  /* a larger table is tuned on a random part */
    FULL_DESCENT = 100, /* steps */
    PATIENCE = 2        /* steps up the ladder without a gain, before it stops */
};

typedef struct {
    double penalty, epsilon;
} Rung;

/* Pairs of C and epsilon, from the most regularised to the most flexible. */
static const Rung ladder[] = {{0.1, 0.1}, {1, 0.05}, {10, 0.02}, {30, 0.01}};

/* For four inputs; distances, and so these, grow with the root of the number that vary. */
static const double sigmas[] = {8, 4, 2, 1, 0.5};

typedef struct {
    Sample sample;
    Folds folds;
    const Task *task;
    bool failed, has_choice;
    Recipe *chosen;
    double chosen_errors[TUNING_ROWS]; /* squared, held out */
} Tuning;

static void add_kernel(Bank *bank, KernelType type, double parameter) {
    bank->kernels[bank->count++] = (Kernel){.type = type, .parameter = parameter};
}

static void add_polynomials(Bank *bank) {
    for (int degree = 1; degree <= 3; degree++)
        add_kernel(bank, KERNEL_POLYNOMIAL, degree);
}

static void add_gaussians(Bank *bank, int first_hundredth, int last_hundredth) {
    for (int hundredth = first_hundredth; hundredth <= last_hundredth; hundredth++)
        add_kernel(bank, KERNEL_GAUSSIAN, hundredth / 100.0);
}

static void weigh_evenly(Bank *bank) {
    for (size_t m = 0; m < bank->count; m++)
        bank->kernels[m].weight = 1 / (double)bank->count;
}

/* Mollayi and Eidi (2018). They print 0.1 for the height's epsilon, but 0.01 gives their results.
 */
static void follow_paper(WeldMethod method, bool width, Recipe *recipe) {
    if (method == WELD_SVR) {
        *recipe = (Recipe){.penalty = width ? 10 : 25000, .epsilon = 1e-7};
        add_kernel(&recipe->bank, KERNEL_GAUSSIAN, width ? 1 : 0.2);
    } else if (width) {
        *recipe = (Recipe){.penalty = 7100, .epsilon = 0.009, .normalisation = NORMALISE_TRACE};
        add_gaussians(&recipe->bank, 800, 1200);
    } else {
        *recipe = (Recipe){.penalty = 100, .epsilon = 0.01, .normalisation = NORMALISE_TRACE};
        add_polynomials(&recipe->bank);
        add_gaussians(&recipe->bank, 20, 100);
    }
    recipe->max_steps = FULL_DESCENT;
    weigh_evenly(&recipe->bank);
}

/* Repeats of one setting share the model's bias there, so they count as one piece of evidence. */
static bool is_clear_gain(const Tuning *tuning, const double *errors, double margin) {
    /* A few large errors swell the standard error as much as the gain, so halving them suffices. */
    if (4 * statistics_mean(errors, tuning->sample.rows) <
        statistics_mean(tuning->chosen_errors, tuning->sample.rows))
        return true;
    const Folds *folds = &tuning->folds;
    const size_t count = folds->distinct_settings;
    double gains[TUNING_ROWS] = {0};
    for (size_t row = 0; row < tuning->sample.rows; row++)
        gains[folds->setting_of_row[row]] += tuning->chosen_errors[row] - errors[row];
    return statistics_mean(gains, count) >
           margin * statistics_deviation(gains, count) / sqrt((double)count);
}

/* Makes the recipe the choice if its held-out error is lower by `margin` standard errors. With a
 * few dozen beads a smaller gain is mostly luck, and the earlier, simpler choice stays. Returns its
 * mean squared error. */
static double offer(Tuning *tuning, Recipe *recipe, double margin) {
    const Sample *sample = &tuning->sample;
    double errors[TUNING_ROWS] = {0};
    tuning->failed = tuning->failed ||
                     !regressor_cross_predict(sample, &tuning->folds, recipe, errors, tuning->task);
    for (size_t row = 0; row < sample->rows; row++)
        errors[row] = square(errors[row] - sample->measured[row]);
    if (!tuning->has_choice || is_clear_gain(tuning, errors, margin)) {
        tuning->has_choice = true;
        *tuning->chosen = *recipe;
        memcpy(tuning->chosen_errors, errors, sizeof errors);
    }
    return statistics_mean(errors, sample->rows);
}

static void climb(Tuning *tuning, Recipe *recipe, double margin) {
    double least = INFINITY;
    for (size_t i = 0, setbacks = 0; i < COUNT_OF(ladder) && setbacks < PATIENCE; i++) {
        weigh_evenly(&recipe->bank);
        recipe->penalty = ladder[i].penalty;
        recipe->epsilon = ladder[i].epsilon;
        /* The most regularised setting must be beaten by twice the margin, since every other
         * setting is compared with it. */
        bool stiffest = i && tuning->chosen->penalty == ladder->penalty;
        double error = offer(tuning, recipe, stiffest ? 2 * margin : margin);
        setbacks = error < least ? 0 : setbacks + 1;
        least = fmin(least, error);
    }
}

/* Each fit carries on from the weights of the last, so on a large table, where a solve takes a
 * second, the descent is spread over the tuning folds and ends with them. */
static size_t steps_for(size_t rows) {
    return rows <= 100 ? FULL_DESCENT : rows <= TUNING_ROWS ? 2 : 0;
}

static void tune(Tuning *tuning, const Plan *plan) {
    const WeldMethod method = plan->method;
    Ranges ranges = sample_ranges(&tuning->sample);
    const double stretch = sqrt(fmax((double)ranges_varied_count(&ranges), 1) / 4);
    Recipe recipe = {.trend = TREND_MEAN, .max_steps = steps_for(tuning->sample.rows)};
    if (method == WELD_SVR) {
        for (size_t i = 0; i < COUNT_OF(sigmas); i++) {
            recipe.bank.count = 0;
            add_kernel(&recipe.bank, KERNEL_GAUSSIAN, stretch * sigmas[i]);
            climb(tuning, &recipe, 0);
        }
        return;
    }
    add_polynomials(&recipe.bank);
    for (size_t i = 0; i < COUNT_OF(sigmas); i++)
        add_kernel(&recipe.bank, KERNEL_GAUSSIAN, stretch * sigmas[i]);
    climb(tuning, &recipe, 1);
}

bool recipe_choose(const Sample *sample, const Plan *plan, Recipe *recipe, const Task *task) {
    if (plan->preset != PRESET_NONE) {
        follow_paper(plan->method, plan->preset == PRESET_PAPER_WIDTH, recipe);
        return true;
    }
    Tuning tuning = {.task = task, .chosen = recipe};
    tuning.failed = !sample_draw(sample, TUNING_ROWS, plan->seed, &tuning.sample);
    if (!tuning.failed) {
        folds_assign(&tuning.sample, TUNING_FOLDS, plan->seed, &tuning.folds);
        tune(&tuning, plan);
        recipe->max_steps = steps_for(sample->rows);
    }
    sample_free(&tuning.sample);
    return !tuning.failed;
}
