#include "handlers/exercise/timing.h"

#include "handlers/table/units.h"

static const double least_rate = 0.1, most_rate = 1e5;
static const double least_dated_s = 1e9; /* since 1970 */

Timing timing_read(Call *call) {
    static const char *const of_clocks[] = {"time_column", "time_unit", "date_order"};
    Field rate = field_at(&call->root, "rate");
    for (size_t i = 0; i < COUNT_OF(of_clocks) && field_given(rate); i++)
        if (field_given(field_at(&call->root, of_clocks[i])))
            field_fail(rate, "stands in for a clock, so it cannot go with %s", of_clocks[i]);
    return (Timing){clock_form_read(&call->root), field_number_or(rate, 0, least_rate, most_rate)};
}

size_t timing_find_column(Call *call, const Table *table, const char *usual) {
    Field named = field_at(&call->root, "time_column");
    if (field_given(named))
        return table_require_quantity(call, table, field_text(named));
    return table_find(table, usual) != TABLE_NO_COLUMN ? table_require(call, table, usual)
                                                       : table_find_clock(table);
}

static const double *count_samples(Call *call, double rate, const size_t *keys, size_t rows) {
    double *times = call_alloc(call, rows, sizeof *times);
    for (Recording rest = rows_sort(call, keys, NULL, rows); rest.count;) {
        Recording recording = rows_take(&rest, keys);
        for (size_t i = 0; i < recording.count; i++)
            times[recording.rows[i]] = (double)i / rate;
    }
    return times;
}

static bool have_same_columns(const Table *table, size_t a, size_t b) {
    for (size_t column = 0; column < table_columns(table); column++)
        if (table_file_has(table, a, column) != table_file_has(table, b, column))
            return false;
    return true;
}

/* One person cannot do two sets at once. Only a clock that tells the date shows that. */
static void warn_of_overlap(Call *call, const Table *table, const double *clock,
                            const Groups *subjects) {
    for (size_t file = 1; file < table_file_count(table); file++) {
        size_t first = table_file_start(table, file - 1), second = table_file_start(table, file);
        double start = fmax(clock[first], clock[second]);
        double end = fmin(clock[second - 1], clock[table_file_start(table, file + 1) - 1]);
        if (start > least_dated_s && end - start > (clock[second - 1] - clock[first]) / 2 &&
            subjects->of_row[first] == subjects->of_row[second] &&
            have_same_columns(table, file - 1, file)) {
            call_warn(call,
                      "the files '%.160s' and '%.160s' cover the same time, but count as two sets; "
                      "if they are two sensors, give their columns different names",
                      table_file_path(table, file - 1), table_file_path(table, file));
            return;
        }
    }
}

const double *timing_times(Call *call, Timing timing, const Table *table, const double *clock,
                           const Groups *subjects, const Groups *sets, size_t rows) {
    size_t *keys = call_ok(call) ? call_alloc(call, rows, sizeof *keys) : NULL;
    if (!keys)
        return NULL;
    const size_t files = table ? table_file_count(table) : 1;
    for (size_t file = 0, row = 0; file < files; file++)
        for (size_t end = table ? table_file_start(table, file + 1) : rows; row < end; row++)
            keys[row] = (subjects->of_row[row] * sets->count + sets->of_row[row]) * files + file;
    if (table && clock)
        warn_of_overlap(call, table, clock, subjects);
    return timing.rate ? count_samples(call, timing.rate, keys, rows)
                       : clock_unwrap(call, clock, keys, rows);
}
