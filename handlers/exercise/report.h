/* Writes classify's `windows`, `repetitions` and `summary` as the windows come. */
#pragma once

#include "handlers/exercise/model_json.h"
#include "solvers/exercise/stream.h"

enum {
    MAX_REPORTED_WINDOWS = 500000
};

typedef struct {
    Call *call;
    const ExerciseModel *model;
    bool of_vectors;     /* a verdict's channel is then a feature */
    const char *subject; /* written with each window unless NULL */
    const char *set;     /* likewise */
    Buffer repetitions;
    size_t windows[WINDOW_STATUS_COUNT];
    size_t label_windows[MAX_LABELS], label_repetitions[MAX_LABELS];
    Ticks ticks[WINDOW_STATUS_COUNT];
    Verdict first_refusal;
} ExerciseReport;

extern const char *const fault_reasons[FAULT_COUNT];

void report_begin(ExerciseReport *report);
/* A StreamOutput's `report`, with a ExerciseReport for its context. */
void report_window(void *context, const WindowReport *window);
/* Call it after every report_begin. */
void report_end(ExerciseReport *report);
