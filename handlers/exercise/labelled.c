#include "handlers/exercise/labelled.h"

#include "handlers/exercise/channel_choice.h"
#include "handlers/exercise/gaps.h"
#include "handlers/exercise/misreading.h"
#include "handlers/exercise/timing.h"
#include "handlers/exercise/vectors.h"

#include <sys/param.h>

static const char *const role_options[] = {[COLUMN_TIME] = "time_column",
                                           [COLUMN_SUBJECT] = "subject_column",
                                           [COLUMN_LABEL] = "label_column",
                                           [COLUMN_SET] = "set_column"};

static size_t find_labels(Call *call, const Table *table) {
    Field named = field_at(&call->root, role_options[COLUMN_LABEL]);
    if (!field_given(named) && table_find(table, "label") == TABLE_NO_COLUMN)
        field_fail(named,
                   "is missing, and the table has no column 'label'; name the one that holds the "
                   "labels%s",
                   table_file_count(table) > 1 ? ", or 'file' or 'folder' if their names do" : "");
    return table_require(call, table, field_text_or(named, "label"));
}

static void find_roles(Call *call, Labelled *data, bool vectors) {
    const Table *table = data->table;
    Field sets = field_at(&call->root, role_options[COLUMN_SET]);
    size_t *roles = data->roles;
    roles[COLUMN_TIME] = vectors ? TABLE_NO_COLUMN : timing_find_column(call, table, "time");
    roles[COLUMN_SUBJECT] = subjects_find(call, table);
    roles[COLUMN_LABEL] = find_labels(call, table);
    roles[COLUMN_SET] =
        field_given(sets) ? table_require(call, table, field_text(sets)) : TABLE_NO_COLUMN;
    /* A column that the request names for another role was not meant as the subjects. */
    if (!field_given(field_at(&call->root, role_options[COLUMN_SUBJECT])) &&
        (roles[COLUMN_SUBJECT] == roles[COLUMN_LABEL] ||
         roles[COLUMN_SUBJECT] == roles[COLUMN_SET]) &&
        table_find(table, "subject") == TABLE_NO_COLUMN)
        roles[COLUMN_SUBJECT] = TABLE_NO_COLUMN;
    for (size_t role = 0; role < COLUMN_ROLES; role++)
        for (size_t earlier = 0; roles[role] != TABLE_NO_COLUMN && earlier < role; earlier++)
            if (roles[earlier] == roles[role])
                field_fail(field_at(&call->root, role_options[role]), "names the same column as %s",
                           role_options[earlier]);
}

/* If "Anna" and "anna" were two subjects, validation would test on a person that it trained on. */
static bool check_spellings(Call *call, const Table *table, size_t column, const Groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        for (size_t other = i + 1; other < groups->count; other++) {
            if (!table_labels_match(groups->names[i], groups->names[other]))
                continue;
            size_t row = 0;
            while (groups->of_row[row] != i)
                row++;
            return table_fail(call, table, row, column,
                              "'%.80s' is spelt '%.80s' elsewhere; spell them alike, or make them "
                              "differ in more than case, spaces and a closing period",
                              groups->names[i], groups->names[other]);
        }
    return true;
}

static bool sets_are_files(const Labelled *data) {
    return data->roles[COLUMN_SET] == TABLE_NO_COLUMN && table_file_count(data->table) > 1;
}

