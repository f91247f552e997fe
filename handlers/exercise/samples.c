#include "handlers/exercise/samples.h"

#include "handlers/exercise/gaps.h"
#include "handlers/exercise/misreading.h"
#include "handlers/exercise/timing.h"
#include "handlers/table/stamp.h"
#include "handlers/table/units.h"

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

/* Names match as they do in a table, after the request's `columns`. */
static Field find_member(const Field *columns, const char *name) {
    const char *key;
    json_t *value;
    Field renames = field_at(&columns->call->root, "columns");
    json_object_foreach(renames.json, key, value) {
        if (table_names_match(key, name)) {
            name = field_text(field_at(&renames, key));
            break;
        }
    }
    if (!json_object_get(columns->json, name))
        json_object_foreach(columns->json, key, value) {
            if (table_names_match(key, name))
                return field_at(columns, key);
        }
    return field_at(columns, name);
}

static bool source_has(const SampleSource *source, const char *name) {
    return source->table ? table_find_quantity(source->table, name) != TABLE_NO_COLUMN
                         : field_given(find_member(&source->columns, name));
}

/* In the unit of the model's name for the channel, where both state one. */
static const double *read_table_channel(Call *call, const Table *table, size_t column,
                                        const char *name, bool gaps) {
    const double *values =
        (gaps ? table_readings : table_numbers)(call, table, column, -MAX_SAMPLE, MAX_SAMPLE);
    if (!values)
        return NULL;
    Span stem = span_of_text(name);
    TableUnit wanted = unit_take(&stem), given = table_unit(table, column);
    if (!wanted.quantity || !given.quantity || wanted.per_si == given.per_si)
        return values;
    if (wanted.quantity != given.quantity)
        call_fail(call, STATUS_INVALID, "the model's '%.80s' cannot be read from a column in %.*s",
                  name, (int)span_size(given.text), given.text.begin);
    return values_divide(call, values, table_rows(table), given.per_si / wanted.per_si);
}

static const double *read_json_channel(Field column, size_t rows, bool gaps) {
    double *values = field_array(column, rows, rows) == rows && call_ok(column.call)
                         ? call_alloc(column.call, rows, sizeof *values)
                         : NULL;
    for (size_t i = 0; values && i < rows; i++) {
        const json_t *item = json_array_get(column.json, i);
        values[i] = json_number_value(item);
        if (gaps && json_is_null(item))
            values[i] = NAN;
        else if (!json_is_number(item) || fabs(values[i]) > MAX_SAMPLE)
            field_number(field_item(&column, i), -MAX_SAMPLE, MAX_SAMPLE);
    }
    return values;
}

static double read_instant(Field field, double per_second) {
    const char *text = json_string_value(field.json);
    double seconds = 0;
    bool zoned;
    if (text && cell_instant(span_of_text(text), &seconds, &zoned))
        return seconds;
    seconds = json_number_value(field.json) / per_second;
    if (!json_is_number(field.json) || fabs(seconds) > CLOCK_LIMIT)
        field_fail(field, "must be an ISO 8601 time, or seconds within 1e11 of 0; for ms, us or "
                          "ns, give time_unit");
    return seconds;
}

static Field find_json_clock(const Field *columns, const char *usual) {
    Field named = field_at(&columns->call->root, "time_column");
    usual = field_given(find_member(columns, usual)) ? usual : "time";
    return find_member(columns, field_text_or(named, usual));
}

static const double *read_json_clock(Field column, ClockForm form, size_t rows) {
    double *times = call_alloc(column.call, rows, sizeof *times);
    if (!form.per_second)
        form.per_second = clock_per_second(span_of_text(column.key),
                                           json_number_value(json_array_get(column.json, 0)));
    for (size_t i = 0; i < rows && call_ok(column.call); i++)
        times[i] = read_instant(field_item(&column, i), form.per_second);
    return times;
}

static const double *read_table_clock(Call *call, const Table *table, const char *usual,
                                      ClockForm form) {
    size_t column = timing_find_column(call, table, usual);
    if (column == TABLE_NO_COLUMN)
        call_fail(call, STATUS_INVALID,
                  "the table has no column 'time'; name its clock in time_column, or give the "
                  "sampling rate, in Hz, as rate");
    return table_clock(call, table, column, form);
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
                  "%zu of the model's %zu channels are missing from the %s: %s%s; if it names them "
                  "otherwise, give columns: {\"model's name\": \"its name\"}",
                  missing, count, source->table ? "table" : source->columns.key, buffer_text(&list),
                  listed < missing ? ", ..." : "");
    buffer_free(&list);
    return call_ok(call);
}

static void read_labels(Call *call, const SampleSource *source, Samples *samples) {
    Field named = field_at(&call->root, "label_column");
    const char *name = field_text_or(named, "label");
    const Table *table = source->table;
    if (table) {
        /* A file need not have labels, so two columns of that name are as good as none. */
        size_t column =
            field_given(named) ? table_require(call, table, name) : table_find(table, name);
        for (size_t i = column + 1; !field_given(named) && i && i < table_columns(table); i++)
            if (strcmp(table_name(table, i), table_name(table, column)) == 0)
                return;
        if (column != TABLE_NO_COLUMN)
            groups_of_texts(call, table_notes(call, table, column), samples->rows,
                            &samples->labels);
        return;
    }
    Field column = find_member(&source->columns, name);
    if (field_given(named))
        field_array(column, samples->rows, samples->rows);
    if (!samples->rows || json_array_size(column.json) != samples->rows)
        return;
    const char **texts = call_alloc(call, samples->rows, sizeof *texts);
    for (size_t row = 0; texts && row < samples->rows; row++) {
        const char *text = json_string_value(json_array_get(column.json, row));
        texts[row] = text ? text : "";
    }
    groups_of_texts(call, texts, samples->rows, &samples->labels);
}

