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

/* Starts the pools, for runs whose first three members are set. Stop it in any case. */
bool runs_start(Runs *runs);
/* Queues the async runs that the last process left unfinished, and fails the others. */
bool runs_recover(Runs *runs);
/* Stops the runs that go on at the next start or, with `all`, those that clients wait for too. */
void runs_drain(Runs *runs, bool all);
/* Finishes what is queued. The pools stay valid until runs_destroy. */
void runs_stop(Runs *runs);
void runs_destroy(Runs *runs);

/* Takes over a record with its owner, flags, key and request. It never blocks. */
void runs_submit(Runs *runs, const Operation *operation, RunRecord *record, RunClient client);

/* Answers the steps whose commits are late, and lets others pass a step that is slow. Returns in
 * how many microseconds to call it again, or -1 until the next runs_submit. It never blocks. */
int64_t runs_answer_late_steps(Runs *runs);

/* About once a second: stops the runs whose clients have left, and retries unwritten rows. */
void runs_tend(Runs *runs);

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
