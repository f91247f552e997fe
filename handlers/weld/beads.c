#include "handlers/weld/beads.h"

#include "handlers/table/units.h"
#include "handlers/weld/setting.h"

#include <stdlib.h>

enum {
    FEW_SIZES = 3 /* such as wires of "1.0 mm" and "1.2 mm", which may well be categories */
};

static bool check_rows(Call *call, const Table *table, size_t most) {
    return table_rows(table) <= most ||
           call_fail(call, STATUS_TOO_LARGE, "the table has %zu beads, and the limit is %zu%s",
                     table_rows(table), most, most < WELD_MAX_ROWS ? " with a preset" : "");
}

static bool is_listed(Field list, const char *name) {
    for (size_t i = 0; i < json_array_size(list.json); i++)
        if (table_names_match(field_text(field_item(&list, i)), name))
            return true;
    return false;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* What follows the number that a text starts with; NULL if it starts with none. */
static const char *after_number(const char *text) {
    const char *digits = text + strspn(text, "+-$");
    return is_digit(*digits) ? digits + strspn(digits, "0123456789.,' \xC2\xA0") : NULL;
}

/* Numbers that are all written with one unit, or with separators for thousands. */
static bool are_quantities(const char *const *names, size_t count) {
    const char *unit = after_number(names[0]);
    for (size_t k = 0; k < count; k++)
        if (!after_number(names[k]) || strcmp(after_number(names[k]), unit) != 0)
            return false;
    return count > FEW_SIZES || !*unit;
}

static void refuse_text(Call *call, const Table *table, size_t row, size_t column) {
    table_fail(call, table, row, column,
               "expected a number, not '%.40s'; write plain digits, without units or thousands "
               "separators, or list the column in categories",
               table_text(call, table, row, column));
}

/* In order, so that the order of the rows changes nothing. */
static void collect_categories(Call *call, const Table *table, size_t column, bool listed,
                               NamedModel *named, size_t input) {
    uint8_t *levels = named->model.region.ranges.levels;
    const size_t first = first_category(levels, input);
    const char *const *texts = table_texts(call, table, column);
    const char **names = named->categories + first;
    size_t count = 0, row = 0;
    for (; texts && row < table_rows(table); row++) {
        if (weld_find_category(names, count, texts[row]) < count)
            continue;
        if (first + count == WELD_MAX_CATEGORIES || strlen(texts[row]) > TABLE_MAX_NAME)
            break;
        names[count++] = texts[row];
    }
    if (count && !listed && are_quantities(names, count))
        refuse_text(call, table, 0, column);
    if (texts && row < table_rows(table))
        table_fail(call, table, row, column,
                   "the inputs may have %d categories between them, each of at most %d bytes",
                   WELD_MAX_CATEGORIES, TABLE_MAX_NAME);
    qsort(names, count, sizeof *names, compare_names);
    levels[input] = (uint8_t)count;
}

static void survey_quantity(Call *call, const Table *table, size_t column, NamedModel *named,
                            size_t input) {
    const Span unit = table_unit_below(table, column);
    if (span_size(unit) <= WELD_MAX_UNIT)
        memcpy(named->units[input], unit.begin, span_size(unit));
    if (!table_has_only_readings(table, column)) {
        size_t row = 0;
        while (cell_is_missing(table_cell(table, row, column)) ||
               cell_number(table_cell(table, row, column), &(double){0}, &(unsigned){0}))
            row++;
        refuse_text(call, table, row, column);
    }
    const double *values = table_numbers(call, table, column, -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
    size_t zeros = 0, ones = 0;
    for (size_t row = 0; values && row < table_rows(table); row++) {
        zeros += values[row] == 0;
        ones += values[row] == 1;
    }
    named->steps[input] = zeros && ones && zeros + ones == table_rows(table);
}

const Table *beads_survey(Call *call, const Table *table, size_t most, NamedModel *named) {
    Field list = field_at(&call->root, "categories");
    for (size_t i = 0, count = field_given(list) ? field_array(list, 0, WELD_MAX_INPUTS) : 0;
         i < count; i++)
        field_choice(field_item(&list, i), named->inputs.names, named->inputs.count);
    if (!check_rows(call, table, most) || !(table = table_without_summaries(call, table)))
        return NULL;
    for (size_t i = 0; i < named->inputs.count && call_ok(call); i++) {
        const size_t column = table_require(call, table, named->inputs.names[i]);
        const bool listed = is_listed(list, named->inputs.names[i]);
        if (!call_ok(call))
            break;
        if (listed || !(table_is_numeric(table, column) || table_has_only_readings(table, column)))
            collect_categories(call, table, column, listed, named, i);
        else
            survey_quantity(call, table, column, named, i);
    }
    return call_ok(call) ? table : NULL;
}

/* Two spellings must not lead to one column. */
static size_t claim_column(Call *call, const Table *table, const char *name, bool *used) {
    size_t column = table_require(call, table, name);
    if (call_ok(call) && used[column])
        call_fail(call, STATUS_INVALID, "the column '%s' is named twice among inputs and outputs",
                  table_name(table, column));
    if (call_ok(call))
        used[column] = true;
    return column;
}

bool beads_read(Call *call, const Table *table, size_t most, const NamedModel *named,
                Sample *samples) {
    const size_t rows = table_rows(table), inputs = named->inputs.count;
    double *settings =
        check_rows(call, table, most) ? call_alloc(call, rows * inputs, sizeof *settings) : NULL;
    bool used[TABLE_MAX_COLUMNS] = {false};
    for (size_t i = 0; settings && i < inputs; i++) {
        const double *values = weld_read_column(
            call, table, claim_column(call, table, named->inputs.names[i], used), named, i);
        for (size_t row = 0; values && row < rows; row++)
            settings[row * inputs + i] = values[row];
    }
    for (size_t i = 0; settings && i < named->outputs.count; i++) {
        const double *values =
            table_numbers(call, table, claim_column(call, table, named->outputs.names[i], used),
                          -WELD_VALUE_LIMIT, WELD_VALUE_LIMIT);
        samples[i] =
            (Sample){rows, inputs, settings,
                     .measured = values ? call_copy(call, values, rows * sizeof *values) : NULL};
        memcpy(samples[i].levels, named->model.region.ranges.levels, sizeof samples[i].levels);
    }
    return call_ok(call);
}
