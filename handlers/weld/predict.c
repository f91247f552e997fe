/* weld/predict: the bead that each setting gives. */
#include "handlers/operations.h"
#include "handlers/weld/document.h"

enum {
    MAX_SETTINGS = 1000000
};

static const double reply_us_per_output = 0.4, read_us_per_input = 0.1;
static const char must_be_positive[] = "must be above 0, as the model follows a power law";
static const char too_far[] = "lies too far outside the measured beads for any prediction";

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
        settings->values[i] =
            table_numbers(call, table, settings->columns[i], -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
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

/* An input that never varied may be left out. */
static void read_setting(const Settings *settings, size_t index, double *setting) {
    const Names *names = &settings->named->inputs;
    const Ranges *ranges = &settings->named->model.region.ranges;
    if (settings->table) {
        for (size_t i = 0; i < names->count; i++)
            setting[i] = settings->values[i] ? settings->values[i][index] : ranges->low[i];
        return;
    }
    Field item = field_item(&settings->list, index);
    names_check_members(names, item);
    for (size_t i = 0; i < names->count; i++) {
        Field field = field_at(&item, names->names[i]);
        setting[i] = field_given(field) || ranges_varied(ranges, i)
                         ? field_number(field, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT)
                         : ranges->low[i];
    }
}

static bool refuse_setting(Call *call, const Settings *settings, size_t index,
                           const double *setting) {
    const NamedModel *named = settings->named;
    Field item = field_item(&settings->list, index);
    for (size_t i = 0; i < named->inputs.count; i++) {
        if (setting[i] > 0 || !weld_needs_positive(&named->model, i))
            continue;
        if (settings->table)
            return table_fail(call, settings->table, index, settings->columns[i], must_be_positive);
        return field_fail(field_at(&item, named->inputs.names[i]), must_be_positive);
    }
    if (settings->table)
        return call_fail(call, STATUS_INVALID, "line %zu %s", table_line(settings->table, index),
                         too_far);
    return field_fail(item, too_far);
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
        double setting[WELD_MAX_INPUTS] = {0};
        WeldPrediction prediction;
        read_setting(settings, i, setting);
        if (!call_ok(call) || !weld_predict(&named->model, setting, &prediction))
            return refuse_setting(call, settings, i, setting);
        write_object(out, NULL);
        names_write_values(&named->outputs, prediction.values, out);
        names_write_trust(&named->outputs, &prediction, out);
        write_object_end(out);
    }
    write_array_end(out);
    return true;
}

const Handler weld_predict_handler = {prepare, run};
