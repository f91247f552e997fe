/* Splits text into records. libcsv reads every record that holds a quote; any other is just its
 * line, and is not copied. */
#pragma once

#include "base/arena.h"
#include "handlers/table/cell.h"

#include <csv.h>
#include <stdint.h>

/* Cells with `separator` between them, free of quoting. */
typedef struct {
    const char *text;
    uint32_t size;
    unsigned line : 29; /* from 1; a body of line ends has 2^28 */
    bool unquoted : 1;  /* by libcsv: the separator is then NUL */
} Record;

typedef struct {
    Span rest;
    char separator;
    unsigned line;
    const char *next_feed, *next_return, *next_quote; /* `rest` has none before these */
    struct csv_parser parser;
    Arena *arena;
    char *spare; /* where the next unquoted cell goes */
    bool record_ended;
    bool bad_quotes, out_of_memory; /* why reading stopped early */
} RecordReader;

/* Records last as long as the text and the arena. */
void record_reader_open(RecordReader *reader, Span text, char separator, Arena *arena);
void record_reader_close(RecordReader *reader);
/* False at the end. After a failure, `record` has the line where it began. At least as
 * many bytes as are left in `rest` can be read past a record, unquoted or not. */
bool record_read(RecordReader *reader, Record *record);

/* Walks over a record's cells. */
typedef struct {
    const char *at, *end; /* `at` is NULL after the last cell */
    char separator;
} Cells;

static inline Cells record_cells(Record record, char separator) {
    return (Cells){record.text, record.text + record.size, record.unquoted ? '\0' : separator};
}

/* The next cell, trimmed; an empty one once there are no more. */
Span cells_next(Cells *cells);
