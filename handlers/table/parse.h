/* The inside of a table, and how one is made. */
#pragma once

#include "handlers/table/record.h"
#include "handlers/table/table.h"

typedef struct {
    const char *name;
    double *values;     /* NaN where a cell is no number */
    size_t non_numbers; /* how many those are */
    unsigned marks;     /* the Mark flags of its numbers */
} Column;

struct Table {
    Record *records; /* one a row, each with BATCH_REACH: text is looked up there on demand */
    Column *columns;
    size_t row_count, column_count;
    char separator;
    unsigned header_line;
    unsigned marks; /* of all columns */
};

/* Parses the call's body into the arena. Unless `copy` is set, the table points into the body. */
bool table_parse(Call *call, Arena *arena, bool copy, Table *table);
