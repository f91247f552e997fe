/* One step of a robot's control loop, from a measured pose to a safe command. Real robots and the
 * simulator both run this. All that it remembers is in a LoopState, which is plain bytes. */
#pragma once

#include "solvers/drive/filter.h"
#include "solvers/drive/history.h"
#include "solvers/drive/reference.h"
#include "solvers/drive/stall.h"
#include "solvers/drive/status.h"

#define LOOP_MAX_DELAY 2.0 /* s */

/* What may change at any call. v_max is above 0, and so is v_min only on a shape. */
typedef struct {
    const Trajectory *trajectory;
    NmpcConfig config;
    Controller controller;
    double noise; /* the sensor's standard deviation, in m and rad, or NOISE_UNKNOWN */
    double delay; /* s from a measurement until the command that answers it takes effect */
} Drive;

/* Start from zero. It has no padding, so equal states are equal bytes. */
typedef struct {
    Control command; /* the last */
    PoseFilter filter;
    ReferenceGenerator generator;
    NoiseEstimate noise;
    Stall stall;
    float measured[3];    /* the last measurement, less the filter's pose */
    float feedforward[2]; /* the last */
    float period, valid_for;
    uint16_t calls;       /* stops counting at 2 */
    uint16_t plan_length; /* 0 or N */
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
    Control command;  /* always finite and within the limits */
    double valid_for; /* s */
    DriveStatus status;
    PlanarPose reference; /* where the robot should be when the command takes effect */
    int iterations;
    bool fallback;
    bool failed; /* the solve did, and the command brakes */
} DriveResult;

/* `time` is on the trajectory's clock, and `elapsed` (0 or more) is that since the last call. They
 * are apart because a client may move the trajectory's start. */
DriveResult control_loop_step(ControlLoop *loop, const Drive *drive, double time, double elapsed,
                              PlanarPose measured);

/* The state and the plan as bytes. `bytes` has room for LOOP_SAVED_MAX; returns the size. */
#define LOOP_SAVED_MAX (sizeof(LoopState) + sizeof(float[NMPC_MAX_HORIZON][2]))
size_t control_loop_save(const ControlLoop *loop, void *bytes);

/* False if the bytes are no state that control_loop_save could have given. */
bool control_loop_restore(ControlLoop *loop, const void *bytes, size_t size);
