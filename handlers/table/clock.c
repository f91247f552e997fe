#include "handlers/table/clock.h"

#include "handlers/table/parse.h"
#include "handlers/table/stamp.h"
#include "handlers/table/units.h"

#include <math.h>
#include <sys/param.h>

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    SAMPLE_ROWS = 200
};

static const double year_2000 = 946684800, year_2100 = 4102444800;

ClockForm clock_form_read(const Field *request) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    static const char *const orders[] = {"day_first", "month_first"};
    int unit = field_choice_or(field_at(request, "time_unit"), -1, units, COUNT_OF(units));
    int order = field_choice_or(field_at(request, "date_order"), -1, orders, COUNT_OF(orders));
    return (ClockForm){unit < 0 ? 0 : pow(1000, unit), (DateOrder)(order + 1), true, true};
}

double clock_per_second(Span name, double first) {
    TableUnit unit = unit_named(name);
    if (!unit.quantity)
        unit = unit_take(&name);
    if (unit.quantity == QUANTITY_TIME)
        return unit.per_si;
    for (int power = 1; power <= 3; power++)
        if (first >= year_2000 * pow(1000, power) && first < year_2100 * pow(1000, power))
            return pow(1000, power);
    return 1;
}

static bool runs_forward(const Table *table, size_t column) {
    Stamp stamp;
    if (cell_stamp(table_cell(table, 0, column), &stamp))
        return true;
    const double *values = table->columns[column].values;
    size_t rises = 0, falls = 0;
    for (size_t row = 1; row < MIN(table->row_count, SAMPLE_ROWS); row++) {
        rises += values[row] > values[row - 1];
        falls += values[row] < values[row - 1];
    }
    return rises > 4 * falls || (table->row_count == 1 && !isnan(values[0]));
}

size_t table_find_clock(const Table *table) {
    size_t found = table_find_quantity(table, "time");
    for (size_t i = 0; found == TABLE_NO_COLUMN && i < table->column_count; i++) {
        Span name = span_of_text(table_name(table, i));
        unit_take(&name);
        if (name_is_made_of(
                name,
                "t time times timestamp stamp datetime epoch elapsed clock seconds "
                "millis micros nanos milliseconds microseconds nanoseconds",
                "sample fine unix utc local host device sensor system date of day in") &&
            runs_forward(table, i))
            found = i;
    }
    return found;
}

static const double *read_ticks(Call *call, const Table *table, size_t column, ClockForm form) {
    const Column *own = &table->columns[column];
    size_t first = 0;
    while (isnan(own->values[first]))
        first++;
    const double reading = own->values[first];
    double per_second = form.per_second;
    if (!per_second)
        per_second = clock_per_second(span_of_text(own->unit ? own->unit : own->name), reading);
    const double limit = CLOCK_LIMIT * per_second;
    if (fabs(reading) > limit)
        table_fail(call, table, first, column, "%.15g is too large for a time in its unit; %s",
                   reading,
                   form.from_request ? "give time_unit: ms, us or ns"
                                     : "put the unit in the name, as in 't (ns)'");
    const double *ticks =
        (form.gaps ? table_readings : table_numbers)(call, table, column, -limit, limit);
    return values_divide(call, ticks, table->row_count, per_second);
}

typedef struct {
    Call *call;
    const Table *table;
    size_t column;
    ClockForm form;
    double *times;
    size_t first_row;
    Stamp first;
    bool several_dates;
    DateOrder shown_order; /* by a day above 12 */
} Stamps;

