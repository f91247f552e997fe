#include "solvers/nmpc/study.h"

#include "base/budget.h"
#include "solvers/statistics.h"

#include <math.h>

/* Metres. Mean errors this close differ by the solver's tolerance, not by the controller. */
#define SAME_ERROR 1e-5

typedef struct {
    const Study *study;
    Task cancel_only;
    SimulationSummary *runs; /* by experiment, controller and seed; no steps until it has run */
} Batch;

static void run_one(void *argument, size_t index) {
    const Batch *batch = argument;
    const Study *study = batch->study;
    size_t row = index / study->seed_count;
    const ControllerChoice *choice = &study->controllers[row % study->controller_count];
    void *memory = budget_malloc(controller_size(choice));
    if (!memory)
        return;
    Simulation simulation = study->experiments[row / study->controller_count];
    simulation.drive.config = choice->config;
    simulation.drive.controller = controller_init(memory, choice, &batch->cancel_only);
    /* As in a lone simulation, only the adaptive controller is told the delay. */
    if (!simulation.drive.controller.adapts)
        simulation.drive.delay = 0;
    simulation.seed = study->seeds[index % study->seed_count];
    SimulationSummary summary;
    if (simulation_run(&simulation, &batch->cancel_only, &summary))
        batch->runs[index] = summary;
    budget_free(memory);
}

static double compare(const SimulationSummary *runs, const SimulationSummary *baseline,
                      size_t seeds) {
    double differences[STUDY_MAX_SEEDS];
    bool varies = false;
    for (size_t s = 0; s < seeds; s++) {
        differences[s] = runs[s].mean_error - baseline[s].mean_error;
        varies |= runs[s].mean_error != runs->mean_error ||
                  baseline[s].mean_error != baseline->mean_error;
    }
    return varies ? wilcoxon_p_value(differences, seeds, SAME_ERROR) : NAN;
}

static StudyRow summarise(const SimulationSummary *runs, size_t seeds) {
    StudyRow row = {.p_value = NAN};
    /* Sums are relative to the first run, so that equal runs give exactly its value and no
     * deviation. */
    double offsets[STUDY_MAX_SEEDS];
    for (size_t s = 0; s < seeds; s++) {
        offsets[s] = runs[s].mean_error - runs->mean_error;
        row.max_error = fmax(row.max_error, runs[s].max_error);
        row.mean_iterations += runs[s].mean_iterations;
        row.fallback_rate += runs[s].fallback_rate;
    }
    row.mean_error = runs->mean_error + statistics_mean(offsets, seeds);
    row.deviation = statistics_deviation(offsets, seeds);
    row.mean_iterations /= (double)seeds;
    row.fallback_rate /= (double)seeds;
    return row;
}

/* One controller's mean error over the experiments, for each seed. */
static void pool(const Batch *batch, size_t controller, SimulationSummary *by_seed) {
    const Study *study = batch->study;
    for (size_t s = 0; s < study->seed_count; s++) {
        double sum = 0;
        for (size_t e = 0; e < study->experiment_count; e++)
            sum += batch->runs[(e * study->controller_count + controller) * study->seed_count + s]
                       .mean_error;
        by_seed[s] = (SimulationSummary){.mean_error = sum / (double)study->experiment_count};
    }
}

static void rank(const Batch *batch, const StudyRow *rows, StudyPlace *ranking) {
    const Study *study = batch->study;
    for (size_t c = 0; c < study->controller_count; c++) {
        double sum = 0;
        for (size_t e = 0; e < study->experiment_count; e++)
            sum += rows[e * study->controller_count + c].mean_error;
        StudyPlace place = {c, sum / (double)study->experiment_count, NAN};
        size_t at = c;
        for (; at && ranking[at - 1].mean_error > place.mean_error; at--)
            ranking[at] = ranking[at - 1];
        ranking[at] = place;
    }
    SimulationSummary winner[STUDY_MAX_SEEDS], other[STUDY_MAX_SEEDS];
    pool(batch, ranking->controller, winner);
    for (size_t at = 1; at < study->controller_count; at++) {
        pool(batch, ranking[at].controller, other);
        ranking[at].p_value = compare(other, winner, study->seed_count);
    }
}

bool study_run(const Study *study, const Task *task, StudyRow *rows, StudyPlace *ranking) {
    size_t controllers = study->controller_count, seeds = study->seed_count;
    size_t row_count = study->experiment_count * controllers, rk4 = 0;
    while (rk4 < controllers && study->controllers[rk4].kind != CONTROLLER_RK4)
        rk4++;

    if (!row_count || !seeds)
        return true;
    Batch batch = {study, task_part(task, 0, 0),
                   budget_calloc(row_count * seeds, sizeof *batch.runs)};
    bool ok = batch.runs && task_for_each(task, row_count * seeds, run_one, &batch);
    for (size_t i = 0; ok && i < row_count * seeds; i++)
        ok = batch.runs[i].steps > 0;
    for (size_t row = 0; ok && row < row_count; row++) {
        const SimulationSummary *runs = batch.runs + row * seeds;
        size_t column = row % controllers;
        rows[row] = summarise(runs, seeds);
        if (rk4 < controllers && column != rk4)
            rows[row].p_value = compare(runs, batch.runs + (row - column + rk4) * seeds, seeds);
    }
    if (ok)
        rank(&batch, rows, ranking);
    budget_free(batch.runs);
    return ok;
}
