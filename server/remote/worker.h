/* `robosolve worker`: computes a daemon's long runs, and keeps nothing of them.
 *
 * The main thread sends heartbeats, a second pulls run ids from the broker while a slot is free,
 * and each slot's run has a thread of the pool. */
#pragma once

#include "server/settings.h"

/* Works until SIGTERM or SIGINT. False if it could not start, or the daemon refused it. */
bool worker_run(const Settings *settings);
