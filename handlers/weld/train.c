/* weld/train: a bead model from a table of measured beads. */
#include "handlers/operations.h"
#include "handlers/weld/beads.h"
#include "handlers/weld/report.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    PRESET_MAX_ROWS = 200, /* its large C slows libsvm, and a solve cannot be cancelled */
    TEST_MAX_ROWS = 100000,
    LEAVE_ONE_OUT_ROWS = 60,
    TEN_FOLD_ROWS = 200,
    MAX_FOLDS = 100
};

static const double least_cost_us = 1e4;

static const Names default_inputs = {
    4, {"wire_feed_m_min", "travel_speed_cm_min", "voltage_v", "nozzle_distance_mm"}};
static const Names default_outputs = {2, {"width_mm", "height_mm"}};

static void read_name_list(Field list, size_t most, Names *names, const Names *others) {
    size_t count = field_given(list) ? field_array(list, 1, most) : 0;
    for (size_t i = 0; i < count; i++)
        names_add(names, others, field_item(&list, i));
}

static void read_names(const Field *request, NamedModel *named) {
    Field inputs = field_at(request, "inputs"), outputs = field_at(request, "outputs");
    if (!field_given(inputs))
        named->inputs = default_inputs;
    if (!field_given(outputs))
        named->outputs = default_outputs;
    read_name_list(inputs, WELD_MAX_INPUTS, &named->inputs, &named->outputs);
    read_name_list(outputs, WELD_MAX_OUTPUTS, &named->outputs, &named->inputs);
}

static void read_plans(const Field *request, WeldReport *report) {
    static const char *const preset_names[] = {"paper"};
    Field preset = field_at(request, "preset");
    bool paper = field_choice_or(preset, -1, preset_names, COUNT_OF(preset_names)) == 0;
    WeldMethod method =
        field_choice_or(field_at(request, "method"), paper ? WELD_MK_SVR : WELD_AUTO,
                        weld_method_names, WELD_METHOD_COUNT);
    if (paper && method == WELD_AUTO)
        field_fail(preset, "goes with the method mk_svr or svr; auto chooses its own settings");
    report->training.output_count = report->named.outputs.count;
    for (size_t i = 0; i < report->named.outputs.count; i++) {
        const char *name = report->named.outputs.names[i];
        Plan *plan = &report->training.plans[i];
        *plan = (Plan){.method = method, .seed = call_seed(request->call)};
        if (paper && strcasestr(name, "width"))
            plan->preset = PRESET_PAPER_WIDTH;
        else if (paper && strcasestr(name, "height"))
            plan->preset = PRESET_PAPER_HEIGHT;
        else if (paper)
            field_fail(preset, "has settings for outputs named width or height, not for '%s'",
                       name);
    }
}

static bool read_tests(Field dataset, const Table *table, WeldReport *report) {
    Call *call = dataset.call;
    if (!table)
        return true;
    table = table_without_summaries(call, table);
    if (table && beads_read(call, table, TEST_MAX_ROWS, &report->named, report->tests))
        return true;
    /* Says which of the two tables is meant. */
    Problem problem = call->problem;
    call->problem.status = 0;
    field_fail(dataset, "cannot be used: %s", problem.detail);
    call->problem.status = problem.status;
    return false;
}

static bool assign_folds(Field field, WeldTraining *training) {
    const Sample *sample = training->samples;
    const Plan *plan = training->plans;
    size_t usual = plan->preset || sample->rows > TEN_FOLD_ROWS ? 5
                   : sample->rows > LEAVE_ONE_OUT_ROWS          ? 10
                                                                : LEAVE_ONE_OUT_ROWS;
    folds_assign(sample, (size_t)field_integer_or(field, (int64_t)usual, 2, MAX_FOLDS), plan->seed,
                 &training->folds);
    Ranges ranges = sample_ranges(sample);
    size_t varied = ranges_varied_count(&ranges), needed = varied + 2;
    if (training->folds.distinct_settings < needed || !varied)
        return call_fail(field.call, STATUS_INVALID,
                         "the table has %zu different settings of %zu inputs that vary; training "
                         "and validation need at least %zu",
                         training->folds.distinct_settings, varied, MAX(needed, 3));
    return true;
}

static bool allocate_outcomes(Call *call, WeldReport *report) {
    for (size_t i = 0; i < report->training.output_count; i++) {
        const Sample *sample = &report->training.samples[i];
        WeldOutcome *outcome = &report->outcomes[i];
        outcome->held_out = call_alloc(call, sample->rows, sizeof(double));
        for (TrendType type = 0; type < TREND_TYPE_COUNT; type++)
            if (trend_applies(type, sample) && type != TREND_LOG_LINEAR)
                outcome->baselines[type] = call_alloc(call, sample->rows, sizeof(double));
    }
    return call_ok(call);
}

/* A fold whose inputs barely vary can send its power law past what a double holds. */
static bool check_finite(Call *call, const WeldReport *report) {
    for (size_t i = 0; i < report->training.output_count; i++)
        if (!isfinite(
                weld_errors(&report->training.samples[i], &report->outcomes[i].held_out, 1).rmse))
            return call_fail(call, STATUS_INVALID,
                             "'%s' cannot be validated: some bead lies far from all the others; "
                             "check the table for a mistyped value",
                             report->named.outputs.names[i]);
    return true;
}

static bool train(Call *call, WeldReport *report) {
    if (!weld_train(&report->training, &report->named.model, report->outcomes, &call->task))
        return call_gave_up(call);
    if (!check_finite(call, report))
        return false;
    weld_write_model(call_model_begin(call), &report->named, &report->training, report->outcomes);
    return weld_report(call, report);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "name dataset inputs outputs categories method preset test_dataset folds");
    WeldReport *report = call_alloc(call, 1, sizeof *report);
    if (!report)
        return NULL;
    WeldTraining *training = &report->training;
    call_model_name(call);
    read_names(request, &report->named);
    read_plans(request, report);
    Field test_dataset = field_at(request, "test_dataset");
    const Table *test_table = field_given(test_dataset) ? call_dataset(test_dataset) : NULL;
    const Table *table = call_table(field_at(request, "dataset"));
    size_t most = training->plans->preset ? PRESET_MAX_ROWS : WELD_MAX_ROWS;
    if (!table || !(table = report->table = beads_survey(call, table, most, &report->named)) ||
        !beads_read(call, table, most, &report->named, training->samples) ||
        !read_tests(test_dataset, test_table, report) ||
        !assign_folds(field_at(request, "folds"), training))
        return NULL;
    return call_estimate(call, report, least_cost_us * (double)table_rows(table));
}

static bool run(Call *call, void *job) {
    WeldReport *report = job;
    bool trained = allocate_outcomes(call, report) && train(call, report);
    weld_model_free(&report->named.model);
    return trained;
}

const Handler weld_train_handler = {prepare, run};
