/* Keeps commands within all of a base's limits, also those that the solver does not know of. */
#pragma once

#include "solvers/nmpc/problem.h"

/* m/s^2; INFINITY for none. */
static inline double limits_decel(const NmpcLimits *limits) {
    return limits->decel_max > 0 ? limits->decel_max : limits->accel_max;
}

/* What the limits on commands come to for a robot that moves at `gain` times them. */
NmpcLimits limits_scaled(const NmpcLimits *limits, Control gain);

/* `wanted` within the limits on v and omega, and then slowed along the same arc until the wheels'
 * speeds and the lateral acceleration are within theirs. */
Control limits_cap(const NmpcLimits *limits, Control wanted);

/* The command nearest to `wanted`, `dt` seconds after `previous`. The acceleration limits always
 * hold, so a robot that is over another limit comes down to it as fast as they allow. NaN brakes.
 */
Control limits_command(const NmpcLimits *limits, Control wanted, Control previous, double dt);

/* Slows as fast as the limits allow while staying on the same arc, down to zero whatever v_min. */
Control limits_brake(const NmpcLimits *limits, Control previous, double dt);
