/* Takes a call of an operation through the lanes.
 *
 * A small request goes to the quick lane and a large one to the intake lane, and is answered from
 * there if its handler says that it is cheap. A costly or async one gets a row in the log, and then
 * waits in the long lane; but a costly control step has a lane of its own. */
#pragma once

#include "server/run.h"

/* On the I/O thread. As HttpHooks.serve. */
bool runner_submit(Exchange *exchange);

/* Starts a stored run again as the exchange's user. Takes the record over, and will finish the
 * exchange. */
void runner_replay(Exchange *exchange, RunRecord *original);

/* Queues the async runs that the last process left unfinished, and fails the others. */
bool runner_recover(Service *service);

/* These three are for whoever drives a long run. */

/* Passes it on to the remote workers or the long lane. */
void runner_queue(Run *run);
/* Marks it as running, in the log too. */
void runner_begin_attempt(Run *run);
/* Queues it after an attempt that gave no outcome, or fails it once too many have counted. */
void runner_requeue(Run *run, bool counts);

/* A waiting or remote run ends at once, on this thread; any other when its solver next reports. */
void runner_stop(Run *run, Stop reason);

/* Stops every registered run that `picks` holds for; it is called under the register's lock. */
void runner_stop_each(Service *service, bool (*picks)(const Run *run), Stop reason);
