/* The maps resource: occupancy grids, as ROS's map_server saves them or publishes them. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/navigation/map.h"

#define RESOLUTION_LEAST 1e-3 /* m */
#define RESOLUTION_MOST 10.0

/* A stored map's name, or an OccupancyGrid. It lives as long as the call; NULL with a problem. */
const OccupancyMap *read_map(Field field);
