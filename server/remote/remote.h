/* The daemon's side of --nats: hands queued runs to remote workers, as protocol.h describes.
 *
 * Runs wait in the batch pool, where users take turns, and are borrowed from it only as workers
 * have slots free. A borrowed run has a ticket, and whoever takes the ticket out owns the run
 * again. One thread makes all calls to the broker. While the broker is down or no worker is
 * connected, the pool keeps its runs.
 *
 * Each function takes NULL, for a daemon without --nats. */
#pragma once

#include "server/runs/run.h"

typedef struct Remote Remote;

/* Sets `*remote`, unless there is no --nats. False after logging the cause. */
bool remote_start(Remote **remote, Runs *runs);

/* Brings all runs back, for good: workers cannot reach a daemon that drains. Does not block. */
void remote_recall(Remote *remote);
/* Ends the thread, after remote_recall and before the pools stop. */
void remote_stop(Remote *remote);
void remote_destroy(Remote *remote);
