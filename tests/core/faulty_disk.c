/* Preloaded into a daemon. In the folder that FAULTY_DISK names, a file `failing` makes every flush
 * fail, and a file `stalled` holds every flush until it is removed. A file `hung` holds every
 * measurement of free space likewise. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_set(const char *fault) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTY_DISK"), fault);
    return access(path, F_OK) == 0;
}

int fsync(int file) {
    while (is_set("stalled"))
        usleep(1000);
    if (!is_set("failing"))
        return (int)syscall(SYS_fsync, file);
    errno = EIO;
    return -1;
}

int statvfs(const char *path, struct statvfs *status) {
    while (is_set("hung"))
        usleep(1000);
    int folder = open(path, O_RDONLY | O_CLOEXEC), result = fstatvfs(folder, status);
    close(folder);
    return result;
}

int fdatasync(int file) {
    return fsync(file);
}
