/* Notices a robot that is told to drive or to turn, and does not. */
#pragma once

#include "solvers/drive/noise.h"

/* Sums over the last moments, in metres or radians. */
typedef struct {
    float expected, measured;
    float stalled; /* s */
} StallChannel;

/* Start from zero. */
typedef struct {
    StallChannel driving, turning;
} Stall;

/* Moves are (forwards, sideways, turn) over `elapsed`. */
void stall_observe(Stall *stall, PlanarPose expected, PlanarPose measured, double elapsed,
                   Noise noise);

bool stall_is_blocked(const Stall *stall);