static bool read_stamp(Stamps *stamps, size_t row) {
    Span cell = table_cell(stamps->table, row, stamps->column);
    Stamp stamp;
    stamps->times[row] = NAN;
    if (!cell_stamp(cell, &stamp))
        return (stamps->form.gaps && cell_is_missing(cell)) ||
               cell_refuse(stamps->call, stamps->table, row, stamps->column,
                           "a number in every row, or times such as 2024-05-31T14:03:07.25Z or "
                           "14:03:07.25",
                           "");
    if (stamps->first_row > row) {
        stamps->first_row = row;
        stamps->first = stamp;
    }
    if (stamp.zoned != stamps->first.zoned)
        return table_fail(stamps->call, stamps->table, row, stamps->column,
                          "give every time a zone, or none of them");
    if (stamp.kind != stamps->first.kind)
        return cell_refuse(stamps->call, stamps->table, row, stamps->column,
                           "a time in the form of the first", "");
    stamps->several_dates |= memcmp(stamp.date, stamps->first.date, sizeof stamp.date) != 0;
    if (!stamps->shown_order && (stamp.date[0] > 12 || stamp.date[1] > 12))
        stamps->shown_order = stamp.date[0] > 12 ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    stamps->times[row] = stamp.seconds;
    return true;
}

static void add_dates(const Stamps *stamps) {
    Call *call = stamps->call;
    const Table *table = stamps->table;
    const int *date = stamps->first.date;
    DateOrder order = stamps->form.date_order ? stamps->form.date_order : stamps->shown_order;
    const char *remedy = stamps->form.from_request ? "give date_order: day_first or month_first"
                                                   : "write dates in ISO 8601";
    if (!order && stamps->several_dates)
        table_fail(call, table, stamps->first_row, stamps->column,
                   "the date %d/%d/%d is ambiguous, as its day or its month could be first; %s",
                   date[0], date[1], date[2], remedy);
    else if (!order)
        call_warn(call,
                  "the date %d/%d/%d is ambiguous, so times count from its midnight; for seconds "
                  "since 1970, %s",
                  date[0], date[1], date[2], remedy);
    for (size_t row = 0; order && row < table->row_count && call_ok(call); row++) {
        Stamp stamp;
        double midnight;
        if (!cell_stamp(table_cell(table, row, stamps->column), &stamp))
            continue;
        if (!date_seconds(stamp.date[2], stamp.date[order == DATE_DAY_FIRST],
                          stamp.date[order != DATE_DAY_FIRST], &midnight))
            cell_refuse(call, table, row, stamps->column,
                        order == DATE_DAY_FIRST ? "day/month/year" : "month/day/year", "");
        stamps->times[row] += midnight;
    }
}

/* Each time goes to the day, or hour, that brings it nearest to the one before. */
static void roll_over(double *times, size_t count, double period) {
    double last = NAN, largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, times[i]);
    for (size_t i = 0; largest <= period && i < count; i++) {
        if (!isnan(last))
            times[i] += period * round((last - times[i]) / period);
        last = isnan(times[i]) ? last : times[i];
    }
}

static const double *read_stamps(Call *call, const Table *table, size_t column, ClockForm form) {
    const size_t rows = table->row_count;
    Stamps stamps = {
        call, table, column, form, call_alloc(call, rows, sizeof(double)), .first_row = rows};
    for (size_t row = 0; row < rows; row++)
        if (!stamps.times || !read_stamp(&stamps, row))
            return NULL;
    if (stamps.first_row == rows)
        cell_refuse(call, table, 0, column, "a time", "");
    else if (stamps.first.kind == STAMP_OPEN_DATE)
        add_dates(&stamps);
    else if (stamps.first.kind != STAMP_DATED)
        roll_over(stamps.times, rows, stamps.first.kind == STAMP_MINUTES ? HOUR : DAY);
    return call_ok(call) ? stamps.times : NULL;
}

const double *table_clock(Call *call, const Table *table, size_t column, ClockForm form) {
    if (!column_is_readable(call, table, column))
        return NULL;
    const double *times =
        (table_is_numeric(table, column) ? read_ticks : read_stamps)(call, table, column, form);
    size_t missing = 0, first = 0;
    for (size_t row = 0; times && table->columns[column].non_numbers && row < table->row_count;
         row++)
        if (isnan(times[row]) && !missing++)
            first = row;
    if (missing)
        call_warn(call, "rows without a time are left out: %s and %zu more",
                  table_place(table, first).text, missing - 1);
    return times;
}

const double *table_times(Call *call, const Table *table, size_t column) {
    return table_clock(call, table, column, (ClockForm){0});
}
