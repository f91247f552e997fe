/* Deletes old runs as the --keep flags say, and warns days before control steps fill the disk. */
#pragma once

#include "server/runs/run.h"

/* Start from {.runs = ...}. */
typedef struct {
    Runs *runs;
    int64_t epoch_us, steady_us; /* the date that ages were last counted to, and when that was */
    long unreported;
    int64_t report_at_us, warn_at_us;
    int64_t sampled_us, sampled_bytes; /* the step log's size, up to an hour ago */
    _Atomic int64_t step_seconds_left; /* at that rate; 0 while it does not grow */
} Retention;

/* The date to count ages to, given the two clocks' readings. It gains on a clock that has jumped
 * forward only as fast as time passes, so that a wrong date does not empty the log. */
int64_t retention_date(Retention *retention, int64_t epoch_us, int64_t steady_us);

void retention_enforce(Retention *retention);
