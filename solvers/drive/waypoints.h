/* Points as users give them: repeated, collinear, dense, rounded or noisy. */
#pragma once

#include "solvers/drive/unicycle.h"

typedef struct {
    PlanarPose pose; /* theta is NaN where no heading was given */
    double time;     /* rises strictly; 0 throughout when untimed */
} Waypoint;

/* Drops, in place, the points that add nothing, and returns how many are left. The rest stay within
 * half of `tolerance`, and far closer when they are smooth. Only dense points that zigzag, as
 * recorded ones do, are moved: onto their mean line. Untimed, no leg is left without length. */
size_t waypoints_thin(Waypoint *points, size_t count, bool timed, double tolerance);

/* For a robot that may reverse: whether it backs along the leg from `points[0]` to `points[1]`.
 * Given headings decide. Without them it changes direction at a cusp, where the leg doubles back
 * on the one before (`earlier`, zero for the first). */
bool waypoints_reversed(const Waypoint *points, Vector2 earlier, bool earlier_reversed);

static inline Vector2 waypoints_leg(const Waypoint *points) {
    return pose_offset(points[0].pose, points[1].pose);
}

/* The robot's heading along a leg. */
static inline double leg_heading(Vector2 leg, bool reversed) {
    return vector2_angle(vector2_scale(leg, reversed ? -1 : 1));
}
