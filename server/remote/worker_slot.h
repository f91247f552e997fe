/* A worker's state, and the course of one run through it: claim, compute, report. */
#pragma once

#include "server/remote/client.h"
#include "server/remote/protocol.h"
#include "server/runs/execution.h"
#include "server/runs/pool.h"

typedef struct Worker Worker;

typedef struct {
    Job job;
    Worker *worker;
    Client client;
    Execution execution;
    atomic_bool dropped;

    /* Written under the worker's lock. */
    int64_t run_id; /* 0 while the slot is free */
    int64_t lease;
    bool granted; /* the daemon has answered the claim */
} Slot;

struct Worker {
    const Settings *settings;
    char name[NAME_SIZE];
    Pool *pool;
    Slot *slots;
    size_t slot_count;
    atomic_bool reaches_broker;

    pthread_mutex_t lock;
    pthread_cond_t changed;      /* a slot is free, the daemon has answered, or it stops */
    char queue[QUEUE_NAME_SIZE]; /* "" while the daemon has none */
    bool stopping;
};

bool slot_open(Slot *slot, Worker *worker);

/* Hold the lock for these. The first needs a free slot; the second frees it soon, unreported. */
void slot_start(Slot *slot, int64_t run_id);
void slot_drop(Slot *slot);

/* Opens a JSON message to the daemon, with the members that all have. */
void worker_write_greeting(const Worker *worker, Buffer *out);
