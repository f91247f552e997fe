/* Reads trajectories: inline, stored or as a CSV body. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/drive/trajectory.h"

/* A stored one's name or an object; `fallback`, unless NULL, names one for an absent field. It
 * lives as long as the call. NULL with a problem. Its usual run
 * takes trajectory_duration. */
const Trajectory *read_trajectory(Field field, const char *fallback);

/* The call's CSV body, with `speed` and `tolerance` from its query.  */
const Trajectory *read_trajectory_body(Call *call);
