#include "handlers/exercise/channel_choice.h"

#include "handlers/table/units.h"
#include "solvers/exercise/counters.h"

enum {
    SLOWEST_SENSOR = 8 /* rows for each reading; a sparser column holds summaries or notes */
};

static size_t read_named_channels(Field list, Labelled *data, size_t most) {
    size_t count = field_array(list, 1, most);
    for (size_t i = 0; i < count; i++) {
        Field item = field_item(&list, i);
        size_t column = table_require_quantity(list.call, data->table, field_text(item));
        if (!call_ok(list.call))
            return 0;
        data->channels[i] = table_name(data->table, column);
        if (labelled_has_role(data, column))
            field_fail(item, "names the time, subject, label or set column, which is no channel");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (data->channels[earlier] == data->channels[i])
                field_fail(item, "repeats the channel '%.80s'", data->channels[i]);
    }
    return count;
}

/* True if most cells are numbers or, in a timed table, the column could be a slower sensor. */
static bool holds_readings(const Labelled *data, size_t column, bool timed) {
    const Table *table = data->table;
    if (table_is_numeric(table, column) || !timed || !table_number_count(table, column))
        return table_is_numeric(table, column);
    size_t rows = 0;
    for (size_t file = 0; file < table_file_count(table); file++)
        if (table_file_has(table, file, column))
            rows += table_file_start(table, file + 1) - table_file_start(table, file);
    return SLOWEST_SENSOR * table_number_count(table, column) >= rows &&
           table_has_only_readings(table, column);
}

static void warn_of_sparse_columns(Call *call, const Labelled *data, bool timed) {
    const Table *table = data->table;
    size_t count = 0, first = 0;
    for (size_t column = 0; column < table_columns(table); column++)
        if (!labelled_has_role(data, column) && table_number_count(table, column) &&
            !holds_readings(data, column, timed) && !count++)
            first = column;
    if (count)
        call_warn(call,
                  "columns with numbers in few of the rows are left out: '%.80s' and %zu more; to "
                  "use one, list it in channels",
                  table_name(table, first), count - 1);
}

/* Forward-fills the column's missing readings into `held`. Returns `values` if none is missing. */
static const double *hold_readings(const Labelled *data, size_t column, const double *values,
                                   double *held) {
    if (table_number_count(data->table, column) == table_rows(data->table))
        return values;
    for (const Series *series = data->series; series < data->series + data->series_count;
         series++) {
        const size_t *rows = series->recording.rows, count = series->recording.count;
        size_t first = 0;
        while (first < count && isnan(values[rows[first]]))
            first++;
        double last = first < count ? values[rows[first]] : 0;
        for (size_t i = 0; i < count; i++)
            held[rows[i]] = last = isnan(values[rows[i]]) ? last : values[rows[i]];
    }
    return held;
}

static size_t find_channels(Call *call, Labelled *data, bool timed, size_t most) {
    const Table *table = data->table;
    size_t count = 0, rows = table_rows(table);
    double *scratch = call_alloc(call, 2 * rows, sizeof *scratch);
    for (size_t column = 0; column < table_columns(table) && call_ok(call); column++) {
        const char *name = table_name(table, column);
        if (labelled_has_role(data, column) || !*name || !holds_readings(data, column, timed))
            continue;
        const double *values =
            (timed ? table_readings : table_numbers)(call, table, column, -INFINITY, INFINITY);
        if (values && column_is_counter(name, hold_readings(data, column, values, scratch + rows),
                                        data->series, data->series_count, scratch))
            data->counters[data->counter_count++] = name;
        else
            data->channels[count++] = name;
    }
    if (count < 1 || count > most)
        field_fail(field_at(&call->root, "channels"),
                   "must name 1 to %zu columns: the table has %zu numeric ones, besides %zu that "
                   "look like counters or identifiers",
                   most, count, data->counter_count);
    warn_of_sparse_columns(call, data, timed);
    return count;
}

size_t channels_choose(Call *call, Labelled *data, bool timed) {
    Field named = field_at(&call->root, "channels");
    size_t most = timed ? MAX_CHANNELS : MAX_FEATURES;
    return field_given(named) ? read_named_channels(named, data, most)
                              : find_channels(call, data, timed, most);
}
