#include "storage/backup.h"

#include "base/file.h"
#include "base/log.h"
#include "storage/payloads.h"
#include "storage/schema.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char *join(char path[PATH_MAX], const char *folder, const char *name) {
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

/* A file that has gone since it was listed was a draft, and no row refers to it. */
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

static bool copy_payloads(const char *from, const char *copy) {
    char to[PATH_MAX];
    DIR *folder = folder_make_private(join(to, copy, PAYLOAD_FOLDER)) ? opendir(from) : NULL;
    if (!folder)
        return log_error("cannot copy %s: %s", from, strerror(errno));
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && !strstr(entry->d_name, ".part"))
            ok = copy_if_present(from, to, entry->d_name);
    closedir(folder);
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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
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
    bool ok = made && copy_database(data, draft) && copy_payloads(payloads, draft) &&
              copy_if_present(data, draft, other_file) && publish(draft, destination);
    close(lock);
    if (made && !ok)
        nftw(draft, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return ok;
}
