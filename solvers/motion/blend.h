/* Turns straight joint moves into spans, with each corner rounded by a parabola that is proved
 * free. Where even a small one is not, the arm stops at the corner. */
#pragma once

#include "solvers/motion/planner.h"

/* Adds the spans from waypoint `first` to the last one, ending at rest. The tool goes no faster
 * than `speed`, which may be infinite. */
bool blend_waypoints(MotionPlanner *planner, size_t first, double speed);
