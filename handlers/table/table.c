#include "handlers/table/parse.h"

#include "handlers/requests/suggest.h"
#include "handlers/table/batch.h"
#include "solvers/dispatch.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    QUOTED_MAX = 40 /* bytes of a cell in a message */
};

static const double time_limit_s = 1e11;

size_t table_rows(const Table *table) {
    return table->row_count;
}

size_t table_columns(const Table *table) {
    return table->column_count;
}

const char *table_name(const Table *table, size_t column) {
    return table->columns[column].name;
}

size_t table_line(const Table *table, size_t row) {
    return table->records[row].line;
}

size_t table_number_count(const Table *table, size_t column) {
    return table->row_count - table->columns[column].non_numbers;
}

bool table_is_numeric(const Table *table, size_t column) {
    return 2 * table_number_count(table, column) > table->row_count;
}

static bool is_gap(char letter) {
    return letter == '_' || isspace((unsigned char)letter);
}

/* The next letter in lower case, with '_' for a run of spaces and underscores. */
static int take_letter(Span *name) {
    if (!is_gap(*name->begin))
        return tolower((unsigned char)*name->begin++);
    while (name->begin < name->end && is_gap(*name->begin))
        name->begin++;
    return '_';
}

bool table_names_match(const char *a, const char *b) {
    Span left = cell_trim((Span){a, a + strlen(a)}), right = cell_trim((Span){b, b + strlen(b)});
    while (span_size(left) && span_size(right))
        if (take_letter(&left) != take_letter(&right))
            return false;
    return !span_size(left) && !span_size(right);
}

/* An exact spelling wins, so that `V` (volts) and `v` (speed) can stand side by side. */
size_t table_find(const Table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table_name(table, i), name) == 0)
            return i;
    for (size_t i = 0; i < table->column_count; i++)
        if (table_names_match(table_name(table, i), name))
            return i;
    return TABLE_NO_COLUMN;
}

size_t table_require(Call *call, const Table *table, const char *name) {
    if (!call_ok(call))
        return TABLE_NO_COLUMN;
    size_t column = table_find(table, name);
    if (column != TABLE_NO_COLUMN) {
        for (size_t i = column + 1;
             strcmp(table_name(table, column), name) != 0 && i < table->column_count; i++)
            if (table_names_match(table_name(table, i), name))
                call_fail(
                    call, STATUS_INVALID,
                    "line %u: the columns '%.80s' and '%.80s' could both be '%.80s'; rename one",
                    table->header_line, table_name(table, column), table_name(table, i), name);
        return column;
    }
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < table->column_count; i++)
        suggestion_offer(&suggestion, table_name(table, i), strlen(table_name(table, i)));
    call_fail(call, STATUS_INVALID,
              "the table has no column '%.80s'; the nearest in its header, on line %u, is '%s'%s",
              name, table->header_line, suggestion.nearest,
              table->column_count == 1 ? " (separate cells by commas, semicolons or tabs)" : "");
    return TABLE_NO_COLUMN;
}

