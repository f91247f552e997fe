/* When each row of a recording was sampled: by its clock, or at the request's `rate`. */
#pragma once

#include "handlers/exercise/rows.h"
#include "handlers/table/clock.h"

#define MOST_RATE 1e5 /* Hz */

typedef struct {
    ClockForm form;
    double rate; /* Hz; 0 unless the request gives it */
} Timing;

Timing timing_read(Call *call);

/* The column that the request's `time_column` names, or `usual`, or any other clock, if any. */
size_t timing_find_column(Call *call, const Table *table, const char *usual);

/* Seconds for each row, or NaN. Each subject's set, and each file, has a clock of its own. `clock`
 * is in seconds, or NULL under a rate. `table` may be NULL. NULL with a problem. */
const double *timing_times(Call *call, Timing timing, const Table *table, const double *clock,
                           const Groups *subjects, const Groups *sets, size_t rows);
