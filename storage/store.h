/* The data directory of a running daemon: its lock, connections, ids and free space.
 * Any thread may call any function. */
#pragma once

#include "storage/commit.h"
#include "storage/payloads.h"
#include "storage/steps.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    STORE_MAX_READERS = 8
};

typedef struct {
    Committer *committer;
    Payloads payloads;
    StepLog steps;

    /* The rest is private. */
    char *folder;
    int folder_lock;
    Database *writer;
    _Atomic int64_t last_id;
    int64_t reserve, first_id;
    _Atomic int64_t room, room_checked_us;
    pthread_mutex_t lock;
    Database *idle_readers[STORE_MAX_READERS];
    size_t idle_count;
} Store;

/* Makes the directory if need be. `reserve` is the bytes to leave free on its disk, or -1 for the
 * lesser of 256 MiB and 5% of it. NULL after logging the cause. */
Store *store_open(const char *folder, int64_t reserve);
void store_close(Store *store);

/* For a run or a resource version: the time in microseconds, but above every id before it. */
int64_t store_new_id(Store *store);

/* A connection for this thread, or NULL. Give it back soon; that says whether its reads worked. */
Database *store_read_begin(Store *store);
bool store_read_end(Store *store, Database *reader);

/* As committer_apply, but the change also survives a power cut. The wait for the disk falls on
 * the caller and not on the writing thread, so control steps do not share it. */
bool store_apply_durably(Store *store, Change *change, void *context);

/* The same for a change of one statement. */
bool store_execute(Store *store, const char *sql, const SqlValue *values, size_t count);
#define STORE_EXECUTE(store, sql, ...) store_execute(store, sql, SQL_VALUES(__VA_ARGS__))

/* Whether `bytes` more would leave the reserve free. */
bool store_has_room(Store *store, size_t bytes);

/* Removes the payload files that a crash or a backup left without a row. */
void store_sweep(Store *store);

/* Gives the pages that deletions freed back to the disk, a slice at a time. */
void store_shrink(Store *store);

/* The bytes that runs take, in the database and in files; -1 if it cannot be read. */
int64_t store_run_bytes(Store *store);
