/* The one way to write SQLite. Whatever has queued up is committed as one transaction, in the order
 * submitted, so that the cost of a commit is shared under load. One thread at a time is the writing
 * thread: the committer's own, or a submitter with nothing else to do. */
#pragma once

#include "storage/database.h"

#include <stdatomic.h>

/* Runs inside a transaction on the writing thread. It runs again, alone, if its group fails. */
typedef bool Change(Database *database, void *context);

typedef struct Commit {
    Change *change;
    /* Called on the writing thread, once; it may free this Commit. */
    void (*done)(void *context, bool committed);
    void *context;
    bool outwaits_locks; /* it stays queued while another program holds the database's lock */
    struct Commit *next;
} Commit;

typedef struct Committer Committer;

/* Takes over the use of `database`, but does not close it. Sets `flush_failed` when a checkpoint
 * meets an I/O error. */
Committer *committer_start(Database *database, atomic_bool *flush_failed);
/* Commits what is queued, then frees. */
void committer_stop(Committer *committer);

/* A caller that `has_time` commits at once if nobody is writing, which saves waking a thread: that
 * costs a lone request more than its commit does. */
void committer_submit(Committer *committer, Commit *commit, bool has_time);
/* Returns once the change is committed, or has failed. It then survives a killed process. */
bool committer_apply(Committer *committer, Change *change, void *context);

/* Moves the write-ahead log into the database file, which is when that file shrinks. A `whole`
 * checkpoint waits for readers and leaves the log empty. False if it failed. */
bool committer_checkpoint(Committer *committer, bool whole);

/* Whether the latest commit failed, within the last second. */
bool committer_is_failing(Committer *committer);
