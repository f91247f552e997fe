/* Tables that show another in a changed form. */
#include "handlers/table/parse.h"

#include "handlers/table/units.h"

#include <math.h>

static Table *view_of(Call *call, const Table *table) {
    Table *view = table && call_ok(call) ? call_copy(call, table, sizeof *table) : NULL;
    if (view)
        view->columns = call_copy(call, table->columns, table->column_count * sizeof(Column));
    return call_ok(call) ? view : NULL;
}

const Table *table_whole_lines(Call *call, const Table *table) {
    if (!table || !table->ends_midway)
        return table;
    Table *view = view_of(call, table);
    if (!view)
        return NULL;
    view->ends_midway = false;
    view->row_count--;
    for (Column *column = view->columns; column < view->columns + view->column_count; column++)
        column->non_numbers -= isnan(column->values[view->row_count]) != 0;
    call_warn(call, "the last line, %zu, is cut short and left out",
              table_line(table, view->row_count));
    return view;
}

/* A copy of the items, one a row, that are not marked. */
static void *keep_rows(Call *call, const void *items, size_t size, size_t rows,
                       const bool *marked) {
    char *copy = call_alloc(call, rows, size), *end = copy;
    for (size_t row = 0; copy && row < rows; row++)
        if (!marked[row])
            end = mempcpy(end, (const char *)items + row * size, size);
    return copy;
}

const Table *table_without_rows(Call *call, const Table *table, const bool *marked) {
    Table *view = view_of(call, table);
    if (!view)
        return NULL;
    const size_t rows = table->row_count;
    view->ends_midway = false;
    view->records = keep_rows(call, table->records, sizeof(Record), rows, marked);
    for (Column *column = view->columns; column < view->columns + view->column_count; column++) {
        for (size_t row = 0; row < rows; row++)
            column->non_numbers -= marked[row] && isnan(column->values[row]);
        column->values = keep_rows(call, column->values, sizeof(double), rows, marked);
    }
    if (table->files)
        view->files = call_copy(call, table->files, table->file_count * sizeof(TableFile));
    if (!call_ok(call))
        return NULL;
    view->row_count = 0;
    for (size_t row = 0, file = 0; row < rows; view->row_count += !marked[row++])
        if (table->files && file < view->file_count && table->files[file].first_row == row)
            view->files[file++].first_row = view->row_count;
    return call_ok(call) ? view : NULL;
}

const Table *table_renamed(Field names, const Table *table) {
    Call *call = names.call;
    if (!field_given(names))
        return table;
    Table *view = field_object(names, NULL) ? view_of(call, table) : NULL;
    if (!view)
        return NULL;
    const char *name;
    json_t *value;
    json_object_foreach(names.json, name, value) {
        Field field = field_at(&names, name);
        size_t column = table_require_quantity(call, table, field_text(field));
        if (!*name || strlen(name) > TABLE_MAX_NAME)
            field_fail(names, "must have names of 1 to %d bytes", TABLE_MAX_NAME);
        if (!call_ok(call))
            return NULL;
        Column *own = &view->columns[column];
        if (*own->name && own->name != table->columns[column].name)
            field_fail(field, "names the same column as '%.80s'", own->name);
        /* A column that already had the new name loses it. A column's unit stays with its
         * numbers. */
        for (size_t i = 0; i < view->column_count; i++)
            if (view->columns[i].name == table->columns[i].name &&
                table_names_match(view->columns[i].name, name))
                view->columns[i].name = "";
        Span unit = table_unit(table, column).text;
        char *kept = span_size(unit) ? call_alloc(call, span_size(unit) + 1, 1) : NULL;
        own->unit = kept ? memcpy(kept, unit.begin, span_size(unit)) : NULL;
        own->name = name;
    }
    return call_ok(call) ? view : NULL;
}
