/* Takes a call of an operation through the lanes.
 *
 * A small request goes to the quick lane, and is answered from there if its handler says that it is
 * cheap. A costly, large or async one gets a row in the log first, and then waits in the long lane.
 */
#pragma once

#include "server/run.h"

/* On the I/O thread. As HttpHooks.serve. */
bool runner_submit(Exchange *exchange);

/* Starts a stored run again as the exchange's user. Takes the record over, and will finish the
 * exchange. */
void runner_replay(Exchange *exchange, RunRecord *original);

/* Queues the async runs that the last process left unfinished, and fails the others. */
bool runner_recover(Service *service);

/* A waiting run ends at once, on this thread; a running one ends when its solver next reports. */
void runner_stop(Run *run, Stop reason);

/* Stops every registered run that `picks` holds for; it is called under the register's lock. */
void runner_stop_each(Service *service, bool (*picks)(const Run *run), Stop reason);

/* Sends the requests that waited on this run's Idempotency-Key round again. */
void runner_retry_repeats(Run *run);
