#include "handlers/exercise/labelled.h"

#include "solvers/exercise/counters.h"

#include <string.h>

static void find_roles(Call *call, Labelled *data) {
    static const char *const options[] = {[COLUMN_TIME] = "time_column",
                                          [COLUMN_SUBJECT] = "subject_column",
                                          [COLUMN_LABEL] = "label_column",
                                          [COLUMN_SET] = "set_column"};
    static const char *const usual[COLUMN_ROLES] = {
        [COLUMN_TIME] = "time", [COLUMN_SUBJECT] = "subject", [COLUMN_LABEL] = "label"};
    for (size_t role = 0; role < COLUMN_ROLES; role++) {
        Field option = field_at(&call->root, options[role]);
        const char *name = field_text_or(option, usual[role]);
        bool present = name && table_find(data->table, name) != TABLE_NO_COLUMN;
        if (role == COLUMN_LABEL && !present && !field_given(option))
            field_fail(option, "is missing, and the table has no column 'label'; name the one that "
                               "holds the labels");
        data->roles[role] = present || field_given(option) ? table_require(call, data->table, name)
                                                           : TABLE_NO_COLUMN;
        for (size_t earlier = 0; present && earlier < role; earlier++)
            if (data->roles[earlier] == data->roles[role])
                field_fail(option, "names the same column as %s", options[earlier]);
    }
}

static bool has_role(const Labelled *data, size_t column) {
    for (size_t role = 0; role < COLUMN_ROLES; role++)
        if (data->roles[role] == column)
            return true;
    return false;
}

/* Taken apart, "Anna" and "anna" would be scored by a model that knows them. */
static bool check_spellings(Call *call, const Table *table, size_t column, const Groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        for (size_t other = i + 1; other < groups->count; other++) {
            if (!table_names_match(groups->names[i], groups->names[other]))
                continue;
            size_t row = 0;
            while (groups->of_row[row] != i)
                row++;
            return table_fail(call, table, row, column,
                              "'%.80s' is spelt '%.80s' elsewhere; spell them alike, or make them "
                              "differ in more than case and spaces",
                              groups->names[i], groups->names[other]);
        }
    return true;
}

static bool read_groups(Call *call, Labelled *data, Groups *sets) {
    const Table *table = data->table;
    size_t rows = table_rows(table), label = data->roles[COLUMN_LABEL];
    if (!groups_read(call, table, data->roles[COLUMN_SUBJECT], rows, &data->subjects) ||
        !groups_read(call, table, label, rows, &data->labels) ||
        !groups_read(call, table, data->roles[COLUMN_SET], rows, sets))
        return false;
    if (data->labels.count < 2 || data->labels.count > MAX_LABELS)
        return call_fail(call, STATUS_INVALID,
                         "training needs 2 to %d labels, but column '%.80s' has %zu", MAX_LABELS,
                         table_name(table, label), data->labels.count);
    if (data->subjects.count > MAX_SUBJECTS)
        return call_fail(
            call, STATUS_INVALID, "training takes up to %d subjects, but column '%.80s' has %zu",
            MAX_SUBJECTS, table_name(table, data->roles[COLUMN_SUBJECT]), data->subjects.count);
    for (size_t row = 0; row < rows; row++)
        if (strlen(data->labels.names[data->labels.of_row[row]]) > TABLE_MAX_NAME)
            return table_fail(call, table, row, label, "a label may be at most %d bytes long",
                              TABLE_MAX_NAME);
    return check_spellings(call, table, label, &data->labels) &&
           check_spellings(call, table, data->roles[COLUMN_SUBJECT], &data->subjects);
}

/* The series share `columns`, which is filled once the channels are known. */
static bool read_series(Call *call, Labelled *data, const double **columns) {
    size_t rows = table_rows(data->table), time = data->roles[COLUMN_TIME];
    Groups sets;
    const double *times = time == TABLE_NO_COLUMN ? NULL : table_times(call, data->table, time);
    if (!read_groups(call, data, &sets))
        return false;
    size_t *keys = sets.of_row, most = data->subjects.count * data->labels.count * sets.count;
    for (size_t row = 0; row < rows; row++)
        keys[row] += (data->subjects.of_row[row] * data->labels.count + data->labels.of_row[row]) *
                     sets.count;
    Recording rest = {columns, times, rows_sort(call, keys, times, rows), rows};
    data->series = call_alloc(call, most < rows ? most : rows, sizeof *data->series);
    while (call_ok(call) && rest.count) {
        size_t row = rest.rows[0];
        data->series[data->series_count++] =
            (Series){data->subjects.of_row[row], data->labels.of_row[row], rows_take(&rest, keys)};
    }
    return call_ok(call);
}

