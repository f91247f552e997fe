/* Finds the spikes in a joint path, and flattens them with the arm's spare freedom. */
#pragma once

#include "solvers/ik/solve.h"
#include "solvers/ik/steering.h"

enum {
    EVENING_MAX_POINTS = 4096
};

typedef struct {
    IkTarget target;
    IkStatus status;
    bool outside_region;
    bool is_pinned; /* a lap starts here, so its joints stay */
    IkFit fit;
    IkFit trial; /* scratch */
} ArmWaypoint;

/* Of the steps between solved neighbours: the fastest joint's move for each unit of the tip's. */
typedef struct {
    double median, peak;
} Pace;

Pace evening_pace(const IkProblem *problem, const ArmWaypoint *points, size_t count);

/* The first and last of each run of solved points stay, and so does all that is far from a spike.
 * It stops early if cancelled. */
void evening_run(const IkBatch *batch, const Steering *steering, ArmWaypoint *points, size_t count,
                 const Task *task);
