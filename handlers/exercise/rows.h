/* Sorts a table's rows into recordings. */
#pragma once

#include "handlers/table/table.h"
#include "solvers/exercise/window.h"

/* The distinct texts of a column, sorted, and which of them each row has. */
typedef struct {
    const char **names;
    size_t count;
    size_t *of_row;
} Groups;

/* For TABLE_NO_COLUMN, one group named NULL that has all `rows`. False with a problem. */
bool groups_read(Call *call, const Table *table, size_t column, size_t rows, Groups *groups);

/* The row numbers in order of key, then of time (`times` may be NULL), then as written. */
const size_t *rows_sort(Call *call, const size_t *keys, const double *times, size_t count);

/* Takes the rows that share the first one's key off the front of `rest`. */
Recording rows_take(Recording *rest, const size_t *keys);

/* Refuses a recording whose clock is not in seconds, or that is several recordings on one clock;
 * `advice` then ends the message. `table` gives line numbers, or is NULL. */
bool recording_check(Call *call, const Table *table, const Recording *recording, size_t channels,
                     const Windowing *windowing, const char *advice);
