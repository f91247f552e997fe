#include "storage/schema.h"

#include "base/log.h"

enum {
    APPLICATION_ID = 0x524F424F
}; /* "ROBO" */

/* Entry i takes a database from version i to i + 1. A released entry never changes. */
static const char *const migrations[] = {
    /* Ids come from storage/ids.h.
     * A body is NULL here when it is in a payload file or, for a packed run, with the steps. */
    "CREATE TABLE runs ("
    " id INTEGER PRIMARY KEY, owner TEXT NOT NULL, operation TEXT NOT NULL,"
    " status INTEGER NOT NULL, flags INTEGER NOT NULL, shared INTEGER NOT NULL,"
    " attempts INTEGER NOT NULL, wait_us INTEGER NOT NULL, total_us INTEGER NOT NULL,"
    " compute_us INTEGER NOT NULL, http_status INTEGER NOT NULL,"
    " request_size INTEGER NOT NULL, result_size INTEGER NOT NULL, worker TEXT, build TEXT,"
    " idempotency_key TEXT, digest TEXT, pins TEXT, content_type TEXT, query TEXT,"
    " request BLOB, result BLOB);"
    /* The one index that every run pays for; listing merges its groups. */
    "CREATE INDEX runs_by_group ON runs (owner, operation, status, shared);"
    "CREATE INDEX unfinished_runs ON runs (id) WHERE status < 2;"
    "CREATE UNIQUE INDEX runs_by_key ON runs (owner, idempotency_key)"
    " WHERE idempotency_key IS NOT NULL;"
    "CREATE TABLE fresh_steps (id INTEGER PRIMARY KEY, request BLOB, result BLOB);"
    "CREATE TABLE step_packs (last_id INTEGER PRIMARY KEY, first_id INTEGER NOT NULL,"
    " cost INTEGER NOT NULL, pack BLOB NOT NULL);"
    "CREATE TABLE step_usage (bytes INTEGER NOT NULL);"
    "INSERT INTO step_usage VALUES (0);"
    /* A deleted version keeps its row, so that its number is not given out again. */
    "CREATE TABLE resources ("
    " id INTEGER PRIMARY KEY, collection TEXT NOT NULL, name TEXT NOT NULL,"
    " version INTEGER NOT NULL, owner TEXT, kind TEXT, builtin_digest TEXT,"
    " shared INTEGER NOT NULL, deleted INTEGER NOT NULL, size INTEGER NOT NULL,"
    " UNIQUE (collection, name, version));"
    "CREATE TABLE sources (id INTEGER PRIMARY KEY, content_type TEXT, query TEXT, body BLOB);",

    /* From here on a payload file ends with a checksum. */
    "ALTER TABLE runs ADD COLUMN trained TEXT;"
    "CREATE TABLE eras (first_id INTEGER PRIMARY KEY, skew_us INTEGER NOT NULL);",
};

int64_t schema_version(Database *database) {
    return database_integer(database, SQL_PLAIN(database, "PRAGMA user_version"));
}

bool schema_is_readable(Database *database) {
    const char *path = sqlite3_db_filename(database_handle(database), "main");
    int64_t version = schema_version(database);
    int64_t application = database_integer(database, SQL_PLAIN(database, "PRAGMA application_id"));
    bool empty = !database_integer(database, SQL_PLAIN(database, "SELECT 1 FROM sqlite_master"));
    if (!database_finish(database))
        return log_error("cannot read %s: %s", path, database_error(database));
    if (!empty && (application != APPLICATION_ID || version < 1))
        return log_error("%s is not a robosolve database", path);
    if (version > (int64_t)COUNT_OF(migrations))
        return log_error("%s has schema version %lld, from a newer robosolve; this one reads up to "
                         "version %zu. Upgrade robosolve",
                         path, (long long)version, COUNT_OF(migrations));
    return true;
}

static bool execute(Database *database, const char *script) {
    sqlite3 *handle = database_handle(database);
    return sqlite3_exec(handle, script, NULL, NULL, NULL) == SQLITE_OK ||
           log_error("cannot set the database up: %s", sqlite3_errmsg(handle));
}

/* Logging a small run rewrites three pages, so pages are small. Page size and auto_vacuum can be
 * set only before the first write. An empty database has nothing to lose, so it is flushed once at
 * the end instead of eight times. */
static bool create_file(Database *database) {
    sqlite3_file *file = NULL;
    return execute(database, "PRAGMA synchronous = OFF; PRAGMA page_size = 2048; PRAGMA "
                             "auto_vacuum = INCREMENTAL;"
                             "PRAGMA journal_mode = WAL") &&
           sqlite3_file_control(database_handle(database), "main", SQLITE_FCNTL_FILE_POINTER,
                                &file) == SQLITE_OK &&
           (file->pMethods->xSync(file, SQLITE_SYNC_NORMAL) == SQLITE_OK ||
            log_error("cannot flush the new database"));
}

bool schema_upgrade(Database *database) {
    size_t version = (size_t)schema_version(database);
    bool ok = (version > 0 || create_file(database)) &&
              execute(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                                "PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY;"
                                "PRAGMA secure_delete = FAST");
    for (; ok && version < COUNT_OF(migrations); version++) {
        Buffer script = {0};
        buffer_printf(&script,
                      "BEGIN IMMEDIATE; %s PRAGMA application_id = %d; PRAGMA user_version = %zu;"
                      "COMMIT",
                      migrations[version], APPLICATION_ID, version + 1);
        ok = !script.failed && execute(database, script.data);
        buffer_free(&script);
    }
    return ok;
}
