/* The feedback laws for when no controller tracks, and for the last stretch. */
#pragma once

#include "solvers/drive/situation.h"

/* The speed that closes a distance, and the turn rate that closes an angle. */
double manoeuvre_driving(const Situation *situation, double distance);
double manoeuvre_steering(const Situation *situation, double turn);

/* Steers towards a bearing, and drives at `speed` once roughly facing that way. */
Control manoeuvre_towards(const Situation *situation, double speed, double bearing);

/* Turns towards the reference and drives there. */
Control manoeuvre_seek(const Situation *situation, const Outlook *outlook);

/* Turns on the spot to the reference's heading. */
Control manoeuvre_align(const Situation *situation, const Outlook *outlook);

/* Metres that the robot may still drive, forwards or backwards as `speed` says. */
double manoeuvre_room(const Situation *situation, const Outlook *outlook, double speed);

/* The highest speed from which it can still stop within `room`. */
double manoeuvre_stopping_speed(const Situation *situation, const Outlook *outlook, double room);
