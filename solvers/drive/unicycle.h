/* What a differential-drive base needs to do for a given motion. */
#pragma once

#include "solvers/nmpc/motion.h"

/* The control that comes nearest to leading from one pose to the other in `dt`. */
static inline Control control_between(PlanarPose from, PlanarPose to, double dt) {
    double turn = pose_turn(from, to);
    double chord = vector2_dot(pose_offset(from, to), direction_of(from.theta + turn / 2));
    return (Control){chord / (chord_share(turn) * dt), turn / dt};
}

/* The speed from which `room` is enough to stop, when each command is held for `period`. */
static inline double braking_speed(double room, double accel, double period) {
    room = fmax(room, 0);
    return 2 * room / (period + sqrt(square(period) + 2 * room / accel));
}
