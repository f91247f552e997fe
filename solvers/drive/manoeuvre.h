/* The feedback laws for the phases in which no controller tracks, and for the last stretch. */
#pragma once

#include "solvers/drive/reference.h"

/* The motion wanted in PHASE_SEEK, PHASE_SETTLE or PHASE_ARRIVED. */
Control manoeuvre_motion(DrivePhase phase, const Situation *situation, const Outlook *outlook);

/* Metres that the robot may still drive, forwards or backwards as `speed` says. */
double manoeuvre_room(const Situation *situation, const Outlook *outlook, double speed);

/* The highest speed from which it can still stop within `room`. */
double manoeuvre_stopping_speed(const Situation *situation, double room);
