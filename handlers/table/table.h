/* The one reader of tables: files as people save them (docs/tables.md), parsed once into columns.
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
#include "handlers/table/cell.h"

#define TABLE_NO_COLUMN SIZE_MAX
#define TABLE_TEXT_LIMIT (256 * MIB)

enum {
    TABLE_MAX_COLUMNS = 4096,
    TABLE_MAX_ROWS = 10000000,
    TABLE_MAX_CELLS = 50000000,
    TABLE_MAX_NAME = 255 /* bytes */
};

typedef struct Table Table;

/* The call's body, or else the stored dataset that the field names; at least one row. NULL with
 * a problem. */
const Table *call_table(Field dataset);
/* The body alone, which must be one file. A ResourceType's `load` may use it, and copies what it
 * keeps. */
const Table *call_body_table(Call *call);
/* The stored dataset alone, likewise. */
const Table *call_dataset(Field dataset);

size_t table_rows(const Table *table);
size_t table_columns(const Table *table);
/* As the header spells it, without spaces around; "" for an unnamed column. */
const char *table_name(const Table *table, size_t column);
/* The line of the file, from 1, where the row starts. */
size_t table_line(const Table *table, size_t row);

/* The row's line, and its file if there are several, for a message. */
typedef struct {
    char text[200];
} TablePlace;
TablePlace table_place(const Table *table, size_t row);

/* An archive's files follow one another, in the order of their paths; any other table has one. */
size_t table_file_count(const Table *table);
size_t table_file_of(const Table *table, size_t row);
/* For the file after the last, the number of rows. */
size_t table_file_start(const Table *table, size_t file);
const char *table_file_path(const Table *table, size_t file);
bool table_file_has(const Table *table, size_t file, size_t column);

/* Views, which last as long as the call. Each is NULL with a problem. */

/* Without a last line that was cut short, as when a logger is switched off; it warns of that. */
const Table *table_whole_lines(Call *call, const Table *table);
/* Without the rows that are marked, which must not be all. */
const Table *table_without_rows(Call *call, const Table *table, const bool *marked);
/* Without the rows that sum up others, such as a Total or an Average; it warns of each. */
const Table *table_without_summaries(Call *call, const Table *table);
/* With the names that an object {new name: column} gives, if the field is there. */
const Table *table_renamed(Field names, const Table *table);

/* Equal but for letter case, and for spaces around or in place of underscores. */
bool table_names_match(const char *a, const char *b);
bool spans_match(Span a, Span b);
/* Likewise, and but for a stray period, comma, colon or semicolon at the end. */
bool table_labels_match(const char *a, const char *b);
/* Whether the name has one of the main words, and no others but the side words. Each list has
 * spaces between its words; NULL allows any side word. */
bool name_is_made_of(Span name, const char *main_words, const char *side_words);
/* The first filled column named for one of the nouns, as "subject_id" is for "subject". */
size_t table_find_identifier(const Table *table, const char *nouns);
/* The column of that name, or TABLE_NO_COLUMN. A name that two columns share fails when read. */
size_t table_find(const Table *table, const char *name);
/* Likewise, but a missing column is a 422 that names the nearest. */
size_t table_require(Call *call, const Table *table, const char *name);

/* How many of a column's cells are finite numbers. */
size_t table_number_count(const Table *table, size_t column);
/* Most of its cells are numbers. One bad cell must not make a column look like a note that can be
 * ignored, so table_numbers may still refuse it. */
bool table_is_numeric(const Table *table, size_t column);
/* Each cell is a number, or empty or NA. */
bool table_has_only_readings(const Table *table, size_t column);

/* A whole column, each value finite and within the bounds; no copy. NULL with a problem. */
const double *table_numbers(Call *call, const Table *table, size_t column, double low, double high);
/* Likewise, but an empty or NA cell is NaN. */
const double *table_readings(Call *call, const Table *table, size_t column, double low,
                             double high);
/* A clock in any form that clock.h reads, as seconds. NULL with a problem. */
const double *table_times(Call *call, const Table *table, size_t column);
/* A column of labels, as written ("007" stays so); an empty or NA cell is refused. Equal cells in
 * consecutive rows share one pointer. NULL with a problem. */
const char *const *table_texts(Call *call, const Table *table, size_t column);
/* Likewise, but an empty or NA cell is "". */
const char *const *table_notes(Call *call, const Table *table, size_t column);
/* One cell, trimmed, whatever it holds. It searches the row. */
Span table_cell(const Table *table, size_t row, size_t column);
/* A copy of it; "" with a problem. */
const char *table_text(Call *call, const Table *table, size_t row, size_t column);

/* A 422: "line 7, column 'x': " and the message. Always false. */
bool table_fail(Call *call, const Table *table, size_t row, size_t column, const char *format, ...)
    PRINTF_LIKE(5, 6);
