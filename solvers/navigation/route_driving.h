/* What following a path and seeking a goal share: driving the route that either has found. */
#pragma once

#include "solvers/navigation/navigator.h"

#define PASSABLE_GAP 0.02 /* m */

enum {
    MAX_IMPASSES = 8
};

/* How far ahead a robot at this speed has to know of an obstacle, to pass it without braking. */
double route_watched_distance(const LocalView *view, double speed);

/* Keeps the outcome of a search until the next is due. */
void route_take(Navigator *navigator, const LocalRoute *found);

/* `task` has no route, and its stop is given from the route's end. */
Guidance route_drive(Navigator *navigator, SteeringTask task);

/* If `got` is a crawl, the next navigator_look sees whether unseen space is what bars `wanted`. */
void route_note_held_up(NavigatorMemory *memory, const LocalView *view, Control wanted,
                        Control got);

/* Hands the robot back to the caller's controller. */
Guidance route_leave(Navigator *navigator);
