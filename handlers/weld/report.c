#include "handlers/weld/report.h"

#include "handlers/weld/setting.h"
#include "solvers/statistics.h"

#include <math.h>
#include <string.h>

enum {
    ROWS_FOR_COVERAGE = 9 /* the largest of fewer errors covers less than 90% */
};

/* An outlier's held-out error is above both: so many median errors, and this share of the span. */
static const double outlier_medians = 10, outlier_spans = 0.25;

/* Predictions of the same rows, by output: the model's, and each baseline's where it applies. */
typedef struct {
    const Sample *samples;
    double *model[WELD_MAX_OUTPUTS], *baselines[TREND_TYPE_COUNT][WELD_MAX_OUTPUTS];
} Comparison;

static void write_errors(Buffer *out, WeldErrors errors) {
    write_number(out, "rmse", errors.rmse);
    write_number(out, "nrmse", errors.nrmse);
    write_number(out, "mape_percent", errors.mape_percent);
}

static void write_pooled(Buffer *out, const Comparison *comparison, size_t first, size_t count) {
    const Sample *samples = comparison->samples + first;
    write_errors(out, weld_errors(samples, comparison->model + first, count));
    write_object(out, "baselines");
    for (TrendType type = 0; type < TREND_TYPE_COUNT; type++) {
        double *const *predicted = comparison->baselines[type] + first;
        bool applies = true;
        for (size_t i = 0; i < count; i++)
            applies &= predicted[i] != NULL;
        if (!applies)
            continue;
        write_object(out, weld_trend_names[type]);
        write_errors(out, weld_errors(samples, predicted, count));
        write_object_end(out);
    }
    write_object_end(out);
}

static void write_comparison(Buffer *out, const Names *outputs, const Comparison *comparison) {
    write_pooled(out, comparison, 0, outputs->count);
    write_object(out, "outputs");
    for (size_t i = 0; i < outputs->count; i++) {
        write_object(out, outputs->names[i]);
        write_pooled(out, comparison, i, 1);
        write_object_end(out);
    }
    write_object_end(out);
}

static void write_validation(Buffer *out, const WeldReport *report) {
    const Folds *folds = &report->training.folds;
    Comparison comparison = {.samples = report->training.samples};
    for (size_t i = 0; i < report->named.outputs.count; i++) {
        comparison.model[i] = report->outcomes[i].held_out;
        for (TrendType type = 0; type < TREND_TYPE_COUNT; type++)
            comparison.baselines[type][i] = report->outcomes[i].baselines[type];
    }
    write_object(out, "validation");
    write_text(out, "scheme",
               folds->count == folds->distinct_settings ? "leave_one_out" : "k_fold");
    write_integer(out, "folds", (int64_t)folds->count);
    write_comparison(out, &report->named.outputs, &comparison);
    write_object_end(out);
}

static double *predict_rows(Call *call, const Regressor *regressor, const Sample *sample) {
    double *predicted = call_alloc(call, sample->rows, sizeof *predicted);
    for (size_t row = 0; predicted && row < sample->rows; row++)
        predicted[row] = regressor_predict(regressor, sample_row(sample, row));
    return predicted;
}

/* The share of measures that lie inside their intervals. */
static double coverage(const WeldModel *model, const Sample *samples) {
    size_t inside = 0;
    for (size_t row = 0; row < samples->rows; row++) {
        WeldPrediction prediction;
        weld_predict(model, sample_row(samples, row), &prediction);
        for (size_t i = 0; i < model->output_count; i++)
            inside += samples[i].measured[row] >= prediction.intervals[i][0] &&
                      samples[i].measured[row] <= prediction.intervals[i][1];
    }
    return (double)inside / (double)(samples->rows * model->output_count);
}

static void write_test(Call *call, const WeldReport *report) {
    const WeldModel *model = &report->named.model;
    Comparison comparison = {.samples = report->tests};
    for (size_t i = 0; i < model->output_count; i++) {
        double *predicted = comparison.model[i] =
            predict_rows(call, &model->outputs[i].regressor, &report->tests[i]);
        for (size_t row = 0; predicted && row < report->tests->rows; row++)
            predicted[row] = weld_output_floor(&model->outputs[i], predicted[row]);
        for (TrendType type = 0; type < TREND_TYPE_COUNT; type++) {
            if (!report->outcomes[i].baselines[type])
                continue;
            Regressor baseline = {.trend = trend_fit(type, &report->training.samples[i])};
            comparison.baselines[type][i] = predict_rows(call, &baseline, &report->tests[i]);
        }
    }
    if (!call_ok(call))
        return;
    write_object(&call->reply, "test");
    write_integer(&call->reply, "rows", (int64_t)report->tests->rows);
    write_number(&call->reply, "coverage", coverage(model, report->tests));
    write_comparison(&call->reply, &report->named.outputs, &comparison);
    write_object_end(&call->reply);
}

