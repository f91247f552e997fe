/* One SQLite connection, used by one thread at a time, with its statements kept prepared.
 * Failure is sticky until database_finish, so a run of queries is checked once. */
#pragma once

#include "base/buffer.h"

#include <sqlite3.h>
#include <stdint.h>

typedef struct Database Database;

/* Borrowed until the statement has run. */
typedef struct {
    int type;
    int64_t number; /* the integer, or a blob's size */
    const void *bytes;
} SqlValue;

static inline SqlValue sql_integer(int64_t value) {
    return (SqlValue){SQLITE_INTEGER, value, NULL};
}

/* Empty text is stored as NULL, and read back as empty. */
static inline SqlValue sql_text(const char *text) {
    return (SqlValue){*text ? SQLITE_TEXT : SQLITE_NULL, -1, text};
}

static inline SqlValue sql_blob(const void *bytes, size_t size) {
    return (SqlValue){size ? SQLITE_BLOB : SQLITE_NULL, (int64_t)size, bytes};
}

/* `flags` are SQLite's open flags. NULL after logging the cause. */
Database *database_open(const char *path, int flags);
void database_close(Database *database);
sqlite3 *database_handle(Database *database);

/* `sql` is a string literal, whose address finds the prepared statement. NULL on failure. */
sqlite3_stmt *database_query(Database *database, const char *sql, const SqlValue *values,
                             size_t count);
#define SQL_VALUES(...)                                                                            \
    (SqlValue[]){__VA_ARGS__}, sizeof((SqlValue[]){__VA_ARGS__}) / sizeof(SqlValue)
#define SQL(database, sql, ...) database_query(database, sql, SQL_VALUES(__VA_ARGS__))
#define SQL_PLAIN(database, sql) database_query(database, sql, NULL, 0)

/* Steps to the next row; false at the end or on failure. */
bool database_row(Database *database, sqlite3_stmt *statement);
/* Steps to the end; false if this or anything before it failed. */
bool database_run(Database *database, sqlite3_stmt *statement);
/* The first column of the first row, or 0. */
int64_t database_integer(Database *database, sqlite3_stmt *statement);

bool database_ok(const Database *database);
/* Records a failure that SQLite did not see. Always false. */
bool database_fail(Database *database, const char *cause);
/* The cause of the latest failure. */
const char *database_error(const Database *database);

/* Ends all reads, so that none holds the log open, and clears the failure. False if there was one.
 */
bool database_finish(Database *database);

const char *column_text(sqlite3_stmt *statement, int column);
void column_append(sqlite3_stmt *statement, int column, Buffer *out);
