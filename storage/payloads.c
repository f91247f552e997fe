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
#include <xxhash.h>

static void payload_path(char path[PATH_MAX], const Payloads *payloads, int64_t id,
                         PayloadPart part) {
    static const char *const names[] = {[PAYLOAD_REQUEST] = "request",
                                        [PAYLOAD_RESULT] = "result",
                                        [PAYLOAD_SOURCE] = "source",
                                        [PAYLOAD_DERIVED] = "derived"};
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

static bool is_of_run(PayloadPart part) {
    return part == PAYLOAD_REQUEST || part == PAYLOAD_RESULT;
}

static XXH64_canonical_t checksum_of(const char *bytes, size_t size) {
    XXH64_canonical_t checksum;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits(bytes, size));
    return checksum;
}

bool payload_save(Payloads *payloads, int64_t id, PayloadPart part, const Buffer *body,
                  bool durable) {
    if (body->size <= (part == PAYLOAD_DERIVED ? 0 : PAYLOAD_INLINE_LIMIT))
        return true;
    char path[PATH_MAX];
    payload_path(path, payloads, id, part);
    XXH64_canonical_t checksum = checksum_of(body->data, body->size);
    const struct iovec pieces[] = {{body->data, body->size}, {&checksum, sizeof checksum}};
    if (!file_replace_pieces(payloads->folder, strrchr(path, '/') + 1, pieces, 2, durable))
        return log_error("cannot write %s: %s", path, strerror(errno));
    if (is_of_run(part))
        payloads->run_bytes += (int64_t)(body->size + sizeof checksum);
    return true;
}

SqlValue payload_value(const Buffer *body) {
    return sql_blob(body->data, body->size <= PAYLOAD_INLINE_LIMIT ? body->size : 0);
}

bool payload_read(const Payloads *payloads, int64_t id, PayloadPart part, size_t size,
                  Buffer *out) {
    char path[PATH_MAX];
    payload_path(path, payloads, id, part);
    size_t before = out->size;
    if (!buffer_reserve(out, size + 8 * KIB) || !buffer_append_file(out, path))
        return !out->failed && part != PAYLOAD_DERIVED &&
               log_error("cannot read %s: %s", path, strerror(errno));
    char *body = out->data + before;
    size_t found = out->size - before;
    if (part == PAYLOAD_DERIVED && found > sizeof(XXH64_canonical_t))
        size = found - sizeof(XXH64_canonical_t);
    bool intact =
        found == size || (found == size + sizeof(XXH64_canonical_t) &&
                          memcmp(checksum_of(body, size).digest, body + size, found - size) == 0);
    buffer_end_at(out, intact ? body + size : body);
    return intact || log_error("%s has been altered", path);
}

bool payload_load(const Payloads *payloads, int64_t id, PayloadPart part, size_t size,
                  sqlite3_stmt *row, int column, Buffer *out) {
    if (size && sqlite3_column_type(row, column) == SQLITE_NULL)
        return payload_read(payloads, id, part, size, out);
    column_append(row, column, out);
    return !out->failed;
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

void payloads_retry(Payloads *payloads) {
    pthread_mutex_lock(&payloads->lock);
    Buffer paths = buffer_take(&payloads->spared);
    pthread_mutex_unlock(&payloads->lock);
    for (size_t at = 0; at < paths.size; at += strlen(paths.data + at) + 1)
        remove_or_spare(payloads, paths.data + at);
    buffer_free(&paths);
}

void payloads_discard(Payloads *payloads, int64_t id) {
    for (PayloadPart part = 0; part < PAYLOAD_PARTS; part++) {
        char path[PATH_MAX];
        payload_path(path, payloads, id, part);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        if (is_of_run(part))
            payloads->run_bytes -= status.st_size;
        remove_or_spare(payloads, path);
    }
}

static void set_aside(const Payloads *payloads, const char *path) {
    char target[PATH_MAX];
    int length = (int)(strlen(payloads->folder) - strlen(PAYLOAD_FOLDER));
    snprintf(target, sizeof target, "%.*sorphans", length, payloads->folder);
    folder_make_private(target);
    snprintf(target + strlen(target), sizeof target - strlen(target), "%s", strrchr(path, '/'));
    if (rename(path, target) == 0)
        log_event(
            "%s is newer than anything in the database, and was moved there from " PAYLOAD_FOLDER
            "/. After a crash it can be deleted; if the database is an old copy, put both back",
            target);
}

void payloads_sweep(Payloads *payloads, int64_t last_known, int64_t before,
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
        if (id > last_known && !strstr(entry->d_name, ".part"))
            set_aside(payloads, path);
        else if (is_orphan(context, id))
            remove_or_spare(payloads, path);
        else if (strstr(entry->d_name, ".re") && stat(path, &status) == 0) /* request or result */
            payloads->run_bytes += status.st_size;
    }
    closedir(folder);
}
