/* Fits a route that knows only the robot's width to its whole body. The body is swept along the
 * route, turning on the spot at each point. Where it would touch, as a long one does in a narrow
 * bend, that stretch is searched again by hybrid A* over position and heading, driving forwards.
 *
 * Within the robot's radius of either end only the origin is kept clear, since the heading there is
 * the caller's affair. */
#pragma once

#include "solvers/navigation/footprint.h"
#include "solvers/navigation/grid_search.h"

/* `points`, in cells of `cell` metres, are for budget_free, and are replaced if the outcome is
 * SEARCH_FOUND. With SEARCH_NO_WAY, `stuck` is where the body could not get on. */
SearchOutcome route_fit(const BitGrid *solid, double cell, const Footprint *footprint,
                        const Task *task, Vector2 **points, size_t *count, Vector2 *stuck);
