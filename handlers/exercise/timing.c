#include "handlers/exercise/timing.h"

#include "handlers/table/units.h"

static const double least_rate = 0.1;

Timing timing_read(Call *call) {
    static const char *const of_clocks[] = {"time_column", "time_unit", "date_order"};
    Field rate = field_at(&call->root, "rate");
    for (size_t i = 0; i < COUNT_OF(of_clocks) && field_given(rate); i++)
        if (field_given(field_at(&call->root, of_clocks[i])))
            field_fail(rate, "stands in for a clock, so it cannot go with %s", of_clocks[i]);
    return (Timing){clock_form_read(&call->root), field_number_or(rate, 0, least_rate, MOST_RATE)};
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

const double *timing_times(Call *call, Timing timing, const Table *table, const double *clock,
                           const Groups *subjects, const Groups *sets, size_t rows) {
    size_t *keys = call_ok(call) ? call_alloc(call, rows, sizeof *keys) : NULL;
    if (!keys)
        return NULL;
    const size_t files = table ? table_file_count(table) : 1;
    for (size_t file = 0, row = 0; file < files; file++)
        for (size_t end = table ? table_file_start(table, file + 1) : rows; row < end; row++)
            keys[row] = (subjects->of_row[row] * sets->count + sets->of_row[row]) * files + file;
    return timing.rate ? count_samples(call, timing.rate, keys, rows)
                       : clock_unwrap(call, clock, keys, rows);
}
