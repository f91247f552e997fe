/* The map, the obstacles and the laser of nmpc/simulate. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/navigation/world.h"

/* From `map`, `obstacles`, `laser`, `known_map` and the body in `config`. NULL if the request has
 * neither of the first two, or with a problem. */
SimulatedWorld *read_world(const Field *request, uint64_t seed);

double world_step_cost_us(const SimulatedWorld *world);

/* A sample of the laser's hits for drawing, spread evenly over a run of any length. */
typedef struct ScanLog ScanLog;

/* Freed with the call; NULL with a problem. */
ScanLog *new_scan_log(Call *call, const SimulatedWorld *world);

/* After each step, with the pose at which its scan was taken. */
void scan_log_add(ScanLog *log, size_t step, PlanarPose robot);

/* Adds `min_clearance` to the reply, and `scans` unless the log is NULL. */
void write_world(Call *call, const SimulatedWorld *world, const ScanLog *log);
