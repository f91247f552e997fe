#include "storage/commit.h"

#include "base/budget.h"
#include "base/clock.h"
#include "base/log.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    CHECKPOINT_PAGES = 1000
};

struct Committer {
    Database *database;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t work;
    Commit *first, **end;
    bool writing;
    atomic_bool stopping;
    /* These three belong to the writing thread, and may be read when there is none. */
    bool checkpoint_due, locked_out;
    struct CheckpointOrder *order;
    _Atomic int64_t failed_at_us; /* 0 after a success */
    atomic_bool *flush_failed;
};

typedef struct CheckpointOrder {
    Committer *committer;
    bool whole, done;
} CheckpointOrder;

/* Commits the changes from `first` up to, not including, `end`. */
static bool commit_group(Committer *committer, Commit *first, const Commit *end) {
    Database *database = committer->database;
    bool ok = database_run(database, SQL_PLAIN(database, "BEGIN IMMEDIATE"));
    committer->locked_out = !ok && sqlite3_errcode(database_handle(database)) == SQLITE_BUSY;
    for (Commit *commit = first; ok && commit != end; commit = commit->next)
        ok = commit->change(database, commit->context);
    ok = database_finish(database) && ok && database_run(database, SQL_PLAIN(database, "COMMIT"));
    if (ok) {
        if (committer->failed_at_us && atomic_exchange(&committer->failed_at_us, 0))
            log_event("the database takes writes again");
        return true;
    }
    if (!atomic_exchange(&committer->failed_at_us, clock_steady_us()))
        log_error("cannot write the database: %s", database_error(database));
    database_finish(database);
    if (!sqlite3_get_autocommit(database_handle(database)))
        database_run(database, SQL_PLAIN(database, "ROLLBACK"));
    /* SQLite can then reuse its write-ahead log, so that a deletion works on a full disk. */
    sqlite3_wal_checkpoint(database_handle(database), NULL);
    database_finish(database);
    return false;
}

/* Entered and left with the lock held, by a thread that found nobody writing. */
static void commit_queued(Committer *committer) {
    Commit *group = committer->first;
    committer->first = NULL;
    committer->end = &committer->first;
    committer->writing = true;
    pthread_mutex_unlock(&committer->lock);

    bool together = commit_group(committer, group, NULL);
    Commit *kept = NULL, **kept_end = &kept;
    for (Commit *commit = group, *next; commit; commit = next) {
        next = commit->next;
        bool committed =
            together || (!committer->locked_out && commit_group(committer, commit, next));
        if (committer->locked_out && commit->outwaits_locks && !committer->stopping) {
            *kept_end = commit;
            kept_end = &commit->next;
        } else {
            commit->done(commit->context, committed);
        }
    }

    pthread_mutex_lock(&committer->lock);
    if (kept) {
        if (!(*kept_end = committer->first))
            committer->end = kept_end;
        committer->first = kept;
    }
    committer->writing = false;
}

/* A checkpoint waits for the disk. SQLite would make it part of a commit; here it follows the
 * replies, and so falls between the steps of a control loop. */
static int note_log_size(void *context, sqlite3 *handle, const char *name, int pages) {
    (void)handle, (void)name;
    ((Committer *)context)->checkpoint_due |= pages >= CHECKPOINT_PAGES;
    return SQLITE_OK;
}

/* As commit_queued. */
static void checkpoint(Committer *committer) {
    committer->writing = true;
    committer->checkpoint_due = false;
    CheckpointOrder *order = committer->order;
    committer->order = NULL;
    pthread_mutex_unlock(&committer->lock);
    int mode = order && order->whole ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE;
    int code =
        sqlite3_wal_checkpoint_v2(database_handle(committer->database), NULL, mode, NULL, NULL);
    if (code == SQLITE_IOERR && !atomic_exchange(committer->flush_failed, true))
        log_error("cannot flush the database to the disk");
    if (order)
        order->done = code == SQLITE_OK;
    pthread_mutex_lock(&committer->lock);
    committer->writing = false;
}

static void *keep_committing(void *argument) {
    Committer *committer = argument;
    budget_set_thread(0, true); /* it packs the robots' steps */
    pthread_mutex_lock(&committer->lock);
    while (committer->first || !committer->stopping) {
        if (!committer->writing && committer->checkpoint_due)
            checkpoint(committer);
        else if (!committer->writing && committer->first)
            commit_queued(committer);
        else
            pthread_cond_wait(&committer->work, &committer->lock);
    }
    pthread_mutex_unlock(&committer->lock);
    return NULL;
}

Committer *committer_start(Database *database, atomic_bool *flush_failed) {
    Committer *committer = malloc(sizeof *committer);
    if (!committer)
        return NULL;
    *committer = (Committer){.database = database,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .work = PTHREAD_COND_INITIALIZER,
                             .end = &committer->first,
                             .flush_failed = flush_failed};
    sqlite3_wal_hook(database_handle(database), note_log_size, committer);
    if (pthread_create(&committer->thread, NULL, keep_committing, committer) != 0) {
        free(committer);
        return NULL;
    }
    pthread_setname_np(committer->thread, "commit");
    return committer;
}

void committer_stop(Committer *committer) {
    if (!committer)
        return;
    pthread_mutex_lock(&committer->lock);
    committer->stopping = true;
    pthread_mutex_unlock(&committer->lock);
    pthread_cond_signal(&committer->work);
    pthread_join(committer->thread, NULL);
    free(committer);
}

void committer_submit(Committer *committer, Commit *commit, bool has_time) {
    commit->next = NULL;
    pthread_mutex_lock(&committer->lock);
    *committer->end = commit;
    committer->end = &commit->next;
    if (has_time && !committer->writing && !committer->checkpoint_due)
        commit_queued(committer);
    bool left_over = !committer->writing && (committer->first || committer->checkpoint_due);
    pthread_mutex_unlock(&committer->lock);
    if (left_over)
        pthread_cond_signal(&committer->work);
}

typedef struct {
    Change *change;
    void *context;
    bool committed;
    sem_t done;
} Awaited;

static bool apply_awaited(Database *database, void *context) {
    Awaited *awaited = context;
    return awaited->change(database, awaited->context);
}

static void wake_awaiter(void *context, bool committed) {
    Awaited *awaited = context;
    awaited->committed = committed;
    sem_post(&awaited->done);
}

bool committer_apply(Committer *committer, Change *change, void *context) {
    Awaited awaited = {.change = change, .context = context};
    sem_init(&awaited.done, 0, 0);
    Commit commit = {.change = apply_awaited, .done = wake_awaiter, .context = &awaited};
    committer_submit(committer, &commit, false);
    while (sem_wait(&awaited.done) != 0)
        continue;
    sem_destroy(&awaited.done);
    return awaited.committed;
}

static bool ask_for_checkpoint(Database *database, void *context) {
    (void)database;
    CheckpointOrder *order = context;
    if (order->whole || !order->committer->order)
        order->committer->order = order;
    order->committer->checkpoint_due = true;
    return true;
}

static bool change_nothing(Database *database, void *context) {
    (void)database, (void)context;
    return true;
}

bool committer_checkpoint(Committer *committer, bool whole) {
    CheckpointOrder order = {committer, whole, false};
    committer_apply(committer, ask_for_checkpoint, &order);
    committer_apply(committer, change_nothing, NULL); /* it waits its turn behind the checkpoint */
    return order.done;
}

bool committer_is_failing(Committer *committer) {
    int64_t failed_at = committer->failed_at_us;
    return failed_at && clock_steady_us() - failed_at < MICROSECONDS;
}
