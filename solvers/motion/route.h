/* A short way through free space, as straight joint moves.
 *
 * The search and the shortening only sample their moves, which is several times cheaper than
 * proving them. What they end with is then proved, and mended where it grazes something. */
#pragma once

#include "solvers/motion/planner.h"

/* Adds waypoints that lead to one of the goals, which are free and within the limits. It gives up
 * after `share` of the planner's effort. That counts work, so that a run replays, and time only in
 * a scene that is very slow to check. */
bool route_find(MotionPlanner *planner, const double *const *goals, size_t goal_count,
                double share);
