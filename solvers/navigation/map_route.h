/* A route across a whole map: the shortest on which the robot's width fits, then moved away from
 * the walls where there is room. */
#pragma once

#include "solvers/navigation/grid_search.h"
#include "solvers/navigation/obstacle_memory.h"
#include "solvers/navigation/polyline.h"

typedef struct {
    const Surroundings *surroundings; /* with a map; discs that stand are routed round */
    bool unknown_is_solid;
    bool fits_body; /* to the whole footprint, and not only its width: see route_fitting.h */
    Vector2 start, goal;
    double reach;               /* m from the goal at which the route may end */
    const ObstacleMemory *seen; /* or NULL */
    const Polyline *impasses;   /* or NULL */
    const Task *task;
} MapRouteRequest;

typedef enum {
    MAP_ROUTE_FOUND,
    MAP_ROUTE_BAD_START, /* the robot does not fit there, or that is outside the map */
    MAP_ROUTE_BAD_GOAL,
    MAP_ROUTE_NO_WAY,
    MAP_ROUTE_NO_TURN, /* every way that is wide enough has a bend that the body cannot take */
    MAP_ROUTE_GAVE_UP  /* cancelled, or out of memory */
} MapRouteOutcome;

typedef struct {
    Vector2 *points; /* from the start to the goal; for budget_free */
    size_t count;
} MapRoute;

MapRouteOutcome map_route_find(const MapRouteRequest *request, MapRoute *route);

/* The CPU time of a hard search, for call_estimate. */
double map_route_cost_us(const OccupancyMap *map);
