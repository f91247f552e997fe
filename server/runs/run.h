/* A run that has not ended yet, and the set of all such runs. states.h moves them along.
 *
 * One thread at a time owns a run. Others hold a reference, and use only its supervision, its
 * atomics, `key`, and the record's id, owner and digest. */
#pragma once

#include "server/runs/execution.h"
#include "server/runs/resource_store.h"
#include "server/settings.h"
#include "storage/runs.h"

/* What a client is told. */
typedef struct {
    const Operation *operation; /* NULL if this version has none of that name */
    int64_t id;                 /* 0 if the run is not in the log */
    RunStatus status;
    Status reply_status; /* STATUS_ACCEPTED for a run that goes on without its client */
    bool binary;
    Buffer result;   /* the reply or the problem */
    Buffer warnings; /* JSON strings, joined by commas */
} RunAnswer;

typedef struct {
    /* Called once, on any thread, and must not block. It takes over the answer's buffers. */
    void (*answer)(void *context, RunAnswer *answer);
    void *context;
    const atomic_bool *has_left;
} RunClient;

typedef struct Runs Runs;

typedef struct Run {
    Job job;
    Runs *runs;
    const Operation *operation;
    RunRecord record;
    Execution execution;
    Commit commit;
    int64_t created_us; /* on the steady clock */
    _Atomic RunStatus status;
    atomic_bool shared, has_row;
    bool stays_local;   /* remote workers could not do it */
    char key[KEY_SIZE]; /* the record's, which may be cleared before the run is retired */
    size_t result_stem; /* the result's size without run_id, compute_us and warnings */
    size_t weight;      /* bytes counted against the runs' `queued_bytes` or `backlog_bytes` */

    /* Under the runs' lock. */
    RunClient client;    /* its `answer` is NULL once nobody waits */
    struct Run *repeats; /* with the same Idempotency-Key; linked by their jobs */
    struct Run *next, **link, *next_step;
    int64_t due_us; /* when a control step is answered, committed or not */
    size_t references;
} Run;

enum {
    LATENCY_BUCKETS = 13 /* the last has no upper bound */
};

extern const int64_t latency_bounds_us[LATENCY_BUCKETS - 1];

typedef struct {
    _Atomic uint64_t runs[RUN_STATUS_COUNT], unlogged, late, latencies[LATENCY_BUCKETS], total_us;
} OperationCounts;

struct Runs {
    const Settings *settings;
    Store *store;
    ResourceStore *resources;
    Pool *control;  /* steps of control loops */
    Pool *requests; /* preparing all the rest, quick operations, and the other routes */
    Pool *batch;    /* costly and async runs */
    /* For remote workers: told of each run that is queued (NULL) or that must stop. */
    void (*tell_remote)(void *remote, Run *stopped);
    void *remote;
    /* Told when a run ends that somebody holds a reference to; may be NULL. */
    void (*tell_watchers)(void *watchers);
    void *watchers;

    atomic_bool stopping, steps_unlogged;
    _Atomic int64_t last_step_us; /* on the steady clock */
    int64_t checked_control_us;   /* likewise; for runs_answer_late_steps */
    atomic_size_t unanswered_steps, queued_bytes, backlog_bytes;
    OperationCounts counts[OPERATION_COUNT];
    pthread_mutex_t suspects; /* held while a run that may have crashed the daemon is tried */

    pthread_mutex_t lock;
    pthread_cond_t run_ended;
    Run *first;  /* those that others can ask about */
    Run *steps;  /* whose clients wait for their commit, oldest first */
    Job *parked; /* ended, but their rows could not be written */
};

static inline bool run_is_async(const Run *run) {
    return run->record.flags & RUN_ASYNC;
}

static inline bool run_is_step(const Run *run) {
    return run->operation && run->operation->control && !run_is_async(run);
}

static inline StopReason run_stop_reason(const Run *run) {
    return run->execution.supervision.stop;
}

/* Takes over the record's buffers, even on failure. The one reference is the owner's. */
Run *run_create(Runs *runs, const Operation *operation, RunRecord *record);
void run_release(Run *run);

/* Lets others find the run. Hold the lock for the first. */
void run_register_locked(Run *run);
void run_register(Run *run);
/* Ends that, with its last status. */
void run_unregister(Run *run, RunStatus status);

/* A reference to the first registered run that `picks` holds for, under the lock; or NULL. */
Run *run_pick(Runs *runs, bool (*picks)(const Run *run, const void *context), const void *context);
Run *run_find(Runs *runs, int64_t id);

/* False if the run has not ended within the time. */
bool run_await_end(Run *run, int64_t duration_us);

/* Adds an ended run to the counts. */
void run_count(const Run *run);

enum {
    RUN_ID_SIZE = 24
};
const char *run_id_text(int64_t id, char text[RUN_ID_SIZE]);
