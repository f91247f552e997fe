/* The first half of a loop's step: what the time that has passed and a new measurement say about
 * the robot, its sensor and its client. */
#pragma once

#include "solvers/drive/control_loop.h"

typedef struct {
    WatchdogInput watched;
    DriveStatus status; /* the watchdog's */
    bool stands;        /* the wheels are ignoring their commands */
} Observation;

Observation observer_update(LoopState *state, const Drive *drive, const LoopInput *input);

/* Seconds; half of one is how long a ROS base usually waits for cmd_vel. */
static inline double command_longest_validity(const NmpcConfig *config) {
    return fmax(0.5, 3 * config->dt);
}

static inline bool command_has_expired(const LoopState *state, double elapsed) {
    return elapsed > state->valid_for + 1e-6;
}
