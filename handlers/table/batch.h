/* Turns cells into numbers, a batch of rows at a time. The lengths of cells vary at random, so a
 * loop over their letters would mispredict a branch in every other one. Instead, rows are split by
 * bit masks, and each column's plain numbers, such as -12.345, are read side by side in vectors.
 * Without the vectors, the benchmark's hour of CSV takes 28% more CPU. */
#pragma once

#include "handlers/table/record.h"

enum {
    BATCH_ROWS = 32,
    BATCH_REACH = 64 /* bytes: whatever they hold, so many must be readable past a row's end */
};

typedef struct {
    /* For each row, `pitch` apart, where its cells start; each ends a byte before the next. */
    const char **starts;
    size_t columns, pitch;
    size_t rows; /* 0 empties the batch */
} Batch;

/* False without memory. */
bool batch_open(Batch *batch, size_t columns, Arena *arena);

/* Adds a row, whose text must outlast the batch, to one that is not full, with empty cells once its
 * own run out. Returns how many it took, and leaves the others in `cells`. */
size_t batch_add(Batch *batch, Cells *cells);

/* One cell of such a row, trimmed; an empty one if it has too few. */
Span batch_find_cell(Cells row, size_t column);

/* Reads a column as cell_number would, but that doubtful points may go unnoted after a sure one.
 * Returns how many cells are no number, and so NaN. `values` has room up to a multiple of 4. */
size_t batch_read(const Batch *batch, size_t column, double *values, unsigned *marks);
