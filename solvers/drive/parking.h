/* Brings the robot to rest at its goal, in a bounded number of tries.
 *
 * A try turns towards the goal, drives there, turns to the final heading, and rests until it can
 * be judged. All of it is worked out for the turning centre, which need not be the pose's origin.
 */
#pragma once

#include "solvers/drive/situation.h"

typedef enum {
    PARKING_PLAN,
    PARKING_LEAVE, /* the goal is so near the turning centre that no turn brings it in line */
    PARKING_AIM,
    PARKING_DRIVE,
    PARKING_FACE,
    PARKING_REST,
    PARKING_ARRIVED,
    PARKING_GAVE_UP,
    PARKING_STAGES
} ParkingStage;

typedef struct {
    PlanarPose goal;
    float waited; /* s in this stage */
    float turned; /* rad since the robot came near */
    float best;   /* m: the least miss at which it has rested, or 0 */
    uint8_t stage, tries;
    bool backs; /* it lines up with the goal behind it */
} Parking;

static inline Parking parking_start(PlanarPose goal) {
    return (Parking){.goal = goal};
}

/* For a robot that has no room for another try: it turns to the final heading, and is judged. */
Parking parking_last_try(PlanarPose goal);

/* Starts again if the goal has moved. Returns the motion wanted of the turning centre. */
Control parking_update(Parking *parking, const Situation *situation, PlanarPose goal);

/* How far the robot is from the goal; the heading's part is 0 if the goal has none. */
GoalTolerance parking_miss(const Situation *situation, PlanarPose goal);
