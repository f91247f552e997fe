/* The run log. */
#pragma once

#include "storage/store.h"

enum {
    USER_SIZE = 65,
    KEY_SIZE = 256,
    DIGEST_SIZE = 33,
    RUNS_DELETED_AT_ONCE = 200
};

/* Stored as these numbers. */
typedef enum {
    RUN_QUEUED = 0,
    RUN_RUNNING = 1,
    RUN_SUCCEEDED = 2,
    RUN_FAILED = 3,
    RUN_CANCELLED = 4,
    RUN_STATUS_COUNT,
} RunStatus;

extern const char *const run_status_names[RUN_STATUS_COUNT];

static inline bool run_has_ended(RunStatus status) {
    return status >= RUN_SUCCEEDED;
}

/* Stored as these bits. */
enum {
    RUN_ASYNC = 1,
    RUN_BY_ADMIN = 2,
    RUN_PACKED = 4, /* its bodies are in the step log */
    RUN_BINARY_RESULT = 8,
    RUN_REPLAY = 16,
    RUN_REQUEST_CUT = 32, /* it was unreadable, and only its start is kept */
};

typedef struct {
    int64_t id;
    char owner[USER_SIZE], operation[32], worker[USER_SIZE], build[64];
    RunStatus status;
    unsigned flags;
    bool shared;
    int attempts, http_status;
    int64_t wait_us, total_us; /* from creation to the last start, and to the end */
    int64_t compute_us;
    size_t request_size, result_size;
    char key[KEY_SIZE], digest[DIGEST_SIZE]; /* Idempotency-Key, and a hash of the request */
    Buffer pins, content_type, query;
    Buffer trained; /* for a replay of a training: the model that the first run stored, as name@2 */
    Buffer request, result; /* the result of a run that did not succeed is its problem */
} RunRecord;

void run_record_free(RunRecord *record);

/* For the writing thread. Save the payloads first. */
bool runs_insert(Store *store, Database *database, const RunRecord *record);
/* Writes all that can change after insertion. */
bool runs_update(Database *database, const RunRecord *record);

typedef enum {
    LOOKUP_FOUND,
    LOOKUP_MISSING,
    LOOKUP_FAILED
} Lookup;

/* These leave the bodies out. Free the record in any case. */
Lookup runs_find(Store *store, int64_t id, RunRecord *record);
Lookup runs_find_by_key(Store *store, const char *owner, const char *key, RunRecord *record);

/* Loads the record's request or result. */
bool runs_load(Store *store, RunRecord *record, PayloadPart part);

/* NULL, 0 and false each leave a test out. */
typedef struct {
    const char *owner, *operation;
    const char *visible_to; /* that user's runs, and shared ones */
    unsigned statuses;      /* bits, by RunStatus */
    int64_t before;
} RunFilter;

/* Fills `ids` with the newest `limit` matches, newest first, in a time that does not grow with
 * the log. Returns their number, or -1. */
long runs_list(Store *store, const RunFilter *filter, int64_t *ids, size_t limit);
/* Likewise, oldest first, for runs that have ended, control steps, and runs that have not ended. */
long runs_list_oldest(Store *store, int64_t before, int64_t *ids, size_t limit);
long runs_list_oldest_steps(Store *store, int64_t before, int64_t *ids, size_t limit);
long runs_list_unfinished(Store *store, int64_t after, int64_t *ids, size_t limit);

/* Shows the runs that still exist among `ids`, without their bodies. */
bool runs_visit(Store *store, const int64_t *ids, size_t count,
                void (*visit)(void *context, const RunRecord *record), void *context);

/* Whether any run or resource is that user's. */
bool runs_exist_for_owner(Store *store, const char *owner);

WriteResult runs_share(Store *store, int64_t id, bool shared);

/* Deletes those of at most RUNS_DELETED_AT_ONCE runs that have ended. Returns how many, or -1. */
long runs_delete(Store *store, const int64_t *ids, size_t count);
