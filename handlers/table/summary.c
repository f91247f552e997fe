/* Finds the rows with which a spreadsheet sums up the others. */
#include "handlers/table/parse.h"

#include <math.h>

enum {
    LEAST_SUMMED = 2, /* rows */
    LEAST_UNLABELLED = 4,
    MAX_FOOTER_ROWS = 12,
    LONGEST_LABEL = 40
};

static const double rounding = 0.006; /* of a mean that is shown with three digits */

static const char bare_label[] = "grand overall sub of all value values standard dev";

/* A cell with a word such as Total, Average or Std. dev., or else an empty one. */
static Span find_label(const Table *table, size_t row, const char *side_words, size_t *column) {
    for (*column = 0; *column < table->column_count; ++*column) {
        if (!isnan(table->columns[*column].values[row]))
            continue;
        Span cell = table_cell(table, row, *column);
        if (span_size(cell) <= LONGEST_LABEL && !table->columns[*column].path_part &&
            name_is_made_of(
                cell,
                "total totals subtotal sum average averages avg mean means median min max "
                "minimum maximum std stdev stddev sd deviation variance count",
                side_words))
            return cell;
    }
    return span_of_text("");
}

/* Over some rows, for each column. */
typedef struct {
    double *sums, *counts;
} Tally;

typedef struct {
    size_t numbers, sums, means; /* of a row's cells: all, and those that equal the tally's */
} Agreement;

static Agreement compare(const Table *table, size_t row, Tally tally, double least_rows) {
    Agreement found = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        double value = table->columns[i].values[row];
        if (isnan(value) || tally.counts[i] < least_rows)
            continue;
        found.numbers++;
        found.sums += value != 0 && fabs(value - tally.sums[i]) <= rounding * fabs(value);
        found.means += fabs(value - tally.sums[i] / tally.counts[i]) <= rounding * fabs(value);
    }
    return found;
}

static bool agrees(Agreement found) {
    return found.numbers && found.sums + found.means >= found.numbers;
}

/* A bead's grade may be "average" too, so the numbers must bear a label out, unless it is the only
 * one of its kind and stands in the table's last rows. */
static bool is_footer(const Table *table, size_t row, size_t column, Span label,
                      size_t footer_start) {
    for (size_t other = 0; row >= footer_start && other < table->row_count; other++)
        if (other != row && spans_match(table_cell(table, other, column), label))
            return false;
    return row >= footer_start;
}

static void check_unlabelled(Call *call, const Table *table, size_t row, Tally all, bool *marked) {
    Agreement found = compare(table, row, all, LEAST_UNLABELLED);
    if (found.numbers < 2 || (found.sums < found.numbers && found.means < found.numbers))
        return;
    *marked = found.sums == found.numbers;
    call_warn(call,
              *marked ? "%s is the total of the rows above, and is left out"
                      : "%s equals the average of the rows above; remove it unless it was measured",
              table_place(table, row).text);
}

const Table *table_without_summaries(Call *call, const Table *table) {
    const size_t rows = table->row_count, columns = table->column_count;
    bool *marked = call_alloc(call, rows, sizeof *marked), any = false;
    double *memory = call_alloc(call, 4 * columns, sizeof *memory);
    if (!marked || !memory)
        return NULL;
    const Tally all = {memory, memory + columns},
                group = {memory + 2 * columns, memory + 3 * columns};
    size_t footer_start = rows, column;
    while (footer_start > LEAST_SUMMED && rows - footer_start < MAX_FOOTER_ROWS &&
           span_size(find_label(table, footer_start - 1, bare_label, &column)))
        footer_start--;
    for (size_t row = 0; row < rows; row++) {
        Span label = find_label(table, row, NULL, &column);
        marked[row] = span_size(label) && (agrees(compare(table, row, group, LEAST_SUMMED)) ||
                                           agrees(compare(table, row, all, LEAST_SUMMED)) ||
                                           is_footer(table, row, column, label, footer_start));
        if (marked[row])
            call_warn(call, "%s is a summary ('%.*s'), and is left out",
                      table_place(table, row).text, (int)span_size(label), label.begin);
        else if (row + 1 == footer_start)
            check_unlabelled(call, table, row, all, &marked[row]);
        any |= marked[row];
        for (size_t i = 0; i < columns; i++) {
            double value = table->columns[i].values[row];
            bool counts = !marked[row] && !isnan(value);
            all.sums[i] += counts ? value : 0;
            all.counts[i] += counts;
            group.sums[i] = marked[row] ? 0 : group.sums[i] + (counts ? value : 0);
            group.counts[i] = marked[row] ? 0 : group.counts[i] + counts;
        }
    }
    return any ? table_without_rows(call, table, marked) : table;
}
