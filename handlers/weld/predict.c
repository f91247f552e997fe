/* weld/predict: the bead that each setting gives. */
#include "handlers/operations.h"
#include "handlers/weld/setting.h"

enum {
    MAX_SETTINGS = 1000000
};

static const double reply_us_per_output = 0.4, read_us_per_input = 0.1;

/* The settings of a request: the rows of a table, or else a JSON list. */
typedef struct {
    const NamedModel *named;
    size_t count;
    const Table *table;
    size_t columns[WELD_MAX_INPUTS];
    const double *values[WELD_MAX_INPUTS]; /* NULL for a fixed input that the table leaves out */
    Field list;
} Settings;

static void open_table(Call *call, Settings *settings) {
    const Table *table = settings->table;
    const NamedModel *named = settings->named;
    settings->count = table_rows(table);
    if (settings->count > MAX_SETTINGS)
        call_fail(call, STATUS_TOO_LARGE,
                  "the table has %zu rows, and the limit is %d; send it in parts", settings->count,
                  MAX_SETTINGS);
    for (size_t i = 0; i < named->inputs.count; i++) {
        const char *name = named->inputs.names[i];
        if (!ranges_varied(&named->model.region.ranges, i) &&
            table_find(table, name) == TABLE_NO_COLUMN)
            continue;
        settings->columns[i] = table_require(call, table, name);
        settings->values[i] = weld_read_column(call, table, settings->columns[i], named, i);
    }
}

static bool open_settings(const Field *request, Settings *settings) {
    Call *call = request->call;
    Field dataset = field_at(request, "dataset");
    settings->list = field_at(request, "inputs");
    if (call->body_type != BODY_CSV && !field_given(dataset))
        settings->count = field_batch(settings->list, MAX_SETTINGS);
    else if (field_given(settings->list))
        field_fail(settings->list, "cannot be given with a table; send one or the other");
    else if ((settings->table = call_table(dataset)))
        open_table(call, settings);
    return call_ok(call);
}

static bool predict_row(Call *call, const Settings *settings, size_t row,
                        WeldPrediction *prediction) {
    const NamedModel *named = settings->named;
    double setting[WELD_MAX_INPUTS] = {0};
    if (!settings->table)
        return weld_predict_setting(field_item(&settings->list, row), named, setting, prediction);
    for (size_t i = 0; i < named->inputs.count; i++)
        setting[i] =
            settings->values[i] ? settings->values[i][row] : named->model.region.ranges.low[i];
    if (weld_predict(&named->model, setting, prediction))
        return true;
    size_t input;
    const char *reason = weld_refusal(named, setting, &input);
    if (input < named->inputs.count)
        return table_fail(call, settings->table, row, settings->columns[input], "%s", reason);
    return call_fail(call, STATUS_INVALID, "line %zu %s", table_line(settings->table, row), reason);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "model inputs dataset");
    const NamedModel *named = call_model(field_at(request, "model"), &weld_model_kind);
    Settings settings = {.named = named};
    if (!named || !open_settings(request, &settings))
        return NULL;
    double each_us = weld_predict_cost_us(&named->model) +
                     read_us_per_input * (double)named->inputs.count +
                     reply_us_per_output * (double)named->outputs.count;
    return call_estimate(call, call_copy(call, &settings, sizeof settings),
                         each_us * (double)settings.count);
}

static bool run(Call *call, void *job) {
    const Settings *settings = job;
    const NamedModel *named = settings->named;
    Buffer *out = &call->reply;
    write_array(out, "predictions");
    for (size_t i = 0; i < settings->count; i++) {
        if (i % 64 == 63 &&
            (out->failed || !task_report(&call->task, (double)i / (double)settings->count)))
            return false;
        WeldPrediction prediction;
        if (!predict_row(call, settings, i, &prediction))
            return false;
        write_object(out, NULL);
        names_write_values(&named->outputs, prediction.values, out);
        names_write_trust(&named->outputs, &prediction, out);
        write_object_end(out);
    }
    write_array_end(out);
    return true;
}

const Handler weld_predict_handler = {prepare, run};
