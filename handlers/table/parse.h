/* The inside of a table, and how one is made. */
#pragma once

#include "handlers/table/record.h"
#include "handlers/table/table.h"

/* What a table of several files tells of each row's path, in columns of its own. */
typedef enum {
    PATH_NONE,
    PATH_FILE,
    PATH_FOLDER,
    PATH_PARENT_FOLDER,
    PATH_PART_COUNT
} PathPart;

typedef struct {
    const char *name;
    const char *unit;   /* from a row of units, or NULL */
    double *values;     /* NaN where a cell is no number */
    size_t non_numbers; /* how many those are */
    unsigned marks;     /* the Mark flags of its numbers */
    PathPart path_part;
} Column;

/* One of the files whose rows a table holds. */
typedef struct {
    const char *path;
    const Table *table;
    size_t first_row;
    size_t *columns; /* its own for each of the whole's, or TABLE_NO_COLUMN */
} TableFile;

struct Table {
    Record *records; /* one a row, each with BATCH_REACH: text is looked up there on demand */
    Column *columns;
    size_t row_count, column_count;
    char separator;
    unsigned header_line;
    unsigned marks;   /* of all columns */
    bool ends_midway; /* the last line looks cut short */
    TableFile *files; /* NULL for one file */
    size_t file_count;
};

/* Parses UTF-8 text, which the table points into. `separator` is 0 unless it is known. */
bool table_parse(Call *call, Arena *arena, Span text, char separator, Table *table);

/* Makes one table of the files, which have `path` and `table` set, with each name as one column. */
bool table_stack(Call *call, Arena *arena, TableFile *files, size_t count, Table *table);

/* Reads the call's body, in any format. Unless `copy` is set, the table may point into the call. */
bool table_read_body(Call *call, Arena *arena, bool copy, Table *table);

/* Puts the file's path in front of the call's problem. Always false. */
bool call_name_file(Call *call, const char *path);

/* The cell of a table of several files. */
Span stack_cell(const Table *table, size_t row, size_t column);

/* Whether the column can be read: there is no problem yet, and no other has its name. */
bool column_is_readable(Call *call, const Table *table, size_t column);

/* A 422 that says what was `wanted` and what the cell holds, then the advice. Always false. */
bool cell_refuse(Call *call, const Table *table, size_t row, size_t column, const char *wanted,
                 const char *advice);
