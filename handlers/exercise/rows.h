/* Sorts a table's rows into recordings (docs/recordings.md). */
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
/* From one text a row. */
bool groups_of_texts(Call *call, const char *const *texts, size_t rows, Groups *groups);

/* Each file of an archive is a set, named by its path. Files that have different ones of the
 * channels, which are columns, are the sensors of one set, and pair up in the order of their
 * paths. False with a problem. */
bool groups_of_files(Call *call, const Table *table, const size_t *channels, size_t count,
                     Groups *sets);

/* The column that the request's `subject_column` names, or one with a usual name, if any. */
size_t subjects_find(Call *call, const Table *table);

/* The rows in order of key, then of time (`times` may be NULL), then as written. It leaves out
 * those whose time is NaN. Empty with a problem. */
Recording rows_sort(Call *call, const size_t *keys, const double *times, size_t count);

/* Takes the rows that share the first one's key off the front of `rest`. */
Recording rows_take(Recording *rest, const size_t *keys);
