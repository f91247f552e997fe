/* The samples that a request gives to classify: a table, or JSON columns. */
#pragma once

#include "handlers/exercise/model_json.h"
#include "handlers/exercise/rows.h"

typedef struct {
    const Table *table; /* NULL for JSON columns */
    Field columns;
    bool is_calibration; /* the columns for sets and labels are not looked for */
} SampleSource;

typedef struct {
    Recording all; /* by subject, set and time; as written, for a model of ready-made vectors */
    const size_t *keys; /* for rows_take: each subject's set is one recording */
    size_t recording_count;
    Groups subjects, sets;
    Groups labels; /* none without such a column; a row that has no label is in the group "" */
    size_t rows;   /* of the source */
    double rate;   /* that the request gave in place of a clock, or 0 */
} Samples;

size_t source_rows(const SampleSource *source);

/* Reads the model's channels, and checks each recording. False with a problem. */
bool samples_read(Call *call, const SampleSource *source, const ExerciseModel *model,
                  Samples *samples);

/* Moves a live batch's times on past `latest`, where they are counted at a rate or their clock has
 * wrapped. False with a problem. */
bool samples_follow(Call *call, Samples *samples, double latest);
