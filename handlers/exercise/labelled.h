/* Reads a training's table: its subjects, labels and channels. */
#pragma once

#include "handlers/exercise/model_json.h"
#include "handlers/exercise/rows.h"
#include "solvers/exercise/corpus.h"

enum {
    MAX_SUBJECTS = 1000
};

typedef enum {
    COLUMN_TIME,
    COLUMN_SUBJECT,
    COLUMN_LABEL,
    COLUMN_SET,
    COLUMN_ROLES
} ColumnRole;

typedef struct {
    const Table *table;
    size_t roles[COLUMN_ROLES]; /* columns, or TABLE_NO_COLUMN */
    Groups subjects, labels, sets;
    Series *series;
    size_t series_count;
    const char **channels; /* in the order of the request, or else of the table */
    const char **counters; /* numeric columns left out, since they count or identify rows */
    size_t counter_count;
} Labelled;

static inline bool labelled_has_role(const Labelled *data, size_t column) {
    for (size_t role = 0; role < COLUMN_ROLES; role++)
        if (data->roles[role] == column)
            return true;
    return false;
}

/* Sets the model's labels and channels. Its windowing is set already, and is cleared if the table
 * has no time. False with a problem. */
bool labelled_read(Call *call, const Table *table, ExerciseModel *model, Labelled *data);
