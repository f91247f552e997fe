#include "handlers/exercise/samples.h"

#include "handlers/table/cell.h"

#include <string.h>

#define MAX_TIME 1e11

size_t source_rows(const SampleSource *source) {
    if (source->table)
        return table_rows(source->table);
    const char *name;
    json_t *column;
    size_t most = 0;
    json_object_foreach(source->columns.json, name, column) {
        most = json_array_size(column) > most ? json_array_size(column) : most;
    }
    return most;
}

/* Names match as they do in a table. */
static Field find_member(const Field *columns, const char *name) {
    const char *key;
    json_t *column;
    if (!json_object_get(columns->json, name))
        json_object_foreach(columns->json, key, column) {
            if (table_names_match(key, name))
                return field_at(columns, key);
        }
    return field_at(columns, name);
}

static bool source_has(const SampleSource *source, const char *name) {
    return source->table ? table_find(source->table, name) != TABLE_NO_COLUMN
                         : field_given(find_member(&source->columns, name));
}

static const double *read_channel(Call *call, const SampleSource *source, const char *name,
                                  size_t rows) {
    if (source->table)
        return table_numbers(call, source->table, table_require(call, source->table, name),
                             -MAX_SAMPLE, MAX_SAMPLE);
    double *values = call_alloc(call, rows, sizeof *values);
    if (values)
        field_numbers(find_member(&source->columns, name), values, rows, -MAX_SAMPLE, MAX_SAMPLE);
    return values;
}

static double read_instant(Field field) {
    const char *text = json_string_value(field.json);
    double seconds = 0;
    bool zoned;
    if (text && cell_instant((Span){text, text + strlen(text)}, &seconds, &zoned))
        return seconds;
    if (!json_is_number(field.json) || fabs(json_number_value(field.json)) > MAX_TIME)
        field_fail(field, "must be seconds (within 1e11 of 0, so not milliseconds since 1970) or "
                          "an ISO 8601 time");
    return json_number_value(field.json);
}

static const double *read_times(Call *call, const SampleSource *source, const char *name,
                                size_t rows) {
    if (source->table)
        return table_times(call, source->table, table_require(call, source->table, name));
    Field column = find_member(&source->columns, name);
    double *times = call_alloc(call, rows, sizeof *times);
    for (size_t i = 0; i < rows && call_ok(call); i++)
        times[i] = read_instant(field_item(&column, i));
    return times;
}

static bool check_channels_present(Call *call, const SampleSource *source,
                                   const ExerciseModel *model) {
    Buffer list = {0};
    size_t missing = 0, listed = 0, count = model->form.channels.count;
    for (size_t i = 0; i < count; i++)
        if (!source_has(source, model->channels[i]) && ++missing && list.size < 500)
            buffer_printf(&list, "%s%.60s", listed++ ? ", " : "", model->channels[i]);
    /* For one alone, the reader of that column has a better message. */
    if (missing > 1)
        call_fail(call, STATUS_INVALID,
                  "%zu of the model's %zu channels are missing from the %s: %s%s", missing, count,
                  source->table ? "table" : source->columns.key, buffer_text(&list),
                  listed < missing ? ", ..." : "");
    buffer_free(&list);
    return call_ok(call);
}

/* A `subject` column left empty is as good as none. */
static size_t find_subjects(Call *call, const Table *table, const char *name) {
    size_t column = name ? table_require(call, table, name) : table_find(table, "subject");
    if (name || column == TABLE_NO_COLUMN)
        return column;
    const char *first = table_text(call, table, 0, column);
    return cell_is_missing((Span){first, first + strlen(first)}) ? TABLE_NO_COLUMN : column;
}

bool samples_read(Call *call, const SampleSource *source, const ExerciseModel *model,
                  Samples *samples) {
    const Table *table = source->table;
    bool timed = form_model_has_windows(&model->form);
    const char *usual =
        timed && source_has(source, model->time_column) ? model->time_column : "time";
    const char *time_name = field_text_or(field_at(&call->root, "time_column"), usual);
    const char *subject_name = field_text_or(field_at(&call->root, "subject_column"), NULL);
    size_t channels = model->form.channels.count;
    size_t rows =
        table ? table_rows(table)
              : field_array(find_member(&source->columns, timed ? time_name : model->channels[0]),
                            0, TABLE_MAX_ROWS);
    const double *times = timed ? read_times(call, source, time_name, rows) : NULL;
    const double **columns = call_alloc(call, channels, sizeof *columns);
    check_channels_present(call, source, model);
    for (size_t i = 0; i < channels && call_ok(call); i++)
        columns[i] = read_channel(call, source, model->channels[i], rows);
    size_t subjects = table && timed ? find_subjects(call, table, subject_name) : TABLE_NO_COLUMN;
    if (!groups_read(call, table, subjects, rows, &samples->subjects))
        return false;
    samples->all =
        (Recording){columns, times, rows_sort(call, samples->subjects.of_row, times, rows), rows};
    for (Recording rest = samples->all; timed && rest.count && call_ok(call);) {
        Recording recording = rows_take(&rest, samples->subjects.of_row);
        recording_check(
            call, table, &recording, channels, &model->form.windowing,
            "send them apart, or name the column that tells them apart in subject_column");
    }
    return call_ok(call);
}
