/* The life of a run. Every change of its state is made in states.c.
 *
 *     submitted -> prepared --------- quick ---------> computed -> committed -> answered
 *                     \-> queued (has a row) -> running -/
 *
 * It is prepared in the control pool if it is a robot's step, and otherwise in the requests pool. A
 * quick run is computed there at once. A costly or async one gets a row, and waits for the batch
 * pool or a remote worker. A restart or a lost worker sends a running one back to the queue. A
 * client is answered only after the commit, except that a step waits just a few milliseconds for
 * it. */
#pragma once

#include "server/runs/run.h"

/* Takes over a record with its owner, flags, key and request. It never blocks. */
void runs_submit(Runs *runs, const Operation *operation, RunRecord *record, RunClient client);

/* Takes up a run that the last process left unfinished: queues an async one, and fails any other.
 */
bool run_resume(Runs *runs, int64_t id);

/* Tries again to write the rows of ended runs that the database refused. */
void runs_retry_rows(Runs *runs);

/* A waiting or remote run ends at once, on this thread; any other when its solver next reports. */
void run_stop(Run *run, StopReason reason);

/* For remote workers. While runs are lent, the batch pool leaves them for runs_borrow, which gives
 * the next one or NULL. The borrower owns it, and must end or requeue it. */
void runs_lend(Runs *runs, bool lent);
Run *runs_borrow(Runs *runs);

/* Marks the run as running, and has it prepared. False leaves the problem in its outcome. */
bool run_begin_attempt(Run *run);
/* Ends it from its outcome. */
void run_end(Run *run);
/* Queues it again. It fails once too many attempts have `counted`. */
void run_requeue(Run *run, bool counted);
