/* The samples that a request gives to classify: a table, or JSON columns. */
#pragma once

#include "handlers/exercise/model_json.h"
#include "handlers/exercise/rows.h"

typedef struct {
    const Table *table; /* NULL for JSON columns */
    Field columns;
} SampleSource;

typedef struct {
    Recording all; /* by subject, then time; as written, for a model of ready-made vectors */
    Groups subjects;
} Samples;

size_t source_rows(const SampleSource *source);

/* Reads the model's channels, and checks each subject's recording. False with a problem. */
bool samples_read(Call *call, const SampleSource *source, const ExerciseModel *model,
                  Samples *samples);
