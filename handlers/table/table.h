/* The one reader of tables: CSV as people save it (docs/tables.md), parsed once into columns.
 *
 * A table is immutable, so threads share it. Rows count from 0 and leave out the header and blank
 * lines. A bad cell is an error only when its column is read, and the problem then names line and
 * column. Functions that take a call do nothing once it has a problem, so they can be chained:
 *
 *     const double *x = table_numbers(call, table, table_require(call, table, "x"), -1e6, 1e6);
 *
 * What they return lives as long as the call and the table do. */
#pragma once

#include "handlers/requests/call.h"

#define TABLE_NO_COLUMN SIZE_MAX
#define TABLE_TEXT_LIMIT (256 * MIB)

enum {
    TABLE_MAX_COLUMNS = 4096,
    TABLE_MAX_ROWS = 10000000,
    TABLE_MAX_CELLS = 50000000,
    TABLE_MAX_NAME = 255 /* bytes */
};

typedef struct Table Table;

/* The call's CSV body, or else the stored dataset that the field names; at least one row. NULL with
 * a problem. */
const Table *call_table(Field dataset);
/* The CSV body alone, likewise. A ResourceType's `load` may use it, and copies what it keeps. */
const Table *call_body_table(Call *call);
/* The stored dataset alone, likewise. */
const Table *call_dataset(Field dataset);

size_t table_rows(const Table *table);
size_t table_columns(const Table *table);
/* As the header spells it, without spaces around; "" for an unnamed column. */
const char *table_name(const Table *table, size_t column);
/* The line of the file, from 1, where the row starts. */
size_t table_line(const Table *table, size_t row);

/* Equal but for letter case, and for spaces around or in place of underscores. */
bool table_names_match(const char *a, const char *b);
/* The column of that name, or TABLE_NO_COLUMN. A name that two columns share fails when read. */
size_t table_find(const Table *table, const char *name);
/* Likewise, but a missing column is a 422 that names the nearest. */
size_t table_require(Call *call, const Table *table, const char *name);

/* How many of a column's cells are finite numbers. */
size_t table_number_count(const Table *table, size_t column);
/* Most of its cells are numbers. One bad cell must not make a column look like a note that can be
 * ignored, so table_numbers may still refuse it. */
bool table_is_numeric(const Table *table, size_t column);

/* A whole column, each value finite and within the bounds; no copy. NULL with a problem. */
const double *table_numbers(Call *call, const Table *table, size_t column, double low, double high);
/* Seconds as written (within 1e11 of 0), or ISO 8601 as seconds since 1970. NULL with a problem. */
const double *table_times(Call *call, const Table *table, size_t column);
/* A column of labels, as written ("007" stays so); an empty or NA cell is refused. Equal cells in
 * consecutive rows share one pointer. NULL with a problem. */
const char *const *table_texts(Call *call, const Table *table, size_t column);
/* One cell, whatever it holds; "" with a problem. It searches the row, so it is not for loops. */
const char *table_text(Call *call, const Table *table, size_t row, size_t column);

/* A 422: "line 7, column 'x': " and the message. Always false. */
bool table_fail(Call *call, const Table *table, size_t row, size_t column, const char *format, ...)
    PRINTF_LIKE(5, 6);
