/* The daemon's side of --nats: hands long runs to remote workers, as protocol.h describes.
 *
 * Runs wait in a lane of their own, where users take turns, and leave it only as workers have slots
 * free. A run that has left it is a ticket in the roster, and whoever takes the ticket out drives
 * the run again. One thread makes all calls to the broker. While the broker is down or no worker is
 * connected, runs go to the long lane.
 *
 * Each function takes NULL, for a daemon without --nats. */
#pragma once

#include "server/run.h"

typedef struct Remote Remote;

/* Sets `service->remote`, unless there is no --nats. False after logging the cause. */
bool remote_start(Service *service);

/* Takes the run over, unless it should run here. */
bool remote_take(Remote *remote, Run *run);

/* Gives back a run that was told to stop. False if another thread drives it, and will end it. */
bool remote_withdraw(Remote *remote, Run *run);

size_t remote_waiting(Remote *remote, const char *user);

/* Brings all runs back, for good: workers cannot reach a daemon that drains. Does not block. */
void remote_recall(Remote *remote);
/* Ends the threads, after remote_recall and before the long lane stops. */
void remote_stop(Remote *remote);
void remote_destroy(Remote *remote);
