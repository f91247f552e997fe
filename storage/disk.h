/* The free space on the data directory's disk. Any thread may call any function. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from the first two members. */
typedef struct {
    const char *folder;
    int64_t min_free; /* bytes; -1 for the defaults below */
    _Atomic int64_t room, checked_us;
    /* The bytes that control steps may still take, which is down to a tenth of the disk. It is as
     * of the last call below, since a step must not wait for the disk to be measured. */
    _Atomic int64_t step_room;
} Disk;

/* Whether `bytes` more would leave the reserve free: the lesser of 256 MiB and 5% of the disk. */
bool disk_has_room(Disk *disk, size_t bytes);

/* Measures. It also keeps a small ballast file while there is room, and gives it up when the disk
 * is full: SQLite needs a little space even to start, or to delete. */
void disk_tend(Disk *disk);
