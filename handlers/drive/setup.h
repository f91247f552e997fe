/* What nmpc/step, nmpc/simulate and the study read alike. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/drive/feasibility.h"
#include "solvers/drive/simulation.h"

#define NOISE_LIMIT 10.0 /* m and rad */

extern const char *const drive_status_names[DRIVE_STATUSES];

/* A measured [v, omega]; zeros if absent. */
Control read_velocity(Field field);

/* The request's max_deviation and goal_tolerance. */
void read_drive_bounds(const Field *request, Drive *drive);

void write_goal_error(Buffer *out, GoalTolerance miss);

/* Says so if joining the path left out any metres of it. */
void warn_of_skipping(Call *call, double skipped);

/* False, with a problem on `config`, if a robot with these limits could not drive the trajectory.
 */
bool check_drivable(Field config, const NmpcLimits *limits, const Trajectory *trajectory);

/* The CPU time that timing an untimed path adds to a step, for call_estimate. */
double path_step_cost_us(const Drive *drive);

/* `scanned` says that every step was looked at, and not only the hardest. */
void warn_of_excesses(Call *call, const Excess excesses[DEMAND_KINDS], bool scanned);
