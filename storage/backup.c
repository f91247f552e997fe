#include "storage/backup.h"

#include "base/file.h"
#include "base/log.h"
#include "storage/payloads.h"
#include "storage/runs.h"
#include "storage/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char *join(char path[PATH_MAX], const char *folder, const char *name) {
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

static bool copy_if_present(const char *from, const char *to, const char *name) {
    char path[PATH_MAX];
    Buffer content = {0};
    bool ok = buffer_append_file(&content, join(path, from, name))
                  ? file_replace(to, name, content.data, content.size, true)
                  : errno == ENOENT;
    if (!ok)
        log_error("cannot copy %s: %s", path, strerror(errno));
    buffer_free(&content);
    return ok;
}

static bool copy_database(const char *data, const char *copy) {
    char path[PATH_MAX];
    Database *database = database_open(join(path, data, DATABASE_FILE), SQLITE_OPEN_READONLY);
    bool ok = database && schema_is_readable(database);
    join(path, copy, DATABASE_FILE);
    if (ok && !database_run(database, SQL(database, "VACUUM INTO ?", sql_text(path))))
        ok = log_error("cannot copy the database: %s", database_error(database));
    database_close(database);
    return ok;
}

static bool copy_payload(const Payloads *from, Payloads *to, sqlite3_stmt *row) {
    int64_t id = sqlite3_column_int64(row, 0);
    PayloadPart part = (PayloadPart)sqlite3_column_int(row, 1);
    Buffer body = {0};
    bool copied = payload_read(from, id, part, (size_t)sqlite3_column_int64(row, 2), &body)
                      ? payload_save(to, id, part, &body, false)
                      : log_error("/v1/%s is damaged, so no backup is made; put its file back from "
                                  "an earlier backup, or DELETE it",
                                  column_text(row, 3));
    buffer_free(&body);
    return copied;
}

/* Checks and copies each file that the snapshot refers to, and names all that are damaged. */
static bool copy_payloads(const char *data, const char *copy) {
    char path[PATH_MAX];
    Payloads from = {0}, to = {0};
    Database *snapshot = payloads_open(&from, data) && payloads_open(&to, copy)
                             ? database_open(join(path, copy, DATABASE_FILE), SQLITE_OPEN_READONLY)
                             : NULL;
    if (!snapshot)
        return false;
    sqlite3_stmt *rows =
        SQL(snapshot,
            "SELECT id, ?1, request_size, 'runs/' || id FROM runs"
            " WHERE request IS NULL AND request_size > 0 AND NOT flags & ?4 UNION ALL"
            " SELECT id, ?2, result_size, 'runs/' || id FROM runs"
            " WHERE result IS NULL AND result_size > 0 AND NOT flags & ?4 UNION ALL"
            " SELECT id, ?3, size, collection || '/' || name || '@' || version"
            " FROM sources JOIN resources USING (id) WHERE body IS NULL AND size > 0",
            sql_integer(PAYLOAD_REQUEST), sql_integer(PAYLOAD_RESULT), sql_integer(PAYLOAD_SOURCE),
            sql_integer(RUN_PACKED));
    bool ok = true;
    while (database_row(snapshot, rows))
        ok &= copy_payload(&from, &to, rows);
    ok &= database_finish(snapshot) ||
          log_error("cannot read the copy: %s", database_error(snapshot));
    database_close(snapshot);
    return ok;
}

static bool publish(const char *draft, const char *destination) {
    int folder = open(draft, O_RDONLY | O_CLOEXEC);
    bool ok = folder >= 0 && syncfs(folder) == 0 && rename(draft, destination) == 0;
    if (!ok)
        log_error("cannot make %s: %s", destination, strerror(errno));
    if (folder >= 0)
        close(folder);
    return ok;
}

bool backup_create(const char *data, const char *destination, const char *other_file) {
    char payloads[PATH_MAX], draft[PATH_MAX];
    if (rmdir(destination) != 0 && errno != ENOENT)
        return log_error("the backup needs a new or empty directory, but %s: %s", destination,
                         strerror(errno));
    size_t length = strlen(destination);
    while (length > 1 && destination[length - 1] == '/')
        length--;
    snprintf(draft, sizeof draft, "%.*s.partial-XXXXXX", (int)length, destination);

    /* The lock keeps every file that the snapshot refers to until it has been copied. */
    int lock = folder_lock(join(payloads, data, PAYLOAD_FOLDER), LOCK_EX);
    if (lock < 0)
        return log_error("%s is not a robosolve data directory: %s", data, strerror(errno));
    bool made = mkdtemp(draft) || log_error("cannot make %s: %s", destination, strerror(errno));
    bool ok = made && copy_database(data, draft) && copy_payloads(data, draft) &&
              copy_if_present(data, draft, other_file) && publish(draft, destination);
    close(lock);
    if (made && !ok)
        folder_remove(draft);
    return ok;
}
