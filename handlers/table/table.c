#include "handlers/table/parse.h"

#include "handlers/table/batch.h"
#include "solvers/dispatch.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    QUOTED_MAX = 40 /* bytes of a cell in a message */
};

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

bool table_has_only_readings(const Table *table, size_t column) {
    for (size_t row = 0; row < table->row_count; row++)
        if (isnan(table->columns[column].values[row]) &&
            !cell_is_missing(table_cell(table, row, column)))
            return false;
    return true;
}

TablePlace table_place(const Table *table, size_t row) {
    TablePlace place;
    if (table->files)
        snprintf(place.text, sizeof place.text, "file '%.160s', line %zu",
                 table_file_path(table, table_file_of(table, row)), table_line(table, row));
    else
        snprintf(place.text, sizeof place.text, "line %zu", table_line(table, row));
    return place;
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
    return call_fail(call, STATUS_INVALID, "%s, column '%.80s': %s", table_place(table, row).text,
                     table_name(table, column), message);
}

Span table_cell(const Table *table, size_t row, size_t column) {
    if (table->files)
        return stack_cell(table, row, column);
    return batch_find_cell(record_cells(table->records[row], table->separator), column);
}

bool cell_refuse(Call *call, const Table *table, size_t row, size_t column, const char *wanted,
                 const char *advice) {
    Span cell = table_cell(table, row, column);
    if (!span_size(cell))
        return table_fail(call, table, row, column, "expected %s, but the cell is empty%s", wanted,
                          advice);
    return table_fail(call, table, row, column, "expected %s, not '%.*s'%s", wanted,
                      (int)MIN(span_size(cell), QUOTED_MAX), cell.begin, advice);
}

static const char *number_advice(const Table *table, size_t row, size_t column) {
    Span cell = table_cell(table, row, column);
    if (cell_is_missing(cell))
        return "; fill it in or remove the row";
    for (size_t i = 0; i < table->column_count; i++)
        if (!isnan(table->columns[i].values[row]))
            return "; write plain digits, without units or thousands separators";
    return row ? "; remove a line that holds no data"
               : "; the header is one line of names, and at most one of units";
}

bool column_is_readable(Call *call, const Table *table, size_t column) {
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

/* The marks in a column that could still be thousands separators. The column's other numbers
 * decide, then the table's, then the convention that goes with the separator. */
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
    for (const TableFile *file = table->files; file && file < table->files + table->file_count;
         file++)
        if (file->columns[column] != TABLE_NO_COLUMN &&
            !has_clear_marks(call, file->table, file->columns[column]))
            return call_name_file(call, file->path);
    unsigned unsettled = unsettled_marks(table, column);
    for (size_t row = 0; unsettled && row < table->row_count; row++) {
        Span cell = table_cell(table, row, column);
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

static const double *read_numbers(Call *call, const Table *table, size_t column, double low,
                                  double high, bool gaps) {
    if (!column_is_readable(call, table, column) || !has_clear_marks(call, table, column))
        return NULL;
    const double *values = table->columns[column].values;
    if (count_within(values, table->row_count, low, high) == table->row_count)
        return values;
    size_t row = 0;
    while (is_within(values[row], low, high) ||
           (gaps && isnan(values[row]) && cell_is_missing(table_cell(table, row, column))))
        if (++row == table->row_count)
            return values;
    char range[80];
    snprintf(range, sizeof range, "a number from %.10g to %.10g", low, high);
    if (isnan(values[row]))
        cell_refuse(call, table, row, column, "a number", number_advice(table, row, column));
    else
        cell_refuse(call, table, row, column, range, "");
    return NULL;
}

const double *table_numbers(Call *call, const Table *table, size_t column, double low,
                            double high) {
    return read_numbers(call, table, column, low, high, false);
}

const double *table_readings(Call *call, const Table *table, size_t column, double low,
                             double high) {
    return read_numbers(call, table, column, low, high, true);
}

static const char *copy_cell(Call *call, Span cell) {
    char *text = call_alloc(call, span_size(cell) + 1, 1);
    return text ? memcpy(text, cell.begin, span_size(cell)) : NULL;
}

static const char *const *read_texts(Call *call, const Table *table, size_t column, bool gaps) {
    if (!column_is_readable(call, table, column))
        return NULL;
    const char **texts = call_alloc(call, table->row_count, sizeof *texts);
    Span last = {0};
    for (size_t row = 0; texts && row < table->row_count && call_ok(call); row++) {
        Span cell = table_cell(table, row, column);
        if (row && spans_equal(cell, last))
            texts[row] = texts[row - 1];
        else if (gaps && cell_is_missing(cell))
            texts[row] = "";
        else if (cell_is_missing(cell))
            cell_refuse(call, table, row, column, "a name", "; fill it in or remove the row");
        else
            texts[row] = copy_cell(call, cell);
        last = cell;
    }
    return call_ok(call) ? texts : NULL;
}

const char *const *table_texts(Call *call, const Table *table, size_t column) {
    return read_texts(call, table, column, false);
}

const char *const *table_notes(Call *call, const Table *table, size_t column) {
    return read_texts(call, table, column, true);
}

const char *table_text(Call *call, const Table *table, size_t row, size_t column) {
    const char *text = call_ok(call) ? copy_cell(call, table_cell(table, row, column)) : NULL;
    return text ? text : "";
}
