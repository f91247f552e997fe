/* Writes classify's `windows`, `repetitions`, `summary` and `score` as the windows come. */
#pragma once

#include "handlers/exercise/scorecard.h"

enum {
    MAX_REPORTED_WINDOWS = 500000
};

typedef struct {
    Call *call;
    const ExerciseModel *model;
    bool of_vectors;     /* a verdict's channel is then a feature */
    const char *subject; /* written with each window unless NULL */
    const char *set;     /* likewise */
    Scorecard *card;     /* may be NULL */
    Buffer repetitions;
    size_t windows[WINDOW_STATUS_COUNT];
    size_t label_windows[MAX_LABELS], label_repetitions[MAX_LABELS];
    Ticks ticks[WINDOW_STATUS_COUNT];
    Verdict first_refusal;
    size_t refusals; /* but for those of a low rate, which have their own warning */
    size_t sampled_windows, slow_windows, ways[WAYS_OF_WEARING];
    float slow_rate; /* the highest among those */
} ExerciseReport;

extern const char *const fault_reasons[FAULT_COUNT];

void report_begin(ExerciseReport *report);
/* These two are for a StreamOutput, with an ExerciseReport for its context. */
void report_window(void *context, const WindowReport *window);
void report_repetition(void *context, const RepetitionReport *repetition);
/* Call it after every report_begin. */
void report_end(ExerciseReport *report);