static bool read_groups(Call *call, Labelled *data) {
    const Table *table = data->table;
    size_t rows = table_rows(table), label = data->roles[COLUMN_LABEL];
    if (!groups_read(call, table, data->roles[COLUMN_SUBJECT], rows, &data->subjects) ||
        !groups_read(call, table, label, rows, &data->labels) ||
        !(sets_are_files(data)
              ? groups_of_files(call, table, NULL, 0, &data->sets)
              : groups_read(call, table, data->roles[COLUMN_SET], rows, &data->sets)))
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

/* Each subject's set of one label is a series. */
static Recording sort_rows(Call *call, const Labelled *data, const double *times, size_t *keys) {
    const size_t rows = table_rows(data->table);
    for (size_t row = 0; row < rows; row++)
        keys[row] = (data->subjects.of_row[row] * data->labels.count + data->labels.of_row[row]) *
                        data->sets.count +
                    data->sets.of_row[row];
    return rows_sort(call, keys, times, rows);
}

static bool divide_rows(Call *call, Labelled *data, Recording rest, const size_t *keys) {
    size_t most = data->subjects.count * data->labels.count * data->sets.count;
    data->series = call_alloc(call, MIN(most, rest.count) + 1, sizeof *data->series);
    for (data->series_count = 0; call_ok(call) && rest.count;) {
        size_t row = rest.rows[0];
        data->series[data->series_count++] =
            (Series){data->subjects.of_row[row], data->labels.of_row[row], rows_take(&rest, keys)};
    }
    return call_ok(call);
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

/* Names the unused columns that could hold subjects: constant at first, and different later. */
static void warn_of_unnamed_subjects(Call *call, const Labelled *data, const ExerciseModel *model) {
    const Table *table = data->table;
    const size_t last = table_rows(table) - 1;
    Buffer names = {0};
    for (size_t column = 0; column < table_columns(table) && names.size < 300; column++) {
        const char *name = table_name(table, column);
        bool unused = *name && !labelled_has_role(data, column);
        for (size_t i = 0; i < model->form.channels.count; i++)
            unused &= model->channels[i] != name;
        Span first = table_cell(table, 0, column);
        if (unused && !cell_is_missing(first) &&
            spans_equal(first, table_cell(table, MIN(last, 2), column)) &&
            !(spans_equal(first, table_cell(table, last / 2, column)) &&
              spans_equal(first, table_cell(table, last, column))))
            buffer_printf(&names, "%s'%.60s'", names.size ? " or " : "", name);
    }
    if (names.size)
        call_warn(call,
                  "no column names the subjects, so all rows count as one person's; if %s tells "
                  "people apart, name it in subject_column",
                  buffer_text(&names));
    buffer_free(&names);
}

/* Reads the channels, interpolates slower sensors, and splits the rows into series. */
static void read_samples(Call *call, const ExerciseModel *model, Labelled *data, Recording all,
                         size_t *keys) {
    const Table *table = data->table;
    const size_t count = model->form.channels.count;
    const double **columns = call_alloc(call, count, sizeof *columns);
    size_t *places = call_alloc(call, count, sizeof *places);
    for (size_t i = 0; i < count && call_ok(call); i++) {
        places[i] = table_find(table, model->channels[i]);
        columns[i] = (all.times ? table_readings : table_numbers)(call, table, places[i],
                                                                  -MAX_SAMPLE, MAX_SAMPLE);
    }
    if (call_ok(call) && sets_are_files(data) && all.times) {
        for (size_t row = 0; row < table_rows(table); row++)
            keys[row] /= data->sets.count; /* which leaves the subject and the label */
        all.columns = columns;
        if (files_check(call, table, all.times, keys, places[0]))
            files_check_alike(call, table, &all, keys, places[0], count);
    }
    if (call_ok(call) && sets_are_files(data) &&
        groups_of_files(call, table, places, count, &data->sets))
        all = sort_rows(call, data, all.times, keys);
    all.columns = columns;
    if (call_ok(call) && all.times)
        gaps_close(call, &all, keys, columns, model->channels, count, table_rows(table), table,
                   places);
    if (!divide_rows(call, data, all, keys) || !all.times)
        return;
    for (size_t i = 0; i < data->series_count && call_ok(call); i++)
        recording_check(call, table, &data->series[i].recording, count, &model->form.windowing);
    if (call_ok(call))
        recording_check_turns(call, table, &data->series->recording, count);
}

static const double *read_times(Call *call, const Labelled *data, Timing timing) {
    const double *clock =
        timing.rate ? NULL : table_clock(call, data->table, data->roles[COLUMN_TIME], timing.form);
    return timing_times(call, timing, data->table, clock, &data->subjects, &data->sets,
                        table_rows(data->table));
}

bool labelled_read(Call *call, const Table *table, ExerciseModel *model, Labelled *data) {
    const Timing timing = timing_read(call);
    Field stated = field_at(&call->root, "vectors");
    const bool vectors = field_bool_or(stated, false);
    if (vectors && (timing.rate || field_given(field_at(&call->root, "time_column"))))
        field_fail(stated, "have no time, so leave out rate and time_column");
    *data = (Labelled){.table = table_renamed(field_at(&call->root, "columns"), table),
                       .channels =
                           call_alloc(call, table_columns(table) + MAX_FEATURES, sizeof(char *)),
                       .counters = call_alloc(call, table_columns(table), sizeof(char *))};
    size_t *keys = call_alloc(call, table_rows(table), sizeof *keys);
    if (!call_ok(call))
        return false;
    find_roles(call, data, vectors);
    const bool clocked = data->roles[COLUMN_TIME] != TABLE_NO_COLUMN,
               timed = clocked || timing.rate;
    data->table = timed ? table_whole_lines(call, data->table) : data->table;
    if (!call_ok(call) || !read_groups(call, data))
        return false;
    Recording all = sort_rows(call, data, timed ? read_times(call, data, timing) : NULL, keys);
    if (!divide_rows(call, data, all, keys))
        return false;
    if (timed)
        model->time_column = clocked ? table_name(data->table, data->roles[COLUMN_TIME]) : "time";
    else
        model->form.windowing = (Windowing){0};
    model->form.classifier.labels = data->labels.count;
    memcpy(model->labels, data->labels.names, data->labels.count * sizeof *model->labels);

    size_t count = channels_choose(call, data, timed);
    if (!call_ok(call))
        return false;
    arrange_channels(data, count, model);
    read_samples(call, model, data, all, keys);
    if (call_ok(call) && !timed && !vectors)
        vectors_check(call, data, count);
    if (call_ok(call) && data->roles[COLUMN_SUBJECT] == TABLE_NO_COLUMN)
        warn_of_unnamed_subjects(call, data, model);
    return call_ok(call);
}
