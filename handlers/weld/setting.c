#include "handlers/weld/setting.h"

#include "handlers/table/units.h"

#include <stdio.h>

size_t weld_find_category(const char *const *names, size_t count, const char *text) {
    double wanted, number;
    bool is_number = cell_number(span_of_text(text), &wanted, &(unsigned){0});
    size_t k = 0;
    while (k < count && !table_labels_match(names[k], text) &&
           !(is_number && cell_number(span_of_text(names[k]), &number, &(unsigned){0}) &&
             number == wanted))
        k++;
    return k;
}

/* The end of a sentence about an unknown category. */
static Buffer list_categories(const NamedModel *named, size_t input, const char *text) {
    Buffer message = {0};
    buffer_printf(&message, "must be a category that the model was trained on, not '%.60s':", text);
    for (size_t k = 0; k < named->model.region.ranges.levels[input]; k++)
        buffer_printf(&message, "%s '%.60s'", k ? "," : "", weld_categories(named, input)[k]);
    return message;
}

double weld_read_input(Field field, const NamedModel *named, size_t input) {
    const size_t count = named->model.region.ranges.levels[input];
    if (!count)
        return field_number(field, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
    char code[32];
    snprintf(code, sizeof code, "%.15g", json_number_value(field.json));
    const char *text = json_is_number(field.json) ? code : field_text(field);
    size_t found = weld_find_category(weld_categories(named, input), count, text);
    if (found < count)
        return (double)found;
    Buffer message = list_categories(named, input, text);
    field_fail(field, "%s", buffer_text(&message));
    buffer_free(&message);
    return 0;
}

static void check_unit(Call *call, const Table *table, size_t column, const char *trained) {
    const Span given = table_unit_below(table, column);
    if (*trained && span_size(given) && !spans_match(given, span_of_text(trained)))
        call_fail(call, STATUS_INVALID,
                  "column '%.80s' is in %.*s, but the model was trained in %s; convert it, or "
                  "spell the unit alike",
                  table_name(table, column), (int)span_size(given), given.begin, trained);
}

const double *weld_read_column(Call *call, const Table *table, size_t column,
                               const NamedModel *named, size_t input) {
    const size_t count = named->model.region.ranges.levels[input];
    if (call_ok(call))
        check_unit(call, table, column, named->units[input]);
    if (!count)
        return table_numbers(call, table, column, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
    const char *const *texts = table_texts(call, table, column);
    double *values = call_alloc(call, table_rows(table), sizeof *values);
    for (size_t row = 0; row < table_rows(table) && call_ok(call); row++) {
        values[row] =
            row && texts[row] == texts[row - 1]
                ? values[row - 1]
                : (double)weld_find_category(weld_categories(named, input), count, texts[row]);
        if (values[row] == (double)count) {
            Buffer message = list_categories(named, input, texts[row]);
            table_fail(call, table, row, column, "%s", buffer_text(&message));
            buffer_free(&message);
        }
    }
    return call_ok(call) ? values : NULL;
}

void weld_write_input(Buffer *out, const NamedModel *named, size_t input, double value) {
    if (named->model.region.ranges.levels[input])
        write_text(out, named->inputs.names[input], weld_categories(named, input)[(size_t)value]);
    else
        write_number(out, named->inputs.names[input], value);
}

const char *weld_refusal(const NamedModel *named, const double *setting, size_t *input) {
    for (*input = 0; *input < named->inputs.count; ++*input)
        if (setting[*input] <= 0 && weld_needs_positive(&named->model, *input))
            return "must be above 0, as the model follows a power law";
    *input = WELD_MAX_INPUTS;
    return "lies too far outside the measured beads for any prediction";
}

bool weld_predict_setting(Field object, const NamedModel *named, double *setting,
                          WeldPrediction *prediction) {
    const Names *names = &named->inputs;
    const Ranges *ranges = &named->model.region.ranges;
    names_check_members(names, object);
    for (size_t i = 0; i < names->count; i++) {
        Field field = field_at(&object, names->names[i]);
        setting[i] = field_given(field) || ranges_varied(ranges, i)
                         ? weld_read_input(field, named, i)
                         : ranges->low[i];
    }
    if (!call_ok(object.call))
        return false;
    if (weld_predict(&named->model, setting, prediction))
        return true;
    size_t input;
    const char *reason = weld_refusal(named, setting, &input);
    return field_fail(input < names->count ? field_at(&object, names->names[input]) : object, "%s",
                      reason);
}

void weld_write_setting(Buffer *out, const char *key, const NamedModel *named,
                        const double *setting) {
    write_object(out, key);
    for (size_t i = 0; i < named->inputs.count; i++)
        weld_write_input(out, named, i, setting[i]);
    write_object_end(out);
}
