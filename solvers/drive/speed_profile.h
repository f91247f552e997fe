/* Times a path as the robot drives it. Each piece gets a trapezoidal speed profile that looks only
 * as far ahead as it takes to brake, so the cost does not depend on the path's length, and the
 * limits may change at any call. */
#pragma once

#include "solvers/drive/path.h"

/* What a reference may use: less than the robot can do, which leaves room to correct errors. */
typedef struct {
    double forward, backward, turning; /* m/s, m/s and rad/s */
    double pivoting;          /* rad/s in tight turns, where falling behind takes it nowhere */
    double accel, alpha;      /* m/s^2 and rad/s^2 */
    double lateral;           /* m/s^2 */
    double wheel, half_track; /* m/s and m */
} SpeedProfile;

/* `speed` is the cruising speed wanted, or 0 for the usual share of the limit. */
SpeedProfile speed_profile_within(const NmpcLimits *limits, double speed);

Cursor speed_profile_advance(const Path *path, const SpeedProfile *profile, Cursor cursor,
                             double time);

/* The poses at the cursor, and `step`, `2 step`, ... seconds later. */
void speed_profile_sample(const Path *path, const SpeedProfile *profile, Cursor cursor, double step,
                          size_t count, PlanarPose *poses);

/* Seconds from the start to the end. */
double speed_profile_duration(const Path *path, const SpeedProfile *profile);
