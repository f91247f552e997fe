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

void payloads_close(Payloads *payloads) {
    payloads_retry(payloads);
    buffer_free(&payloads->spared);
}

bool payload_save(Payloads *payloads, int64_t id, PayloadPart part, const Buffer *body,
                  bool durable) {
    if (body->size <= PAYLOAD_INLINE_LIMIT)
        return true;
    char path[PATH_MAX];
    payload_path(path, payloads, id, part);
    if (!file_replace(payloads->folder, strrchr(path, '/') + 1, body->data, body->size, durable))
        return log_error("cannot write %s: %s", path, strerror(errno));
    if (part != PAYLOAD_SOURCE)
        payloads->run_bytes += (int64_t)body->size;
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

/* A backup holds the folder's lock exclusively. */
static void remove_or_spare(Payloads *payloads, const char *path) {
    int lock = folder_lock(payloads->folder, LOCK_SH | LOCK_NB);
    if (lock >= 0) {
        unlink(path);
        close(lock);
        return;
    }
    pthread_mutex_lock(&payloads->lock);
    buffer_append(&payloads->spared, path, strlen(path) + 1);
    pthread_mutex_unlock(&payloads->lock);
}

bool payloads_retry(Payloads *payloads) {
    pthread_mutex_lock(&payloads->lock);
    Buffer paths = buffer_take(&payloads->spared);
    pthread_mutex_unlock(&payloads->lock);
    for (size_t at = 0; at < paths.size; at += strlen(paths.data + at) + 1)
        remove_or_spare(payloads, paths.data + at);
    bool had_any = paths.size > 0;
    buffer_free(&paths);
    return had_any;
}

void payloads_discard(Payloads *payloads, int64_t id) {
    for (PayloadPart part = 0; part < PAYLOAD_PARTS; part++) {
        char path[PATH_MAX];
        payload_path(path, payloads, id, part);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        if (part != PAYLOAD_SOURCE)
            payloads->run_bytes -= status.st_size;
        remove_or_spare(payloads, path);
    }
}

void payloads_sweep(Payloads *payloads, int64_t before,
                    bool (*is_orphan)(void *context, int64_t id), void *context) {
    DIR *folder = opendir(payloads->folder);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        int64_t id = strtoll(entry->d_name, NULL, 10);
        if (id <= 0 || id >= before)
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", payloads->folder, entry->d_name);
        struct stat status;
        if (is_orphan(context, id))
            remove_or_spare(payloads, path);
        else if (!strstr(entry->d_name, ".source") && stat(path, &status) == 0)
            payloads->run_bytes += status.st_size;
    }
    closedir(folder);
}
