/* A run that has not ended yet, and the register of those that others can ask about.
 *
 * One thread at a time drives a run: the one that takes it in, then a long-lane thread, then the
 * writing thread. Others hold a reference, and use only `supervision`, the atomics, `key`, and the
 * record's id, owner and digest. */
#pragma once

#include "server/exchange.h"
#include "server/outcome.h"

typedef struct Run {
    Job job;
    Service *service;
    const Operation *operation;
    RunRecord record;
    Outcome outcome;
    Supervision supervision;
    Commit commit;
    int64_t arrived_us; /* on the steady clock */
    _Atomic RunStatus status;
    atomic_bool shared;
    atomic_bool has_row;
    bool sharing_unread; /* it was queued before its request had been read */
    bool stays_local;    /* remote workers could not do it */
    char key[KEY_SIZE];  /* the record's, which may be cleared before the run leaves the register */
    size_t result_stem;  /* where the result's envelope begins */

    /* Under the register's lock, once it is registered. */
    Exchange *client;  /* waits for the answer, or NULL */
    Exchange *repeats; /* sent the same Idempotency-Key */
    struct Run *next, **link;
    size_t references;
} Run;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t run_ended;
    Run *first;
} Register;

/* Takes over the record's buffers, even on failure. The one reference is the driver's. */
Run *run_create(Service *service, const Operation *operation, RunRecord *record);
void run_release(Run *run);

/* Makes the run known by its id. Hold the lock for the first. */
void run_register_locked(Run *run);
void run_register(Run *run);

/* A reference to a registered run, or NULL. */
Run *run_find(Service *service, int64_t id);

/* Takes the waiting client away from the run; NULL if there is none. */
Exchange *run_take_client(Run *run);

/* Takes the run out of the register with its last status, and drops the driver's reference. */
void run_retire(Run *run, RunStatus status);

/* False if the run has not ended within the time. */
bool run_await_end(Run *run, int64_t duration_us);

/* A Change: inserts the run's row or, once it has one, updates it. */
bool run_write_row(Database *database, void *run);

Caller run_caller(const Run *run);
Request run_request(const RunRecord *record);

enum {
    RUN_ID_SIZE = 24
};
const char *run_id_text(int64_t id, char text[RUN_ID_SIZE]);