static void write_fits(Buffer *out, const WeldReport *report) {
    const NamedModel *named = &report->named;
    write_object(out, "settings");
    for (size_t i = 0; i < named->outputs.count; i++) {
        write_object(out, named->outputs.names[i]);
        weld_write_trend(out, &named->model.outputs[i].regressor);
        write_number(out, "c", report->outcomes[i].penalty);
        write_number(out, "epsilon", report->outcomes[i].epsilon);
        write_object_end(out);
    }
    write_object_end(out);
    write_object(out, "kernel_weights");
    for (size_t i = 0; i < named->outputs.count; i++)
        weld_write_kernels(out, named->outputs.names[i], &named->model.outputs[i].regressor);
    write_object_end(out);
}

static void report_fixed_inputs(Call *call, const NamedModel *named) {
    const Ranges *ranges = &named->model.region.ranges;
    write_object(&call->reply, "held_fixed");
    for (size_t i = 0; i < named->inputs.count; i++) {
        if (ranges_varied(ranges, i))
            continue;
        weld_write_input(&call->reply, named, i, ranges->low[i]);
        call_warn(call,
                  "the input '%s' never varied, so its effect is unknown and it is held fixed",
                  named->inputs.names[i]);
    }
    write_object_end(&call->reply);
}

/* All the wire ends up in the bead, so at one travel speed its section must grow with the feed. */
static void check_feed(Call *call, const WeldReport *report, size_t feed) {
    const Names *outputs = &report->named.outputs;
    double growth = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        const WeldOutput *output = &report->named.model.outputs[i];
        if (output->low > 0 &&
            (strcasestr(outputs->names[i], "width") || strcasestr(outputs->names[i], "height")))
            growth += trend_fit(TREND_LINEAR, &report->training.samples[i]).slopes[feed] /
                      (output->low + output->high);
    }
    if (growth < 0)
        call_warn(
            call,
            "beads shrink as '%s' rises, although more wire feed must make them larger; check "
            "that column for shifted rows or swapped levels",
            report->named.inputs.names[feed]);
}

/* One slipped decimal point bends the whole trend, so the worst bead is pointed out. */
static void check_outlier(Call *call, const WeldReport *report, size_t output) {
    const Sample *sample = &report->training.samples[output];
    const WeldOutput *span = &report->named.model.outputs[output];
    const double *predicted = report->outcomes[output].held_out;
    double errors[WELD_MAX_ROWS] = {0};
    size_t worst = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        errors[row] = fabs(predicted[row] - sample->measured[row]);
        worst = errors[row] > errors[worst] ? row : worst;
    }
    double largest = errors[worst];
    statistics_sort(errors, sample->rows);
    if (largest > outlier_medians * statistics_quantile(errors, sample->rows, 0.5) &&
        largest > outlier_spans * (span->high - span->low) && span->high > span->low)
        call_warn(call, "%s: '%s' is %.6g, but the other beads predict %.3g; check that row",
                  table_place(report->table, worst).text, report->named.outputs.names[output],
                  sample->measured[worst], predicted[worst]);
}

/* It may be a misspelling, and validation cannot score it. */
static void check_categories(Call *call, const WeldReport *report, size_t input) {
    const Sample *sample = report->training.samples;
    size_t counts[WELD_MAX_CATEGORIES] = {0};
    for (size_t row = 0; sample->levels[input] && row < sample->rows; row++)
        counts[(size_t)sample_row(sample, row)[input]]++;
    for (size_t k = 0; k < sample->levels[input]; k++)
        if (counts[k] == 1) {
            call_warn(call,
                      "only one bead has '%.80s' as its '%s', so little is known of that; check "
                      "its spelling",
                      weld_categories(&report->named, input)[k], report->named.inputs.names[input]);
            return;
        }
}

static void check_data(Call *call, const WeldReport *report) {
    const NamedModel *named = &report->named;
    for (size_t i = 0; i < named->inputs.count; i++)
        if (strcasestr(named->inputs.names[i], "feed") || strcasestr(named->inputs.names[i], "wfs"))
            check_feed(call, report, i);
    for (size_t i = 0; i < named->inputs.count; i++)
        check_categories(call, report, i);
    for (size_t i = 0; i < named->outputs.count; i++) {
        const Sample *sample = &report->training.samples[i];
        const WeldOutcome *outcome = &report->outcomes[i];
        if (weld_errors(sample, &outcome->held_out, 1).rmse >
            0.95 * weld_errors(sample, &outcome->baselines[TREND_MEAN], 1).rmse)
            call_warn(call, "held out, '%s' is predicted little or no better than by its mean",
                      named->outputs.names[i]);
        check_outlier(call, report, i);
    }
    if (report->training.samples->rows < ROWS_FOR_COVERAGE)
        call_warn(call, "with fewer than %d beads, intervals hold less than 90%% of new ones",
                  ROWS_FOR_COVERAGE);
}

bool weld_report(Call *call, const WeldReport *report) {
    Buffer *out = &call->reply;
    write_text(out, "method", weld_method_names[report->training.plans->method]);
    write_integer(out, "rows", (int64_t)report->training.samples->rows);
    weld_write_inputs(out, &report->named);
    report_fixed_inputs(call, &report->named);
    write_validation(out, report);
    if (report->tests->rows)
        write_test(call, report);
    write_fits(out, report);
    weld_write_held_out(out, &report->named.outputs, &report->training, report->outcomes);
    check_data(call, report);
    return call_ok(call);
}
