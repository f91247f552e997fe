/* How a run ends: its outcome is committed, with any model, and only then is its client answered.
 */
#pragma once

#include "server/run.h"

/* Ends the run from `run->outcome`, and drops the driver's reference. */
void run_end(Run *run);

/* Ends the run as failed, with this problem. */
void run_end_failed(Run *run, Status status, const char *detail);

/* Tries again to commit a run that maintenance_park was given. If that works, or `last` is set, the
 * run is retired and this returns true. */
bool run_end_retry(Run *run, bool last);

extern const char server_stopped_detail[];

void respond_run_id(Exchange *exchange, int64_t id);

/* Answers as the operation did, from a record whose result is loaded. Takes the result over. */
bool respond_result(Exchange *exchange, RunRecord *record);

/* The 202 for an async run. */
bool respond_accepted(Exchange *exchange, int64_t id, RunStatus status);
