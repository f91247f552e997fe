/* How near to the person the robot aims, and how fast it may close on them. These rules bound
 * whatever the solver plans. */
#pragma once

#include "solvers/follow/leader.h"
#include "solvers/follow/predictor.h"

#define LATE_CALL 0.05 /* s that a deadline leaves spare */

typedef struct {
    const FollowModel *model;
    TrackerSettings tracker;
    NmpcConfig config; /* v_min is not above 0 */
    double distance;
    bool predicts;        /* false aims at where the person is now */
    double delay;         /* s from the pose's measurement until the command takes effect */
    double max_deviation; /* m from the trail, to pass something */
} FollowSettings;

/* What one step knows, once it has a person. Places are for when the command takes effect. */
typedef struct {
    const FollowSettings *settings;
    const Leader *leader;
    double t, period;
    double decel; /* m/s^2 that the robot is counted on to brake at */
    double nose;  /* m by which its body reaches ahead, if it knows of one */
    double age;   /* of the forecast, by then */
    Forecast forecast;
    PlanarPose robot;
    Vector2 person;
    double range, receding; /* m, and the person's own speed away from the robot */
} Approach;

/* For how long a command stands when no other follows it. */
double approach_validity(double period);

/* The wanted distance, with a margin. */
double approach_aim(const Approach *now);

/* Seconds for which the robot may still move without a sighting; 0 or less calls for a stop. */
double approach_time_left(const Approach *now);

/* `v`, or less where that could not be braked in time. */
double approach_speed(const Approach *now, double v);

/* Whether `v` leads towards a place that is inside the wanted distance. */
bool approach_intrudes(const FollowSettings *settings, PlanarPose robot, Vector2 place, double v);
