/* Makes the tool follow a path of poses, on the branch that the arm is on.
 *
 * Knots come from inverse kinematics, as close together as it takes for the spline between them to
 * keep within 0.02 mm and 0.03 degrees of the path, and the straight joint move within 0.06 mm. */
#pragma once

#include "solvers/motion/planner.h"

typedef struct {
    /* Smooth from a little before `from` to a little after `to`. */
    Frame (*pose)(const void *path, double s);
    const void *path;
    double from, to;
    const IkProblem *problem;   /* its bounds, and whether the roll is free */
    bool oriented;              /* otherwise only the position matters */
    bool continues;             /* it leaves in the direction that the last span arrived in */
    bool from_rest;             /* the rest before it is kept */
    const double *goal;         /* the joints to end at, or NULL */
    double pace, turning_share; /* as a span's */
    PaceRule rule;
} ToolTrace;

/* Adds waypoints and spans that end at rest, and does not yet prove them free. The rest before them
 * is dropped if the motion goes on in the same direction at the same pace. */
bool trace_tool(MotionPlanner *planner, const ToolTrace *trace);

/* Moves `joints` to where they meet the pose as exactly as they can. False if they cannot. */
bool trace_settle(const IkProblem *problem, const IkTarget *target, double *joints);
