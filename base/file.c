#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_replace(const char *folder, const char *name, const void *bytes, size_t size,
                  bool durable) {
    char path[PATH_MAX], draft[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    snprintf(draft, sizeof draft, "%s.part", path);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return false;
    bool written =
        fwrite(bytes, 1, size, file) == size && !fflush(file) && (!durable || !fsync(descriptor));
    if (fclose(file) != 0 || !written || rename(draft, path) != 0) {
        int cause = errno;
        unlink(draft);
        errno = cause;
        return false;
    }
    int directory = durable ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
    return true;
}

static bool is_empty(const char *path) {
    DIR *folder = opendir(path);
    int entries = 0;
    while (folder && entries <= 2 && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return entries == 2; /* "." and ".." */
}

bool folder_make_private(const char *path) {
    char parent[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    if (mkdir(path, 0700) == 0)
        return true;
    struct stat status;
    if (errno != EEXIST || stat(path, &status) != 0)
        return false;
    /* A new tmpfs is as public as /tmp, but only one of the two may be closed to others. */
    if (!S_ISDIR(status.st_mode) || ((status.st_mode & S_ISVTX) && !is_empty(path))) {
        errno = S_ISDIR(status.st_mode) ? EPERM : ENOTDIR;
        return false;
    }
    return (status.st_mode & 077) == 0 || chmod(path, 0700) == 0;
}

int folder_lock(const char *path, int operation) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && flock(folder, operation) != 0) {
        int cause = errno;
        close(folder);
        errno = cause;
        return -1;
    }
    return folder;
}
