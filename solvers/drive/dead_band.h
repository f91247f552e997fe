/* Learns the smallest commands that move a robot, and lifts smaller ones to them. */
#pragma once

#include "solvers/drive/watchdog.h"

/* Start from zero. */
typedef struct {
    float v, omega;
} DeadBand;

/* Raises what it takes to move while the watchdog sees `acting` ignored. `lag` is the seconds that
 * the motors need to start anyway. Returns whether the robot is standing like that. */
bool dead_band_learn(DeadBand *band, const Watchdog *watchdog, const WatchdogInput *input,
                     double lag);

/* Zero stays zero. */
Control dead_band_lift(DeadBand band, Control command);
