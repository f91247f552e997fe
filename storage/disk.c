#include "storage/disk.h"

#include "base/clock.h"
#include "base/log.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define BALLAST_SIZE MIB

enum {
    CHECK_INTERVAL_US = 20000
};

static void measure(Disk *disk, bool afresh) {
    int64_t now_us = clock_steady_us();
    struct statvfs status;
    if ((!afresh && now_us - disk->checked_us < CHECK_INTERVAL_US) ||
        statvfs(disk->folder, &status) != 0)
        return;
    int64_t total = (int64_t)(status.f_blocks * status.f_frsize);
    int64_t available = (int64_t)(status.f_bavail * status.f_frsize);
    bool given = disk->min_free >= 0;
    int64_t room = available - (given ? disk->min_free : MIN((int64_t)(256 * MIB), total / 20));
    disk->step_room = given ? room : available - total / 10;
    int64_t before = atomic_exchange(&disk->room, room);
    bool first = !atomic_exchange(&disk->checked_us, now_us);
    if (room <= 0 && (first || before > 0))
        log_error("the disk of %s is nearly full: runs go unlogged, and uploads are refused",
                  disk->folder);
    else if (room > 0 && !first && before <= 0)
        log_event("the disk of %s has room again", disk->folder);
}

bool disk_has_room(Disk *disk, size_t bytes) {
    measure(disk, disk->room <= 0 || bytes > 64 * KIB);
    return disk->room > (int64_t)bytes;
}

void disk_tend(Disk *disk) {
    measure(disk, true);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ballast", disk->folder);
    struct statvfs status;
    if (statvfs(disk->folder, &status) != 0)
        return;
    uint64_t available = status.f_bavail * status.f_frsize;
    if (available < BALLAST_SIZE / 2) {
        unlink(path);
    } else if (available > 4 * BALLAST_SIZE && access(path, F_OK) != 0) {
        int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (file >= 0) {
            posix_fallocate(file, 0, BALLAST_SIZE);
            close(file);
        }
    }
}
