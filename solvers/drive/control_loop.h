/* One step of a robot's control loop, from a measured pose to a safe command. Real robots and the
 * simulator both run this. All that it remembers is in a LoopState, its plan and any navigator. */
#pragma once

#include "solvers/drive/dead_band.h"
#include "solvers/drive/filter.h"
#include "solvers/drive/history.h"
#include "solvers/drive/reference.h"
#include "solvers/drive/watchdog.h"
#include "solvers/navigation/navigator.h"

#define LOOP_MAX_DELAY 2.0 /* s */

/* What may change at any call. v_max is above 0, and so is v_min only on a shape. */
typedef struct {
    const Trajectory *trajectory;
    NmpcConfig config;
    Controller controller;
    double noise;         /* the sensor's standard deviation, in m and rad, or NOISE_UNKNOWN */
    double delay;         /* s from a measurement until the command that answers it takes effect */
    double max_deviation; /* m; 0 for no limit */
    GoalTolerance tolerance;          /* 0 stands for the trajectory's, and for 0.02 rad */
    const Surroundings *surroundings; /* or NULL */
    Navigator *navigator;             /* with surroundings; its memory is part of the loop's */
} Drive;

typedef struct {
    /* `time` is on the trajectory's clock, and `elapsed` (0 or more) is that since the last call.
     * They are apart because a client may move the trajectory's start. */
    double time, elapsed;
    PlanarPose measured;
    const Control *velocity; /* as measured, or NULL */
    bool pause, resume;
} LoopInput;

/* Start from zero. */
typedef struct {
    Control command; /* the last */
    PoseFilter filter;
    ReferenceGenerator generator;
    Watchdog watchdog;
    DeadBand dead_band;
    float feedforward[2]; /* the last */
    float period, valid_for;
    float passed;         /* m along the path, while the navigator drives */
    uint16_t calls;       /* stops counting at 2 */
    uint16_t plan_length; /* 0 or N */
    bool halted;          /* the last command held the robot, or braked it off its reference */
    History history;
} LoopState;

typedef struct {
    LoopState state;
    float plan[NMPC_MAX_HORIZON][2];
    /* Scratch space. */
    PlanarPose reference[NMPC_MAX_HORIZON + 1];
    Control controls[NMPC_MAX_HORIZON];
} ControlLoop;

typedef struct {
    Control command;  /* always finite, and within the limits or braking down to them */
    double valid_for; /* s */
    DriveStatus status;
    PlanarPose pose;      /* where the robot will be when the command takes effect */
    PlanarPose reference; /* and where it should be */
    double deviation;     /* m from the path */
    double remaining;     /* m to its end; infinite on a shape */
    double skipped;       /* m of it that joining has just left out */
    GoalTolerance miss;   /* of a robot that is parked */
    int iterations;
    bool fallback;
    bool failed;  /* the solve did, and the command brakes */
    bool planned; /* the loop's `controls` hold the controller's plan */
} DriveResult;

DriveResult control_loop_step(ControlLoop *loop, const Drive *drive, const LoopInput *input);

/* After a step: the N + 1 poses that the controller's plan leads through or, where there is none,
 * that the command does for as long as it is valid. */
void control_loop_predict(const ControlLoop *loop, const Drive *drive, const DriveResult *result,
                          PlanarPose *poses);

/* Writes or reads the state and the plan (saved.c). To read, the state starts from zero. */
enum {
    LOOP_LAYOUT_VERSION = 3
};
void control_loop_lay_out(Codec *codec, ControlLoop *loop);