bool table_fail(Call *call, const Table *table, size_t row, size_t column, const char *format,
                ...) {
    if (!call_ok(call))
        return false;
    char message[sizeof call->problem.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return call_fail(call, STATUS_INVALID, "line %zu, column '%.80s': %s", table_line(table, row),
                     table_name(table, column), message);
}

static Span cell_at(const Table *table, size_t row, size_t column) {
    return batch_find_cell(record_cells(table->records[row], table->separator), column);
}

static bool refuse_cell(Call *call, const Table *table, size_t row, size_t column,
                        const char *wanted, const char *advice) {
    Span cell = cell_at(table, row, column);
    if (!span_size(cell))
        return table_fail(call, table, row, column, "expected %s, but the cell is empty%s", wanted,
                          advice);
    return table_fail(call, table, row, column, "expected %s, not '%.*s'%s", wanted,
                      (int)MIN(span_size(cell), QUOTED_MAX), cell.begin, advice);
}

static const char *number_advice(const Table *table, size_t row, size_t column) {
    Span cell = cell_at(table, row, column);
    if (cell_is_missing(cell))
        return "; fill it in or remove the row";
    for (size_t i = 0; i < table->column_count; i++)
        if (!isnan(table->columns[i].values[row]))
            return "; write plain digits, without units or thousands separators";
    return row ? "; remove a line that holds no data"
               : "; the header must be one line, so remove a row of units or group names";
}

static bool is_readable(Call *call, const Table *table, size_t column) {
    if (!call_ok(call) || column == TABLE_NO_COLUMN)
        return call_fail(call, STATUS_INTERNAL, "a column that the table lacks was read");
    for (size_t i = 0; i < table->column_count; i++)
        if (i != column && strcmp(table_name(table, i), table_name(table, column)) == 0)
            return call_fail(call, STATUS_INVALID,
                             "line %u: columns %zu and %zu are both named '%.80s'; rename one",
                             table->header_line, MIN(i, column) + 1, MAX(i, column) + 1,
                             table_name(table, column));
    return true;
}

/* The doubtful marks of a column that cannot be taken as decimal. The column's other numbers
 * decide, then the table's, then the custom that goes with the separator. */
static unsigned unsettled_marks(const Table *table, size_t column) {
    const unsigned sure = MARK_POINT | MARK_COMMA;
    unsigned marks = table->columns[column].marks;
    if (marks & MARK_POINT)
        marks |= MARK_DOUBTFUL_POINT;
    unsigned decimal = marks & sure ? marks & sure : table->marks & sure;
    if (!decimal && table->separator == ';' && !(table->marks & MARK_DOUBTFUL_POINT))
        decimal = MARK_COMMA;
    if (!decimal || (decimal == sure && table->separator == ','))
        decimal = MARK_POINT;
    unsigned settled = decimal == MARK_POINT   ? MARK_DOUBTFUL_POINT
                       : decimal == MARK_COMMA ? MARK_DOUBTFUL_COMMA
                                               : 0;
    return marks & ~sure & ~settled;
}

static bool has_clear_marks(Call *call, const Table *table, size_t column) {
    unsigned unsettled = unsettled_marks(table, column);
    for (size_t row = 0; unsettled && row < table->row_count; row++) {
        Span cell = cell_at(table, row, column);
        double value;
        unsigned mark = 0;
        if (cell_number(cell, &value, &mark) && (mark & unsettled))
            return table_fail(call, table, row, column,
                              "'%.*s' could mean %g or %.0f; save the file with one kind of "
                              "decimal mark and no thousands separators",
                              (int)span_size(cell), cell.begin, value, 1000 * value);
    }
    return true;
}

static bool is_within(double value, double low, double high) {
    return (value >= low) & (value <= high);
}

VECTORISED static size_t count_within(const double *values, size_t count, double low, double high) {
    size_t within = 0;
    for (size_t i = 0; i < count; i++)
        within += is_within(values[i], low, high);
    return within;
}

const double *table_numbers(Call *call, const Table *table, size_t column, double low,
                            double high) {
    if (!is_readable(call, table, column) || !has_clear_marks(call, table, column))
        return NULL;
    const double *values = table->columns[column].values;
    if (count_within(values, table->row_count, low, high) == table->row_count)
        return values;
    size_t row = 0;
    while (is_within(values[row], low, high))
        row++;
    char range[80];
    snprintf(range, sizeof range, "a number from %.10g to %.10g", low, high);
    if (isnan(values[row]))
        refuse_cell(call, table, row, column, "a number", number_advice(table, row, column));
    else
        refuse_cell(call, table, row, column, range, "");
    return NULL;
}

const double *table_times(Call *call, const Table *table, size_t column) {
    if (!is_readable(call, table, column))
        return NULL;
    if (table_is_numeric(table, column))
        return table_numbers(call, table, column, -time_limit_s, time_limit_s);
    double *times = call_alloc(call, table->row_count, sizeof *times);
    bool zoned = false, first_zoned = false;
    for (size_t row = 0; times && row < table->row_count; row++) {
        if (!cell_instant(cell_at(table, row, column), &times[row], &zoned)) {
            refuse_cell(call, table, row, column,
                        "seconds in every row, or ISO 8601 times such as 2024-05-31T14:03:07.25Z",
                        "");
            return NULL;
        }
        first_zoned = row ? first_zoned : zoned;
        if (zoned != first_zoned) {
            table_fail(call, table, row, column, "give every time a zone, or none of them");
            return NULL;
        }
    }
    return times;
}

static const char *copy_cell(Call *call, Span cell) {
    char *text = call_alloc(call, span_size(cell) + 1, 1);
    return text ? memcpy(text, cell.begin, span_size(cell)) : NULL;
}

const char *const *table_texts(Call *call, const Table *table, size_t column) {
    if (!is_readable(call, table, column))
        return NULL;
    const char **texts = call_alloc(call, table->row_count, sizeof *texts);
    Span last = {0};
    for (size_t row = 0; texts && row < table->row_count && call_ok(call); row++) {
        Span cell = cell_at(table, row, column);
        if (row && span_size(cell) == span_size(last) &&
            memcmp(cell.begin, last.begin, span_size(cell)) == 0)
            texts[row] = texts[row - 1];
        else if (cell_is_missing(cell))
            refuse_cell(call, table, row, column, "a name", "; fill it in or remove the row");
        else
            texts[row] = copy_cell(call, cell);
        last = cell;
    }
    return call_ok(call) ? texts : NULL;
}

const char *table_text(Call *call, const Table *table, size_t row, size_t column) {
    const char *text = call_ok(call) ? copy_cell(call, cell_at(table, row, column)) : NULL;
    return text ? text : "";
}
