/* What a control loop says of its robot. From DRIVE_BLOCKED on, the command brakes to zero. */
#pragma once

#include <stdbool.h>

typedef enum {
    DRIVE_TRACKING,
    DRIVE_ARRIVED,
    DRIVE_NEAR_GOAL, /* parked as near as it could get, which is outside the tolerance */
    DRIVE_BLOCKED,
    DRIVE_STALE,
    DRIVE_PAUSED,
    DRIVE_OFF_PATH,
    DRIVE_OBSTRUCTED,
    DRIVE_STATUSES
} DriveStatus;

static inline bool drive_is_halted(DriveStatus status) {
    return status >= DRIVE_BLOCKED;
}

static inline bool drive_is_parked(DriveStatus status) {
    return status == DRIVE_ARRIVED || status == DRIVE_NEAR_GOAL;
}
