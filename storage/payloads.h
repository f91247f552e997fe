/* Bodies too large for a row, kept as files named ID.PART. The thread that has a body writes its
 * file before the row is committed, and files go only after their rows, so no row lacks its file.
 * A file ends with the XXH3 hash of its body, unless it dates from schema 1. */
#pragma once

#include "storage/database.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

/* A row is written twice, to the log and to the database, so a file is cheaper well below the size
 * at which a body would hold up the writing thread. */
#define PAYLOAD_INLINE_LIMIT (64 * KIB)
#define PAYLOAD_FOLDER "payloads"

typedef enum {
    PAYLOAD_REQUEST,
    PAYLOAD_RESULT,
    PAYLOAD_SOURCE,
    PAYLOAD_DERIVED, /* from a source; always a file, and made again if it is lost */
    PAYLOAD_PARTS
} PayloadPart;

typedef struct {
    char folder[PATH_MAX];
    _Atomic int64_t run_bytes; /* in runs' files; whole once payloads_sweep has run */
    pthread_mutex_t lock;
    Buffer spared; /* the paths, each with its NUL, that a backup kept from being removed */
} Payloads;

/* Names the folder, and makes it if need be. */
bool payloads_open(Payloads *payloads, const char *data_folder);
void payloads_close(Payloads *payloads);

/* Writes the file if the body needs one. False with errno set. */
bool payload_save(Payloads *payloads, int64_t id, PayloadPart part, const Buffer *body,
                  bool durable);

/* What goes in the row: the body, or NULL if it needs a file. */
SqlValue payload_value(const Buffer *body);

/* Appends a file's body of `size` bytes; a derived one may have any. False, after logging it, if
 * the file is missing or altered; or with `out` failed. */
bool payload_read(const Payloads *payloads, int64_t id, PayloadPart part, size_t size, Buffer *out);

/* Appends the body of `size` bytes that the column holds or stands for. */
bool payload_load(const Payloads *payloads, int64_t id, PayloadPart part, size_t size,
                  sqlite3_stmt *row, int column, Buffer *out);

/* Removes the files of an id. While a backup runs they are left for payloads_retry. */
void payloads_discard(Payloads *payloads, int64_t id);
void payloads_retry(Payloads *payloads);

/* Counts each file with an id below `before`, or removes it if it has no row. A database that is
 * an old copy knows nothing above `last_known`, so such files are moved to orphans/ instead. */
void payloads_sweep(Payloads *payloads, int64_t last_known, int64_t before,
                    bool (*is_orphan)(void *context, int64_t id), void *context);
