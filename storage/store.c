#include "storage/store.h"

#include "base/file.h"
#include "base/log.h"
#include "storage/schema.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FEW_PAGES = 256
};

static Database *connect_to(const Store *store, int flags) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" DATABASE_FILE, store->folder);
    return database_open(path, flags);
}

static bool claim_folder(Store *store, const char *folder) {
    if (!folder_make_private(folder) || !(store->folder = realpath(folder, NULL)))
        return log_error("cannot use %s as a private data directory: %s%s", folder, strerror(errno),
                         errno == EPERM ? "; name a new folder inside it" : "");
    store->folder_lock = folder_lock(folder, LOCK_EX | LOCK_NB);
    if (store->folder_lock >= 0)
        return true;
    if (errno == EWOULDBLOCK)
        return log_error("%s is in use by another robosolve; stop it or choose another --data",
                         folder);
    return log_error("cannot lock %s: %s", folder, strerror(errno));
}

static bool has_content(const Store *store, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", store->folder, name);
    struct stat status;
    return stat(path, &status) == 0 &&
           (S_ISDIR(status.st_mode) ? !folder_is_empty(path) : status.st_size > 0);
}

/* A new database would orphan every payload file, and delete the old write-ahead log. */
static bool refuse_lost_database(const Store *store) {
    return log_error(
        "%s/" DATABASE_FILE " is missing or empty, but the directory holds other data. Put the "
        "database back, or serve from a backup. To start afresh, choose another --data",
        store->folder);
}

