/* A motion while it is being built: its waypoints, its spline, and why it could go no further.
 * Each kind of move adds to it from the last waypoint, and adds only what it has proved free. */
#pragma once

#include "solvers/ik/problem.h"
#include "solvers/motion/sweep.h"
#include "solvers/motion/timing.h"
#include "solvers/motion/workpiece.h"

typedef enum {
    MOTION_OK,
    MOTION_START_COLLIDES,
    MOTION_GOAL_COLLIDES,
    MOTION_PATH_COLLIDES,
    MOTION_SAMPLES_COLLIDE, /* the curve is free, but the chords between its samples are not */
    MOTION_OUT_OF_REACH,
    MOTION_JOINT_LIMIT,
    MOTION_SINGULAR,
    MOTION_OTHER_BRANCH, /* a line or arc reaches the pose of the goal's joints, but not them */
    MOTION_TOO_FAST,
    MOTION_NO_ROUTE,
    MOTION_NO_CIRCLE, /* an arc's three points lie on one line */
    MOTION_TOO_LONG,  /* past MOTION_MAX_SPANS */
    MOTION_GAVE_UP    /* cancelled, or out of memory */
} MotionCause;

enum {
    MOTION_MAX_SPANS = 1000000
};

/* What does not apply is NaN or NULL. */
typedef struct {
    MotionCause cause;
    size_t move;
    double distance; /* m, along a line, an arc or a seam */
    Collision collision;
    size_t joint;            /* with MOTION_JOINT_LIMIT */
    PaceShortfall shortfall; /* with MOTION_TOO_FAST */
    double pace;             /* that was asked for */
    double joints[CHAIN_MAX_JOINTS];
} MotionFailure;

typedef struct {
    IkProblem problem; /* with the tool, and the checker */
    JointRates limits;
    double effort; /* scales how long a search may go on */
    bool timed;    /* otherwise only the waypoints are wanted */
    bool blends;   /* corners are rounded; otherwise the arm stops at each */
} MotionSetup;

typedef struct {
    MotionSetup setup;
    const Task *task;
    size_t joint_count;
    size_t move; /* the one at hand */
    Sweeper sweeper;
    Workpiece *workpiece; /* of a weld program that is checked, or NULL; the planner owns it */
    Buffer waypoints;
    size_t waypoint_count;
    Spline spline;
    MotionTiming timing; /* of whatever was timed last */
    MotionFailure failure;
    struct {
        size_t move;
        double angle;
    } turned; /* the furthest that a line or arc to a position alone had to turn the tool */
} MotionPlanner;

/* A point that the motion can be taken back to. */
typedef struct {
    size_t waypoints, spans;
} MotionMark;

/* False if `start` collides. Release it in any case. */
bool planner_start(MotionPlanner *planner, const MotionSetup *setup, const double *start,
                   const Task *task);
void planner_release(MotionPlanner *planner);

/* Valid until the next is added. */
static inline double *planner_waypoint(const MotionPlanner *planner, size_t index) {
    return (double *)planner->waypoints.data + index * planner->joint_count;
}

/* Copies the last waypoint. */
void planner_position(const MotionPlanner *planner, double *joints);
bool planner_add_waypoint(MotionPlanner *planner, const double *joints);
bool planner_add_span(MotionPlanner *planner, const SplineSpan *like, const SplineKnot *from,
                      const SplineKnot *to);

/* Adds another motion, which starts where this one ends. */
bool planner_append(MotionPlanner *planner, const MotionPlanner *other);

MotionMark planner_mark(const MotionPlanner *planner);
/* The motion then ends at rest. */
void planner_rewind(MotionPlanner *planner, MotionMark mark);

Frame planner_tool_pose(const MotionPlanner *planner, const double *joints);

/* Records the failure of the move at hand, at a posture. Always false. */
bool planner_fail(MotionPlanner *planner, MotionCause cause, const double *joints);
/* Likewise, at a fraction of a span. */
bool planner_fail_in_span(MotionPlanner *planner, MotionCause cause, size_t span, double fraction);

/* False, with a failure of that cause, if the posture collides. */
bool planner_check_posture(MotionPlanner *planner, const double *joints, MotionCause cause);

/* Proves the spans from `first` on free, and with each the straight move between its ends. */
bool planner_prove_spans(MotionPlanner *planner, size_t first);

/* Times the spans from `first` on into `timing`. */
bool planner_time_spans(MotionPlanner *planner, size_t first);

double joint_distance(const double *a, const double *b, size_t joint_count);