static size_t read_named_channels(Field list, Labelled *data, size_t most) {
    size_t count = field_array(list, 1, most);
    for (size_t i = 0; i < count; i++) {
        Field item = field_item(&list, i);
        size_t column = table_require(list.call, data->table, field_text(item));
        if (!call_ok(list.call))
            return 0;
        data->channels[i] = table_name(data->table, column);
        if (has_role(data, column))
            field_fail(item, "names the time, subject, label or set column, which is no channel");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (data->channels[earlier] == data->channels[i])
                field_fail(item, "repeats the channel '%.80s'", data->channels[i]);
    }
    return count;
}

static void warn_of_sparse_columns(Call *call, const Labelled *data) {
    const Table *table = data->table;
    size_t count = 0, first = 0;
    for (size_t column = 0; column < table_columns(table); column++)
        if (!has_role(data, column) && table_number_count(table, column) &&
            !table_is_numeric(table, column) && !count++)
            first = column;
    if (count)
        call_warn(
            call,
            "columns with numbers in at most half the rows are left out: '%.80s' and %zu more",
            table_name(table, first), count - 1);
}

static size_t choose_channels(Call *call, Labelled *data, size_t most) {
    const Table *table = data->table;
    size_t count = 0;
    double *scratch = call_alloc(call, table_rows(table), sizeof *scratch);
    for (size_t column = 0; column < table_columns(table) && call_ok(call); column++) {
        const char *name = table_name(table, column);
        if (has_role(data, column) || !*name || !table_is_numeric(table, column))
            continue;
        const double *values = table_numbers(call, table, column, -INFINITY, INFINITY);
        if (values && column_is_counter(name, values, data->series, data->series_count, scratch))
            data->counters[data->counter_count++] = name;
        else
            data->channels[count++] = name;
    }
    if (count < 1 || count > most)
        field_fail(field_at(&call->root, "channels"),
                   "must name 1 to %zu columns: the table has %zu numeric ones, besides %zu that "
                   "look like counters or identifiers",
                   most, count, data->counter_count);
    warn_of_sparse_columns(call, data);
    return count;
}

static void arrange_channels(const Labelled *data, size_t count, ExerciseModel *model) {
    memcpy(model->channels, data->channels, count * sizeof *model->channels);
    if (form_model_has_windows(&model->form)) {
        model->form.channels = channels_arrange(model->channels, count);
        for (size_t i = 0; i < form_model_features(&model->form); i++)
            model->vector_order[i] = i;
        return;
    }
    channels_sort(model->channels, count);
    model->form.channels = (Channels){.count = count};
    for (size_t i = 0; i < count; i++)
        model->vector_order[i] = exercise_model_channel(model, data->channels[i]);
}

bool labelled_read(Call *call, const Table *table, ExerciseModel *model, Labelled *data) {
    *data = (Labelled){.table = table,
                       .channels =
                           call_alloc(call, table_columns(table) + MAX_FEATURES, sizeof(char *)),
                       .counters = call_alloc(call, table_columns(table), sizeof(char *))};
    const double **columns = call_alloc(call, MAX_FEATURES, sizeof *columns);
    find_roles(call, data);
    if (!call_ok(call) || !read_series(call, data, columns))
        return false;
    bool timed = data->roles[COLUMN_TIME] != TABLE_NO_COLUMN;
    if (timed)
        model->time_column = table_name(table, data->roles[COLUMN_TIME]);
    else
        model->form.windowing = (Windowing){0};
    model->form.classifier.labels = data->labels.count;
    memcpy(model->labels, data->labels.names, data->labels.count * sizeof *model->labels);

    Field named = field_at(&call->root, "channels");
    size_t most = timed ? MAX_CHANNELS : MAX_FEATURES;
    size_t count = field_given(named) ? read_named_channels(named, data, most)
                                      : choose_channels(call, data, most);
    if (!call_ok(call))
        return false;
    arrange_channels(data, count, model);
    for (size_t i = 0; i < count; i++)
        columns[i] = table_numbers(call, table, table_find(table, model->channels[i]), -MAX_SAMPLE,
                                   MAX_SAMPLE);
    for (size_t i = 0; timed && i < data->series_count && call_ok(call); i++)
        recording_check(call, table, &data->series[i].recording, count, &model->form.windowing,
                        "name the column that tells them apart in subject_column or set_column");
    return call_ok(call);
}
