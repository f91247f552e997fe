/* Turns cells into numbers, a batch of rows at a time. The lengths of cells vary at random, so a
 * loop over their letters would mispredict a branch in every other one. Instead, rows are split by
 * bit masks, and each column's plain numbers, such as -12.345, are read side by side in vectors. */
#pragma once

#include "handlers/table/record.h"

enum {
    BATCH_ROWS = 24, /* whole cache lines of values; a power of two would crowd a few cache sets */
    BATCH_REACH = 64 /* bytes: whatever they hold, so many must be readable past a row's end */
};

/* The cells of one column, untrimmed. */
typedef struct {
    const char *begins[BATCH_ROWS];
    int64_t sizes[BATCH_ROWS];
} Batch;

/* Deals a row's cells into one `slot` of each column's batch, and empty ones once they run out.
 * Returns how many it took, and leaves the others in `cells`. */
size_t batch_deal(Batch *batches, size_t columns, size_t slot, Cells *cells);

/* Reads the first `count` cells as cell_number would, but that doubtful points may go unnoted after
 * a sure one. Returns how many are no number, and so NaN. `values` has room up to a multiple of 4.
 */
size_t batch_read(Batch *batch, size_t count, double *values, unsigned *marks);
