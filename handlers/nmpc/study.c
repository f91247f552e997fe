/* POST /v1/nmpc/study: controllers compared over experiments and seeds. */
#include "solvers/nmpc/study.h"
#include "handlers/navigation/surroundings.h"
#include "handlers/nmpc/controllers.h"
#include "handlers/nmpc/experiment.h"
#include "handlers/operations.h"

#define MAX_TOTAL_STEPS 1e8

enum {
    PAPER_SEEDS = 10
};

static size_t read_controllers(const Field *request, ControllerChoice *choices) {
    Field list = field_at(request, "controllers");
    size_t count = field_given(list) ? field_array(list, 1, CONTROLLER_COUNT)
                                     : CONTROLLER_COUNT - CONTROLLER_RK4;
    for (size_t i = 0; i < count; i++) {
        Field item = field_item(&list, i);
        ControllerKind kind =
            (ControllerKind)(field_given(list)
                                 ? field_choice(item, controller_names, CONTROLLER_COUNT)
                                 : CONTROLLER_RK4 + (int)i);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (choices[earlier].kind == kind)
                field_fail(item, "repeats %s", controller_names[kind]);
        choices[i] = read_controller_choice(request, kind);
    }
    return count;
}

/* A list, or how many to take in a row. A repeated seed would count one run twice in the test. */
static size_t read_seeds(const Field *request, uint64_t *seeds) {
    Field field = field_at(request, "seeds");
    if (!json_is_array(field.json)) {
        size_t count = (size_t)field_integer_or(field, PAPER_SEEDS, 1, STUDY_MAX_SEEDS);
        uint64_t first = call_seed(request->call);
        for (size_t i = 0; i < count; i++)
            seeds[i] = first + i;
        return count;
    }
    size_t count = field_array(field, 1, STUDY_MAX_SEEDS);
    for (size_t i = 0; i < count; i++) {
        Field item = field_item(&field, i);
        seeds[i] = (uint64_t)field_integer(item, 0, INT64_C(1) << 53);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (seeds[earlier] == seeds[i])
                field_fail(item, "repeats an earlier seed");
    }
    return count;
}

static double estimate_cost_us(Call *call, const Study *study) {
    double steps = 0, step_cost_us = 0;
    for (size_t i = 0; i < study->experiment_count; i++)
        steps += (double)(study->experiments[i].steps * study->seed_count);
    for (size_t i = 0; i < study->controller_count; i++)
        step_cost_us += controller_step_cost_us(&study->controllers[i]);
    double total = steps * (double)study->controller_count;
    if (total > MAX_TOTAL_STEPS)
        call_fail(call, STATUS_TOO_LARGE,
                  "experiments, controllers and seeds come to %.0f steps; the most is %.0f", total,
                  MAX_TOTAL_STEPS);
    return steps * step_cost_us;
}

static void write_row(Buffer *out, const char *experiment, ControllerKind kind,
                      const StudyRow *row) {
    write_object(out, NULL);
    write_text(out, "experiment", experiment);
    write_text(out, "controller", controller_names[kind]);
    write_number(out, "mean_error", row->mean_error);
    write_number(out, "sd", row->deviation);
    write_number(out, "p_value", row->p_value);
    write_number(out, "mean_iterations", row->mean_iterations);
    write_number(out, "fallback_rate", row->fallback_rate);
    write_number(out, "max_error", row->max_error);
    write_object_end(out);
}

static void write_study(Buffer *out, const Study *study, const char *const *names,
                        const StudyRow *rows) {
    size_t controllers = study->controller_count, count = study->experiment_count * controllers;
    double sums[CONTROLLER_COUNT] = {0};
    write_array(out, "rows");
    for (size_t i = 0; i < count; i++) {
        write_row(out, names[i / controllers], study->controllers[i % controllers].kind, &rows[i]);
        sums[i % controllers] += rows[i].mean_error;
    }
    write_array_end(out);
    write_object(out, "mean_errors");
    for (size_t i = 0; i < controllers; i++)
        write_number(out, controller_names[study->controllers[i].kind],
                     sums[i] / (double)study->experiment_count);
    write_object_end(out);
    write_integer(out, "simulations", (int64_t)(count * study->seed_count));
}

static void write_ranking(Buffer *out, const Study *study, const StudyPlace *ranking) {
    write_array(out, "ranking");
    for (const StudyPlace *place = ranking; place < ranking + study->controller_count; place++) {
        write_object(out, NULL);
        write_text(out, "controller", controller_names[study->controllers[place->controller].kind]);
        write_number(out, "mean_error", place->mean_error);
        write_number(out, "p_value", place->p_value);
        write_object_end(out);
    }
    write_array_end(out);
}

typedef struct {
    Study study; /* points to the rest */
    ControllerChoice controllers[CONTROLLER_COUNT];
    uint64_t seeds[STUDY_MAX_SEEDS];
    Experiments experiments;
} StudyJob;

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "experiments controllers seeds config solver model");
    StudyJob *job = call_alloc(call, 1, sizeof *job);
    if (!job)
        return NULL;
    Study *study = &job->study;
    *study = (Study){.experiments = job->experiments.simulations,
                     .controllers = job->controllers,
                     .seeds = job->seeds};
    study->controller_count = read_controllers(request, job->controllers);
    study->seed_count = read_seeds(request, job->seeds);
    /* A study has no obstacles, but takes a loop's whole config, with its body. */
    read_surroundings(request, false, 0);
    if (!study->controller_count)
        return NULL;
    /* The controllers' configs differ only in their default weights. */
    read_experiments(request, &job->controllers[0].config, &job->experiments);
    study->experiment_count = job->experiments.count;
    return call_estimate(call, job, estimate_cost_us(call, study));
}

static bool run(Call *call, void *prepared) {
    const StudyJob *job = prepared;
    StudyRow rows[MAX_EXPERIMENTS * CONTROLLER_COUNT];
    StudyPlace ranking[CONTROLLER_COUNT];
    if (!study_run(&job->study, &call->task, rows, ranking))
        return call_gave_up(call);
    write_study(&call->reply, &job->study, job->experiments.names, rows);
    write_ranking(&call->reply, &job->study, ranking);
    return true;
}

const Handler nmpc_study_handler = {prepare, run};
