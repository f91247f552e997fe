/* Reads a robot's body and what is round it, for each operation that drives or plans. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/navigation/navigator.h"

/* From `map`, `scan`, `obstacles`, and `config`'s `footprint`, `radius` and `clearance`. NULL if
 * the request has none of the first three, unless `wanted` says that there are surroundings all the
 * same; NULL too with a problem. There is room for `spare_discs` after the request's. */
Surroundings *read_surroundings(const Field *request, bool wanted, size_t spare_discs);

/* Whether `config` gives the robot a body. */
bool has_footprint(const Field *request);

/* A sensor's pose on the robot; zeros if absent. */
PlanarPose read_sensor_pose(Field field);

/* One that has been reset, and is freed with the call. NULL with a problem. */
Navigator *new_navigator(Call *call);

/* The CPU time that surroundings add to a step that does not search a whole map. */
double surroundings_cost_us(const Surroundings *surroundings);

/* Says why the robot is halted, unless the scan is usable. */
void warn_of_scan(Call *call, ScanHealth health);

/* Likewise after a step, with any other cause that the status does not tell. */
void warn_of_navigator(Call *call, const Navigator *navigator);
