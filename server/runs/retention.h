/* Deletes old runs as the --keep flags say, and warns days before control steps fill the disk. */
#pragma once

#include "server/runs/run.h"

/* Start from {.runs = ...}. */
typedef struct {
    Runs *runs;
    long unreported;
    int64_t report_at_us, warn_at_us;
    int64_t sampled_us, sampled_bytes; /* the step log's size, up to an hour ago */
    _Atomic int64_t step_seconds_left; /* at that rate; 0 while it does not grow */
} Retention;

void retention_enforce(Retention *retention);