static bool start(Store *store, const char *folder) {
    if (!claim_folder(store, folder))
        return false;
    bool has_payloads = has_content(store, PAYLOAD_FOLDER);
    if (!has_content(store, DATABASE_FILE) &&
        (has_payloads || has_content(store, DATABASE_FILE "-wal")))
        return refuse_lost_database(store);
    store->disk.folder = store->folder;
    disk_tend(&store->disk);
    Database *writer = store->writer =
        connect_to(store, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (!writer || !schema_is_readable(writer))
        return false;
    if (!(store->found_version = schema_version(writer)) && has_payloads)
        return refuse_lost_database(store);
    if (!schema_upgrade(writer) || !payloads_open(&store->payloads, store->folder))
        return false;
    ids_load(&store->ids, writer);
    store->last_known_id = store->ids.last;
    store->first_id = ids_next(&store->ids);
    steps_open(&store->steps, writer);
    if (!database_finish(writer))
        return log_error("cannot read the database: %s", database_error(writer));
    store->committer = committer_start(writer, &store->flush_failed);
    return store->committer || log_error("cannot start the writing thread");
}

Store *store_open(const char *folder, int64_t min_free) {
    Store *store = malloc(sizeof *store);
    if (!store)
        return NULL;
    *store = (Store){.folder_lock = -1,
                     .disk = {.min_free = min_free},
                     .ids = {.lock = PTHREAD_MUTEX_INITIALIZER},
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .payloads = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    if (start(store, folder))
        return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store) {
    if (!store)
        return;
    if (store->committer)
        ids_save(&store->ids, store->committer);
    committer_stop(store->committer);
    while (store->idle_count)
        database_close(store->idle_readers[--store->idle_count]);
    database_close(store->writer);
    steps_close(&store->steps);
    ids_close(&store->ids);
    payloads_close(&store->payloads);
    if (store->folder_lock >= 0)
        close(store->folder_lock);
    free(store->folder);
    free(store);
}

Database *store_read_begin(Store *store) {
    pthread_mutex_lock(&store->lock);
    Database *reader = store->idle_count ? store->idle_readers[--store->idle_count] : NULL;
    pthread_mutex_unlock(&store->lock);
    if (!reader)
        reader = connect_to(store, SQLITE_OPEN_READONLY);
    if (reader)
        database_run(reader, SQL_PLAIN(reader, "BEGIN"));
    return reader;
}

bool store_read_end(Store *store, Database *reader) {
    if (!reader)
        return false;
    bool ok = database_finish(reader) ||
              log_error("cannot read the database: %s", database_error(reader));
    bool reusable = database_run(reader, SQL_PLAIN(reader, "COMMIT"));
    pthread_mutex_lock(&store->lock);
    if (reusable && store->idle_count < STORE_MAX_READERS) {
        store->idle_readers[store->idle_count++] = reader;
        reader = NULL;
    }
    pthread_mutex_unlock(&store->lock);
    database_close(reader);
    return ok;
}

/* SQLite keeps no lock on this file, so opening and closing it is harmless. */
static bool flush_log(Store *store) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" DATABASE_FILE "-wal", store->folder);
    bool flushed = file_flush(path);
    if (!flushed && !atomic_exchange(&store->flush_failed, true))
        log_error("cannot flush %s: %s", path, strerror(errno));
    return flushed;
}

static bool touch(Database *database, void *context) {
    (void)context;
    return database_run(
        database,
        SQL_PLAIN(database,
                  "REPLACE INTO step_usage (rowid, bytes) SELECT rowid, bytes FROM step_usage"));
}

/* After a failed flush the kernel forgets which pages are unwritten, so a later flush proves
 * nothing about them. The whole log is copied into the database, and a new one is tried. */
static bool repair_log(Store *store) {
    if (store->flush_failed && committer_checkpoint(store->committer, true) &&
        committer_apply(store->committer, touch, NULL) && flush_log(store) &&
        atomic_exchange(&store->flush_failed, false))
        log_event("the disk flushes again");
    return !store->flush_failed;
}

WriteResult store_apply_durably(Store *store, Change *change, void *context) {
    if (!repair_log(store) || !committer_apply(store->committer, change, context))
        return WRITE_FAILED;
    return flush_log(store) && !store->flush_failed ? WRITE_DURABLE : WRITE_UNFLUSHED;
}

typedef struct {
    const char *sql;
    const SqlValue *values;
    size_t count;
} Statement;

static bool run_statement(Database *database, void *context) {
    const Statement *statement = context;
    return database_run(
        database, database_query(database, statement->sql, statement->values, statement->count));
}

WriteResult store_execute(Store *store, const char *sql, const SqlValue *values, size_t count) {
    return store_apply_durably(store, run_statement, &(Statement){sql, values, count});
}

bool store_save_payload(Store *store, int64_t id, PayloadPart part, const Buffer *body,
                        bool durable) {
    if (body->failed ||
        (body->size > PAYLOAD_INLINE_LIMIT && !disk_has_room(&store->disk, body->size)))
        return false;
    bool saved = payload_save(&store->payloads, id, part, body, durable);
    if (!saved && errno == EIO)
        store->flush_failed = true;
    return saved;
}

bool store_is_writable(Store *store) {
    return disk_has_room(&store->disk, 0) && !store->flush_failed &&
           !committer_is_failing(store->committer);
}

void store_tend(Store *store) {
    disk_tend(&store->disk);
    repair_log(store);
    ids_save(&store->ids, store->committer);
    payloads_retry(&store->payloads);
}

static bool is_orphan(void *context, int64_t id) {
    Store *store = context;
    Database *reader = store_read_begin(store);
    bool owned = reader && database_integer(reader, SQL(reader,
                                                        "SELECT 1 FROM runs WHERE id = ?1 UNION ALL"
                                                        " SELECT 1 FROM sources WHERE id = ?1",
                                                        sql_integer(id)));
    return store_read_end(store, reader) && !owned;
}

void store_sweep(Store *store) {
    /* A newer file's row may be on the way. */
    payloads_sweep(&store->payloads, store->last_known_id, store->first_id, is_orphan, store);
}

static bool shrink_slice(Database *database, void *context) {
    database_run(database, SQL_PLAIN(database, "PRAGMA incremental_vacuum(128)"));
    *(int64_t *)context = database_integer(database, SQL_PLAIN(database, "PRAGMA freelist_count"));
    return database_ok(database);
}

void store_shrink(Store *store) {
    Database *reader = store_read_begin(store);
    int64_t free_pages =
                reader ? database_integer(reader, SQL_PLAIN(reader, "PRAGMA freelist_count")) : 0,
            before;
    /* A few free pages are not worth a checkpoint, which makes control steps wait for the disk. */
    if (store_read_end(store, reader) && free_pages < FEW_PAGES && disk_has_room(&store->disk, 0))
        return;
    do
        before = free_pages;
    while (committer_apply(store->committer, shrink_slice, &free_pages) && free_pages > 0 &&
           free_pages < before);
    committer_checkpoint(store->committer, false);
}

int64_t store_run_bytes(Store *store) {
    Database *reader = store_read_begin(store);
    if (!reader)
        return -1;
    int64_t bytes = database_integer(
        reader, SQL_PLAIN(reader, "SELECT (page_count - freelist_count) * page_size -"
                                  " (SELECT total(length(body)) FROM sources)"
                                  " FROM pragma_page_count, pragma_freelist_count,"
                                  " pragma_page_size"));
    return store_read_end(store, reader) ? MAX(0, bytes + store->payloads.run_bytes) : -1;
}
