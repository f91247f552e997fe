#include "storage/store.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "storage/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    ROOM_CHECK_INTERVAL_US = 20000,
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

static bool start(Store *store, const char *folder) {
    if (!claim_folder(store, folder))
        return false;
    Database *writer = connect_to(store, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    store->writer = writer;
    if (!writer || !schema_upgrade(writer) || !payloads_open(&store->payloads, store->folder))
        return false;
    store->last_id = database_integer(
        writer, SQL_PLAIN(writer, "SELECT max(ifnull((SELECT max(id) FROM runs), 0),"
                                  " ifnull((SELECT max(id) FROM resources), 0))"));
    store->first_id = store_new_id(store);
    steps_open(&store->steps, writer);
    if (!database_finish(writer))
        return log_error("cannot read the database: %s", database_error(writer));
    store->committer = committer_start(writer);
    return store->committer || log_error("cannot start the writing thread");
}

Store *store_open(const char *folder, int64_t reserve) {
    Store *store = malloc(sizeof *store);
    if (!store)
        return NULL;
    *store = (Store){.folder_lock = -1,
                     .reserve = reserve,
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
    committer_stop(store->committer);
    while (store->idle_count)
        database_close(store->idle_readers[--store->idle_count]);
    database_close(store->writer);
    steps_close(&store->steps);
    payloads_close(&store->payloads);
    if (store->folder_lock >= 0)
        close(store->folder_lock);
    free(store->folder);
    free(store);
}

int64_t store_new_id(Store *store) {
    int64_t now = clock_epoch_us(), last = store->last_id;
    while (!atomic_compare_exchange_weak(&store->last_id, &last, MAX(now, last + 1)))
        continue;
    return MAX(now, last + 1);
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

bool store_apply_durably(Store *store, Change *change, void *context) {
    if (!committer_apply(store->committer, change, context))
        return false;
    /* SQLite keeps no lock on this file, so opening and closing it is harmless. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" DATABASE_FILE "-wal", store->folder);
    int log = open(path, O_RDONLY | O_CLOEXEC);
    if (log < 0 || fdatasync(log) != 0)
        log_error("cannot flush %s: %s", path, strerror(errno));
    if (log >= 0)
        close(log);
    return true;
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

bool store_execute(Store *store, const char *sql, const SqlValue *values, size_t count) {
    return store_apply_durably(store, run_statement, &(Statement){sql, values, count});
}

bool store_has_room(Store *store, size_t bytes) {
    int64_t now = clock_steady_us();
    struct statvfs disk;
    if ((now - store->room_checked_us > ROOM_CHECK_INTERVAL_US || store->room <= 0 ||
         bytes > PAYLOAD_INLINE_LIMIT) &&
        statvfs(store->folder, &disk) == 0) {
        int64_t reserve = store->reserve >= 0
                              ? store->reserve
                              : (int64_t)MIN(256 * MIB, disk.f_blocks / 20 * disk.f_frsize);
        int64_t room = (int64_t)(disk.f_bavail * disk.f_frsize) - reserve;
        int64_t before = atomic_exchange(&store->room, room);
        bool first = !atomic_exchange(&store->room_checked_us, now);
        if (room <= 0 && (first || before > 0))
            log_error("the disk of %s is nearly full: runs go unlogged, and uploads are refused",
                      store->folder);
        else if (room > 0 && !first && before <= 0)
            log_event("the disk of %s has room again", store->folder);
    }
    return store->room > (int64_t)bytes;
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
    payloads_sweep(&store->payloads, store->first_id, is_orphan, store);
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
    /* The checkpoint makes control steps wait for the disk, and a few pages are soon reused. */
    if (store_read_end(store, reader) && free_pages < FEW_PAGES && store_has_room(store, 0))
        return;
    do
        before = free_pages;
    while (committer_apply(store->committer, shrink_slice, &free_pages) && free_pages > 0 &&
           free_pages < before);
    committer_checkpoint(store->committer);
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
