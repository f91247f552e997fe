/* The data directory of a running daemon: its lock, connections, ids and free space.
 * Any thread may call any function. */
#pragma once

#include "storage/commit.h"
#include "storage/disk.h"
#include "storage/ids.h"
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
    Ids ids;
    Disk disk;
    int64_t found_version; /* of the schema, before any migration; 0 for a new directory */

    /* The rest is private. */
    char *folder;
    int folder_lock;
    Database *writer;
    int64_t last_known_id, first_id; /* the database's last, and this start's first */
    atomic_bool flush_failed;
    pthread_mutex_t lock;
    Database *idle_readers[STORE_MAX_READERS];
    size_t idle_count;
} Store;

/* Makes the directory if need be. `min_free` is as in Disk. NULL after logging the cause. */
Store *store_open(const char *folder, int64_t min_free);
void store_close(Store *store);

/* A connection for this thread, or NULL. Give it back soon; that says whether its reads worked. */
Database *store_read_begin(Store *store);
bool store_read_end(Store *store, Database *reader);

typedef enum {
    WRITE_FAILED,
    WRITE_UNFLUSHED, /* readers see it, but it may not survive a power cut: do not acknowledge it */
    WRITE_DURABLE
} WriteResult;

/* As committer_apply, but the change also survives a power cut. The wait for the disk falls on
 * the caller and not on the writing thread, so control steps do not share it. */
WriteResult store_apply_durably(Store *store, Change *change, void *context);

/* The same for a change of one statement. */
WriteResult store_execute(Store *store, const char *sql, const SqlValue *values, size_t count);
#define STORE_EXECUTE(store, sql, ...) store_execute(store, sql, SQL_VALUES(__VA_ARGS__))

/* As payload_save, if the disk has room for the body. */
bool store_save_payload(Store *store, int64_t id, PayloadPart part, const Buffer *body,
                        bool durable);

/* False while the disk is nearly full, or does not take or flush writes. */
bool store_is_writable(Store *store);

/* Housekeeping, for one thread about once a second. */
void store_tend(Store *store);

/* Removes the payload files that a crash or a backup left without a row. */
void store_sweep(Store *store);

/* Gives the pages that deletions freed back to the disk, a slice at a time. */
void store_shrink(Store *store);

/* The bytes that runs take, in the database and in files; -1 if it cannot be read. */
int64_t store_run_bytes(Store *store);
