#include "storage/payloads.h"

#include "base/file.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void payload_path(char path[PATH_MAX], const Payloads *payloads, int64_t id,
                         PayloadPart part) {
    static const char *const names[] = {
        [PAYLOAD_REQUEST] = "request", [PAYLOAD_RESULT] = "result", [PAYLOAD_SOURCE] = "source"};
    snprintf(path, PATH_MAX, "%s/%lld.%s", payloads->folder, (long long)id, names[part]);
}

bool payloads_open(Payloads *payloads, const char *data_folder) {
    snprintf(payloads->folder, sizeof payloads->folder, "%s/" PAYLOAD_FOLDER, data_folder);
    return folder_make_private(payloads->folder) ||
           log_error("cannot make %s: %s", payloads->folder, strerror(errno));
}

bool payload_save(Payloads *payloads, int64_t id, PayloadPart part, const Buffer *body,
                  bool durable) {
    if (body->size <= PAYLOAD_INLINE_LIMIT)
        return true;
    char path[PATH_MAX];
    payload_path(path, payloads, id, part);
    if (!file_replace(payloads->folder, strrchr(path, '/') + 1, body->data, body->size, durable))
        return log_error("cannot write %s: %s", path, strerror(errno));
    payloads->bytes += (int64_t)body->size;
    return true;
}

SqlValue payload_value(const Buffer *body) {
    return sql_blob(body->data, body->size <= PAYLOAD_INLINE_LIMIT ? body->size : 0);
}

bool payload_load(const Payloads *payloads, int64_t id, PayloadPart part, size_t size,
                  sqlite3_stmt *row, int column, Buffer *out) {
    if (size == 0 || sqlite3_column_type(row, column) != SQLITE_NULL) {
        column_append(row, column, out);
        return !out->failed;
    }
    char path[PATH_MAX];
    payload_path(path, payloads, id, part);
    size_t before = out->size;
    if (!buffer_reserve(out, size + 8 * KIB) || !buffer_append_file(out, path))
        return log_error("cannot read %s: %s", path, strerror(errno));
    return out->size - before == size || log_error("%s has the wrong size", path);
}

/* A backup holds the folder's lock exclusively. Returns the bytes freed. */
static int64_t remove_unless_backing_up(const Payloads *payloads, const char *path) {
    struct stat status;
    int lock = stat(path, &status) == 0 ? folder_lock(payloads->folder, LOCK_SH | LOCK_NB) : -1;
    if (lock < 0)
        return 0;
    bool removed = unlink(path) == 0;
    close(lock);
    return removed ? status.st_size : 0;
}

void payloads_discard(Payloads *payloads, int64_t id) {
    for (PayloadPart part = 0; part < PAYLOAD_PARTS; part++) {
        char path[PATH_MAX];
        payload_path(path, payloads, id, part);
        payloads->bytes -= remove_unless_backing_up(payloads, path);
    }
}

void payloads_sweep(Payloads *payloads, bool (*is_orphan)(void *context, int64_t id),
                    void *context) {
    DIR *folder = opendir(payloads->folder);
    if (!folder)
        return;
    int64_t bytes = 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        int64_t id = strtoll(entry->d_name, NULL, 10);
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", payloads->folder, entry->d_name);
        struct stat status;
        if (id > 0 && is_orphan(context, id))
            remove_unless_backing_up(payloads, path);
        else if (id > 0 && stat(path, &status) == 0)
            bytes += status.st_size;
    }
    closedir(folder);
    payloads->bytes = bytes;
}
