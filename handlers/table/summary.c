/* Finds the rows with which a spreadsheet sums up the others. */
#include "handlers/table/parse.h"

#include <math.h>
#include <sys/param.h>

enum {
    LEAST_SUMMED = 2, /* rows */
    LEAST_UNLABELLED = 4,
    MAX_FOOTER_ROWS = 12,
    LONGEST_LABEL = 40,
    JUDGED_COLUMNS = 100 /* the first; each cell that is read costs a search of its row */
};

static const double rounding = 0.006; /* of a mean that is shown with three digits */
static const double coarsest = 0.05;  /* and of one with two */

static const char bare_label[] = "grand overall sub of all value values standard dev";

static size_t judged_columns(const Table *table) {
    return MIN(table->column_count, JUDGED_COLUMNS);
}

/* A cell with a word such as Total, Average or Std. dev., or else an empty one. */
static Span find_label(const Table *table, size_t row, const char *side_words, size_t *column) {
    for (*column = 0; *column < judged_columns(table); ++*column) {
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

/* Of one column, over some rows. */
typedef struct {
    double count, sum, spread, low, high; /* spread: the squares about the mean */
} Tally;

static void add_value(Tally *tally, double value) {
    const double before = tally->count ? tally->sum / tally->count : value;
    tally->low = tally->count ? fmin(tally->low, value) : value;
    tally->high = tally->count ? fmax(tally->high, value) : value;
    tally->count++;
    tally->sum += value;
    tally->spread += (value - before) * (value - tally->sum / tally->count);
}

/* Half a unit of the last digit that the cell shows, as if it showed at least two. */
static double precision_of(Span cell, double value) {
    double half = 0.5;
    const char *at = cell.begin;
    while (at < cell.end && *at != '.' && *at != ',')
        at++;
    while (cell.end - at > 1 && is_digit(*++at))
        half /= 10;
    return fmin(half, coarsest * fabs(value)) + 1e-9 * fmax(fabs(value), 1);
}

typedef struct {
    size_t numbers;                        /* of a row's cells, */
    size_t sums, means, spreads, extremes; /* and those that equal the tally's */
} Agreement;

/* To the digits that are shown, or within `slack` of each value. */
static Agreement compare(const Table *table, size_t row, const Tally *tallies, double least_rows,
                         double slack) {
    Agreement found = {0};
    for (size_t i = 0; i < judged_columns(table); i++) {
        const Tally *tally = &tallies[i];
        const double value = table->columns[i].values[row];
        if (isnan(value) || tally->count < least_rows)
            continue;
        const double near =
            fmax(precision_of(table_cell(table, row, i), value), slack * fabs(value));
        const bool sum = value != 0 && fabs(value - tally->sum) <= near;
        const bool mean = fabs(value - tally->sum / tally->count) <= near;
        const bool spread = fabs(value - sqrt(tally->spread / (tally->count - 1))) <= near ||
                            fabs(value - sqrt(tally->spread / tally->count)) <= near;
        const bool extreme = value == tally->low || value == tally->high;
        found.numbers++;
        found.sums += sum;
        found.means += mean && !sum;
        found.spreads += spread;
        found.extremes += extreme;
        if (!sum && !mean && !spread && !extreme)
            break;
    }
    return found;
}

static bool agrees(Agreement found, size_t least_numbers) {
    return found.numbers >= least_numbers && found.sums + found.means == found.numbers;
}

/* Finds text in a numeric column, such as that of the bead numbers: a summary's label in any
 * language. */
static Span find_stray_text(const Table *table, size_t row) {
    for (size_t i = 0; i < judged_columns(table); i++) {
        if (!isnan(table->columns[i].values[row]) || !table_is_numeric(table, i))
            continue;
        Span cell = table_cell(table, row, i);
        if (span_size(cell) <= LONGEST_LABEL && !cell_is_missing(cell))
            return cell;
    }
    return span_of_text("");
}

/* A cell may say "average" as a bead's grade. So a labelled row is a summary only if its numbers
 * agree, or if it is the only one with that label and among the table's last rows. */
static bool is_footer(const Table *table, size_t row, size_t column, Span label,
                      size_t footer_start) {
    for (size_t other = 0; row >= footer_start && other < table->row_count; other++)
        if (other != row && spans_match(table_cell(table, other, column), label))
            return false;
    return row >= footer_start;
}

/* Whatever their labels, the rows from here to `end` are statistics of those above, and one is the
 * sum or the mean. */
static bool are_statistics(const Table *table, size_t row, size_t end, const Tally *all) {
    bool any = false;
    for (; row < end; row++) {
        Agreement found = compare(table, row, all, LEAST_UNLABELLED, 0);
        if (agrees(found, 2))
            any = true;
        else if (found.numbers < 2 || MAX(found.spreads, found.extremes) < found.numbers)
            return false;
    }
    return any;
}

const Table *table_without_summaries(Call *call, const Table *table) {
    const size_t rows = table->row_count, columns = judged_columns(table);
    bool *marked = call_alloc(call, rows, sizeof *marked), any = false, in_statistics = false;
    Tally *all = call_alloc(call, columns, sizeof *all),
          *group = call_alloc(call, columns, sizeof *group);
    if (!call_ok(call))
        return NULL;
    size_t footer_start = rows, column;
    while (footer_start > LEAST_SUMMED && rows - footer_start < MAX_FOOTER_ROWS &&
           span_size(find_label(table, footer_start - 1, bare_label, &column)))
        footer_start--;
    for (size_t row = 0; row < rows; row++) {
        const Span known = find_label(table, row, NULL, &column),
                   label = span_size(known) ? known : find_stray_text(table, row);
        const size_t least = span_size(known) ? 1 : 2;
        marked[row] = span_size(label) &&
                      (agrees(compare(table, row, group, LEAST_SUMMED, rounding), least) ||
                       agrees(compare(table, row, all, LEAST_SUMMED, rounding), least) ||
                       (span_size(known) && is_footer(table, row, column, label, footer_start)));
        in_statistics = in_statistics || (row + MAX_FOOTER_ROWS >= footer_start &&
                                          are_statistics(table, row, footer_start, all));
        if (marked[row])
            call_warn(call, "%s is a summary ('%.*s'), and is left out",
                      table_place(table, row).text, (int)span_size(label), label.begin);
        else if ((marked[row] = in_statistics && row < footer_start))
            call_warn(call,
                      "%s is a summary, such as the total or average of the rows above, and is "
                      "left out",
                      table_place(table, row).text);
        any |= marked[row];
        for (size_t i = 0; i < columns; i++) {
            const double value = table->columns[i].values[row];
            if (marked[row]) {
                group[i] = (Tally){0};
            } else if (!isnan(value)) {
                add_value(&all[i], value);
                add_value(&group[i], value);
            }
        }
    }
    return any ? table_without_rows(call, table, marked) : table;
}
