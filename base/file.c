#include "base/file.h"

#include "base/budget.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIRECT_FROM (MIB / 2)
#define DIRECT_PIECE (2 * MIB)
#define DIRECT_ALIGNMENT (4 * KIB)

bool file_flush(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool flushed = file >= 0 && fdatasync(file) == 0;
    int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
    return flushed;
}

bool file_replace(const char *folder, const char *name, const void *bytes, size_t size,
                  bool durable) {
    return file_replace_pieces(folder, name, &(struct iovec){(void *)bytes, size}, 1, durable);
}

/* Writes whole blocks of a large body past the page cache, as far as the file system takes them,
 * and returns how many bytes that was. Such a body is seldom read again, and fresh cache pages for
 * it can cost more than the computing. */
static size_t write_direct(int file, const struct iovec *body) {
    const size_t whole = body->iov_len / DIRECT_ALIGNMENT * DIRECT_ALIGNMENT;
    const size_t piece = MIN(whole, DIRECT_PIECE);
    char *block = whole >= DIRECT_FROM ? budget_malloc(piece + DIRECT_ALIGNMENT) : NULL;
    size_t done = 0;
    if (block && fcntl(file, F_SETFL, O_DIRECT) == 0) {
        char *aligned = block + -(uintptr_t)block % DIRECT_ALIGNMENT;
        for (ssize_t count = 1; count > 0 && done < whole; done += (size_t)MAX(count, 0)) {
            size_t size = MIN(piece, whole - done);
            count = write(file, memcpy(aligned, (char *)body->iov_base + done, size), size);
        }
        fcntl(file, F_SETFL, 0);
    }
    budget_free(block);
    return done;
}

static bool write_from(FILE *file, const struct iovec *piece, size_t offset) {
    return offset == piece->iov_len ||
           fwrite((char *)piece->iov_base + offset, piece->iov_len - offset, 1, file) == 1;
}

bool file_replace_pieces(const char *folder, const char *name, const struct iovec *pieces,
                         size_t count, bool durable) {
    char path[PATH_MAX], draft[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    snprintf(draft, sizeof draft, "%s.part", path);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return false;
    size_t direct = write_direct(descriptor, &pieces[0]);
    bool written = write_from(file, &pieces[0], direct);
    for (size_t i = 1; written && i < count; i++)
        written = write_from(file, &pieces[i], 0);
    written = written && !fflush(file) && (!durable || !fsync(descriptor));
    if (fclose(file) != 0 || !written || rename(draft, path) != 0) {
        int cause = errno;
        unlink(draft);
        errno = cause;
        return false;
    }
    return !durable || file_flush(folder);
}

bool folder_is_empty(const char *path) {
    DIR *folder = opendir(path);
    int entries = 0;
    while (folder && entries <= 2 && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return entries <= 2; /* "." and ".." */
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
    if (!S_ISDIR(status.st_mode) || ((status.st_mode & S_ISVTX) && !folder_is_empty(path))) {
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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
