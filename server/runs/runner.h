/* Starts, tends and stops the thread pools, and all of their runs together. */
#pragma once

#include "server/runs/run.h"

/* Starts the pools, once `settings`, `store` and `resources` are set. Call runs_stop even if it
 * fails. */
bool runs_start(Runs *runs);
/* Queues the async runs that the last process left unfinished, and fails the others. */
bool runs_recover(Runs *runs);
/* About once a second: stops the runs whose clients have left, and retries unwritten rows. */
void runs_tend(Runs *runs);
/* Stops the async runs, which go on at the next start; with `all`, those that clients wait for too.
 */
void runs_drain(Runs *runs, bool all);
/* Finishes what is queued. The pools stay valid until runs_destroy. */
void runs_stop(Runs *runs);
void runs_destroy(Runs *runs);
