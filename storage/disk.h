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
    _Atomic int64_t room, step_room, checked_us;
} Disk;

/* Whether `bytes` more would leave the reserve free: the lesser of 256 MiB and 5% of the disk. */
bool disk_has_room(Disk *disk, size_t bytes);

/* The bytes that control steps may still take, which is down to a tenth of the disk. */
int64_t disk_step_room(Disk *disk);

/* Keeps a small ballast file while there is room, and gives it up when the disk is full: SQLite
 * needs a little space even to start, or to delete. */
void disk_tend_ballast(Disk *disk);