/* Also notes the table's column for each. */
static const double **read_channels(Call *call, const SampleSource *source,
                                    const ExerciseModel *model, size_t rows, size_t *places) {
    const size_t count = model->form.channels.count;
    const bool gaps = form_model_has_windows(&model->form);
    const double **columns = call_alloc(call, count, sizeof *columns);
    check_channels_present(call, source, model);
    for (size_t i = 0; i < count && call_ok(call); i++) {
        const char *name = model->channels[i];
        if (!source->table) {
            columns[i] = read_json_channel(find_member(&source->columns, name), rows, gaps);
            continue;
        }
        places[i] = table_require_quantity(call, source->table, name);
        for (size_t earlier = 0; earlier < i && call_ok(call); earlier++)
            if (places[earlier] == places[i])
                call_fail(call, STATUS_INVALID,
                          "column '%.80s' could be '%.80s' or '%.80s'; say which in columns",
                          table_name(source->table, places[i]), model->channels[earlier], name);
        columns[i] = read_table_channel(call, source->table, places[i], name, gaps);
    }
    return columns;
}

static bool read_groups(Call *call, const Table *table, bool has_sets, const size_t *channels,
                        size_t count, Samples *samples) {
    Field named = field_at(&call->root, "set_column");
    size_t subjects = table ? subjects_find(call, table) : TABLE_NO_COLUMN;
    size_t sets = table && has_sets && field_given(named)
                      ? table_require(call, table, field_text(named))
                      : TABLE_NO_COLUMN;
    groups_read(call, table, subjects, samples->rows, &samples->subjects);
    if (table && sets == TABLE_NO_COLUMN && table_file_count(table) > 1)
        groups_of_files(call, table, channels, count, &samples->sets);
    else
        groups_read(call, table, sets, samples->rows, &samples->sets);
    size_t *keys = call_ok(call) ? call_alloc(call, samples->rows, sizeof *keys) : NULL;
    for (size_t row = 0; keys && row < samples->rows; row++)
        keys[row] = samples->subjects.of_row[row] * samples->sets.count + samples->sets.of_row[row];
    samples->keys = keys;
    return call_ok(call);
}

static bool check_recordings(Call *call, const Table *table, const FormModel *form,
                             Samples *samples) {
    for (Recording rest = samples->all; rest.count && call_ok(call); samples->recording_count++) {
        Recording recording = rows_take(&rest, samples->keys);
        if (recording_check(call, table, &recording, form->channels.count, &form->windowing) &&
            table && !samples->recording_count)
            recording_check_turns(call, table, &recording, form->channels.count);
    }
    return call_ok(call);
}

bool samples_read(Call *call, const SampleSource *given, const ExerciseModel *model,
                  Samples *samples) {
    const bool timed = form_model_has_windows(&model->form);
    const size_t channels = model->form.channels.count;
    const Timing timing = timing_read(call);
    const bool clocked = timed && !timing.rate;
    Field renames = field_at(&call->root, "columns");
    SampleSource source = *given;
    if (field_given(renames))
        field_object(renames, NULL);
    source.table =
        table_renamed(renames, timed ? table_whole_lines(call, given->table) : given->table);
    size_t *places = call_alloc(call, channels, sizeof *places);
    if (!call_ok(call))
        return false;
    const Table *table = source.table;
    Field first = table     ? source.columns
                  : clocked ? find_json_clock(&source.columns, model->time_column)
                            : find_member(&source.columns, model->channels[0]);
    const size_t rows = table ? table_rows(table) : field_array(first, 0, TABLE_MAX_ROWS);
    *samples = (Samples){.rows = rows, .rate = timing.rate};
    const double *times = !clocked ? NULL
                          : table  ? read_table_clock(call, table, model->time_column, timing.form)
                                   : read_json_clock(first, timing.form, rows);
    const double **columns = read_channels(call, &source, model, rows, places);
    if (!call_ok(call) ||
        !read_groups(call, timed ? table : NULL, !source.is_calibration, places, channels, samples))
        return false;
    if (!source.is_calibration)
        read_labels(call, &source, samples);
    if (timed)
        times = timing_times(call, timing, table, times, &samples->subjects, &samples->sets, rows);
    if (times && table && table_file_count(table) > 1 &&
        !field_given(field_at(&call->root, "set_column")))
        files_check(call, table, times, samples->subjects.of_row, places[0]);
    samples->all = rows_sort(call, samples->keys, times, rows);
    samples->all.columns = columns;
    if (!timed || !call_ok(call))
        return call_ok(call);
    return gaps_close(call, &samples->all, samples->keys, columns, model->channels, channels, rows,
                      table, places) &&
           check_recordings(call, table, &model->form, samples);
}

bool samples_follow(Call *call, Samples *samples, double latest) {
    if (!samples->all.count)
        return true;
    double first = recording_time(&samples->all, 0);
    double shift = samples->rate ? latest + 1 / samples->rate : clock_wraps_between(latest, first);
    double *times = shift ? call_alloc(call, samples->rows, sizeof *times) : NULL;
    for (size_t row = 0; times && row < samples->rows; row++)
        times[row] = samples->all.times[row] + shift;
    samples->all.times = times ? times : samples->all.times;
    return call_ok(call);
}
