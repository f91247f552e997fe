/* What the parts of a control loop tell each other within one step. */
#pragma once

#include "solvers/drive/speed_profile.h"
#include "solvers/drive/trajectory.h"

typedef struct {
    double position, heading; /* m and rad */
} GoalTolerance;

/* The robot, and what is asked of it. */
typedef struct {
    const Trajectory *trajectory;
    const NmpcConfig *config;
    SpeedProfile profile;
    GoalTolerance tolerance;
    double max_deviation;

    PlanarPose origin;  /* the pose's own, as estimated for when the command takes effect */
    PlanarPose present; /* and for now */
    Vector2 offset;     /* of that origin from the turning centre, forwards and to the left */
    /* What is steered along the reference: a point that cannot move sideways, shifted so that the
     * origin ends up where it should. reference_update sets it. */
    PlanarPose pose;
    double spread, noise; /* m: the standard deviations of that position, and of a measured one */

    double time;            /* when the command takes effect, on the trajectory's clock */
    double elapsed, driven; /* s since the last call, and for how many the robot was let drive */
    double period;          /* s until the next, probably */
    Control previous;       /* the last command */
    double turn_rate;       /* rad/s that it gives */
    bool stopped;           /* it expired, or was a halt */
    bool first;             /* there has been no call before */
    bool can_stop;          /* a zero command is within the acceleration limits */
    bool plain;             /* leave a running shape to the controller, however far off */
} Situation;

/* The reference, and how the robot stands to it. */
typedef struct {
    PlanarPose *reference; /* room for N + 1 */
    Control now, next;     /* the reference's motion over the coming period, and the one after */
    double remaining;      /* m from the reference to the trajectory's end; infinite for a shape */
    double deviation;      /* m from the robot to the path; 0 for a lone goal */
    double to_go;          /* m from the robot to the end, along the path */
    double skipped;        /* m of path that joining has just left out */
    bool on_path;          /* the cursor sets the pace, and not the clock */
    bool ended;            /* the reference rests at the goal */
    bool replanned;        /* the trajectory is new */
    bool joined;           /* the trajectory is new, or tracking has just resumed */
} Outlook;

/* Distances are given as seconds at full speed, so that they suit a robot of any size. */
static inline double situation_reach(const Situation *situation, double time) {
    return time * clamp(situation->config->limits.v_max, 0.2, INFINITY);
}

static inline const Path *situation_path(const Situation *situation) {
    return trajectory_path(situation->trajectory, &situation->config->limits);
}
