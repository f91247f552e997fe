#include "storage/database.h"

#include "base/log.h"

#include <stdlib.h>

enum {
    MAX_STATEMENTS = 64,
    BUSY_TIMEOUT_MS = 5000
};

struct Database {
    sqlite3 *handle;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MAX_STATEMENTS];
    size_t count;
    bool failed;
    char error[160];
};

Database *database_open(const char *path, int flags) {
    Database *database = calloc(1, sizeof *database);
    if (!database)
        return NULL;
    if (sqlite3_open_v2(path, &database->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        log_error("cannot open %s: %s", path, sqlite3_errmsg(database->handle));
        database_close(database);
        return NULL;
    }
    sqlite3_busy_timeout(database->handle, BUSY_TIMEOUT_MS);
    return database;
}

void database_close(Database *database) {
    if (!database)
        return;
    for (size_t i = 0; i < database->count; i++)
        sqlite3_finalize(database->prepared[i].statement);
    sqlite3_close(database->handle);
    free(database);
}

sqlite3 *database_handle(Database *database) {
    return database->handle;
}

bool database_fail(Database *database, const char *cause) {
    if (!database->failed)
        COPY_TEXT(database->error, cause);
    database->failed = true;
    return false;
}

static bool check(Database *database, int code) {
    return code == SQLITE_OK || database_fail(database, sqlite3_errmsg(database->handle));
}

static sqlite3_stmt *prepare(Database *database, const char *sql) {
    for (size_t i = 0; i < database->count; i++)
        if (database->prepared[i].sql == sql)
            return database->prepared[i].statement;
    sqlite3_stmt *statement = NULL;
    if (database->count == MAX_STATEMENTS) {
        database_fail(database, "too many prepared statements");
    } else if (check(database, sqlite3_prepare_v3(database->handle, sql, -1,
                                                  SQLITE_PREPARE_PERSISTENT, &statement, NULL))) {
        database->prepared[database->count].sql = sql;
        database->prepared[database->count++].statement = statement;
    }
    return statement;
}

static int bind_value(sqlite3_stmt *statement, int index, SqlValue value) {
    switch (value.type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value.number);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value.bytes, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value.bytes, (sqlite3_uint64)value.number,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *database_query(Database *database, const char *sql, const SqlValue *values,
                             size_t count) {
    sqlite3_stmt *statement = database->failed ? NULL : prepare(database, sql);
    if (!statement)
        return NULL;
    sqlite3_reset(statement);
    for (size_t i = 0; i < count; i++)
        check(database, bind_value(statement, (int)i + 1, values[i]));
    return statement;
}

bool database_row(Database *database, sqlite3_stmt *statement) {
    if (database->failed)
        return false;
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        check(database, code);
    return code == SQLITE_ROW;
}

bool database_run(Database *database, sqlite3_stmt *statement) {
    while (database_row(database, statement))
        continue;
    return !database->failed;
}

int64_t database_integer(Database *database, sqlite3_stmt *statement) {
    int64_t value = database_row(database, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

bool database_ok(const Database *database) {
    return !database->failed;
}

const char *database_error(const Database *database) {
    return database->error;
}

bool database_finish(Database *database) {
    for (size_t i = 0; i < database->count; i++)
        if (sqlite3_stmt_busy(database->prepared[i].statement))
            sqlite3_reset(database->prepared[i].statement);
    bool ok = !database->failed;
    database->failed = false;
    return ok;
}

const char *column_text(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

void column_append(sqlite3_stmt *statement, int column, Buffer *out) {
    const void *bytes = sqlite3_column_blob(statement, column);
    if (bytes)
        buffer_append(out, bytes, (size_t)sqlite3_column_bytes(statement, column));
}
