/* What a run writes: its result, its row, its payload files and any model. For the run's owner. */
#pragma once

#include "server/runs/run.h"

/* Makes the record's status and result from the outcome, whose reply it takes. */
void journal_set_result(Run *run, RunStatus status);

/* Why the run's bodies may not be stored now, or NULL. */
const char *journal_obstacle(Run *run);

/* Writes the bodies that need files, and are not written yet. */
bool journal_save_payloads(Run *run);

/* A Change: inserts the run's row or, once it has one, updates it. */
bool journal_write_row(Database *database, void *run);
bool journal_update(Run *run);

/* Gives a queued run its row. An async one's is flushed too. */
WriteResult journal_accept(Run *run);

/* Commits a training's model and its success together, so that neither is ever there without the
 * other. A replay only names the model that the first run stored. False leaves the row to write. */
bool journal_store_model(Run *run);

/* The answer of a run that is in the log; it takes the record's result. */
RunAnswer journal_answer(RunRecord *record);
/* The answer of one that is not, or not yet, with a warning that gives the reason. Unless told to
 * `take` the result, it only reads the run. */
RunAnswer journal_unlogged_answer(Run *run, const char *reason, bool take);
/* The answer to a request that does not become a run. */
RunAnswer journal_refusal(Status status, const char *detail);
