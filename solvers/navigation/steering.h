/* NMPC along a route, with a cost on the true footprint's distance from walls, hits and discs. */
#pragma once

#include "solvers/navigation/local_route.h"

enum {
    STEERING_HORIZON = 20
};

/* The last solution, to start the next from. Start with `exists` false. */
typedef struct {
    bool exists;
    float controls[STEERING_HORIZON][2];
} SteeringPlan;

typedef struct {
    const Polyline *route; /* of one point or more, from beside the robot */
    double speed;          /* m/s, at most */
    double stop_at;        /* m along the route, or INFINITY, */
    double stop_speed;     /* which moves on at so many m/s */
    double tightest;       /* m: a gap that the route is known to need, or 0 */
    bool squeezes; /* past unseen space, although it will have no room there to turn and look */
    const PathAhead *path; /* not to be left by more than its `deviation`; or NULL */
} SteeringTask;

/* Seconds that the plan covers. */
double steering_look_ahead(const NmpcLimits *limits, const Footprint *footprint);

/* The command that the plan starts with; a failed solve gives zero. */
Control steering_solve(const LocalView *view, const SteeringTask *task, SteeringPlan *plan,
                       int *iterations);
