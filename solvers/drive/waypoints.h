/* Points as users give them: repeated, collinear, dense, rounded or noisy. */
#pragma once

#include "solvers/drive/unicycle.h"

typedef struct {
    PlanarPose pose; /* theta is NaN where no heading was given */
    double time;     /* rises strictly; 0 throughout when untimed */
} Waypoint;

/* Drops, in place, the points that add nothing, and moves those that zigzag, as a grid's or a
 * recording's do, towards their mean line. Untimed, no leg is left without length. `given` holds
 * the points' places and stays as it is. `*count` becomes the number left. Returns the metres by
 * which the new legs may stray from the old, which is under `tolerance`, or -1 when memory runs
 * out.
 */
double waypoints_thin(Waypoint *points, size_t *count, const Vector2 *given, bool timed,
                      double tolerance);

/* Drops the points that are nearer than `shortest` to the one before, or to the end. Returns how
 * many are left. */
size_t waypoints_drop_short_legs(Waypoint *points, size_t count, double shortest);

/* Whether the headings are a planner's zeros, and so say nothing about the direction of travel. */
bool waypoints_headings_unset(const Waypoint *points, size_t count);

/* For a robot that may reverse: whether it backs along the leg from `points[0]` to `points[1]`.
 * Given headings decide. Without them it changes direction at a cusp, where the leg doubles back
 * on the one before (`earlier`, zero for the first). */
bool waypoints_reversed(const Waypoint *points, Vector2 earlier, bool earlier_reversed);

static inline Vector2 waypoints_leg(const Waypoint *points) {
    return pose_offset(points[0].pose, points[1].pose);
}

/* From the nearest point of the straight leg between two poses to a third. */
static inline Vector2 pose_off_leg(PlanarPose from, PlanarPose to, PlanarPose pose) {
    Vector2 leg = pose_offset(from, to), offset = pose_offset(from, pose);
    return vector2_step(offset, -clamp(vector2_dot(offset, leg) / vector2_squared(leg), 0, 1), leg);
}

/* The robot's heading along a leg. */
static inline double leg_heading(Vector2 leg, bool reversed) {
    return vector2_angle(vector2_scale(leg, reversed ? -1 : 1));
}
