/* Keeps the bodies of control steps small. A step's request repeats the `memory` of the reply
 * before it, and often a whole path, so steps are compressed together: each is committed as it is
 * to fresh_steps, and every hundred or so become one zstd pack.
 *
 * The functions that change the database run on the writing thread. */
#pragma once

#include "storage/database.h"

#include <stdatomic.h>
#include <zstd.h>

typedef struct {
    _Atomic int64_t bytes; /* that control steps take, with their rows */
    size_t fresh_count, fresh_bytes;
    ZSTD_CCtx *compressor;
} StepLog;

void steps_open(StepLog *log, Database *database);
void steps_close(StepLog *log);

bool steps_add(StepLog *log, Database *database, int64_t id, const Buffer *request,
               const Buffer *result);

/* Appends the step's bodies to those of `request` and `result` that are not NULL. */
bool steps_load(Database *database, int64_t id, Buffer *request, Buffer *result);

/* Drops the bodies of deleted steps. Sorts `ids`. */
bool steps_forget(StepLog *log, Database *database, int64_t *ids, size_t count);
