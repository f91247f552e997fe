/* Answers each client exactly once: when its run is committed or, for a control step, when that
 * takes too long. */
#pragma once

#include "server/runs/run.h"

/* Whoever takes the client must tell it. Its `answer` is NULL if another thread was first. */
RunClient run_take_client(Run *run);
void client_tell(RunClient client, RunAnswer answer);

/* Starts a step's wait for its commit, and counts it in `backlog_bytes`. False if too many are
 * waiting already. */
bool step_join_backlog(Run *run);

/* Answers the steps whose commits are late, and lets others pass a step that is slow. Returns in
 * how many microseconds to call it again, or -1 until the next runs_submit. It never blocks. */
int64_t runs_answer_late_steps(Runs *runs);
