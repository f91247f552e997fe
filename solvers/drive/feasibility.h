/* Finds where a shape or timed points ask for more than the robot's limits allow. */
#pragma once

#include "solvers/drive/trajectory.h"

/* Where one limit is exceeded the most. */
typedef struct {
    bool found;
    double needed, limit;
    double time;
    PlanarPose place;
    double first, last; /* s: the first and the last step seen to exceed it */
} Excess;

/* Looks at `steps` steps of `config->dt` from the trajectory's start. */
void feasibility_scan(const Trajectory *trajectory, const NmpcConfig *config, size_t steps,
                      Excess excesses[DEMAND_KINDS]);

/* Looks only at one lap of a shape, or around the hardest of the timed points, so the cost does not
 * depend on their number. */
void feasibility_probe(const Trajectory *trajectory, const NmpcConfig *config,
                       Excess excesses[DEMAND_KINDS]);
