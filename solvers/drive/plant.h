/* A simulated robot, with the faults of real bases. A loop learns of it only by measurements. */
#pragma once

#include "solvers/nmpc/problem.h"
#include "solvers/random.h"

typedef enum {
    INTEGRATOR_RK4,
    INTEGRATOR_EULER /* the paper's */
} Integrator;

/* From `lag` on, 0 means that it has no such fault. */
typedef struct {
    Integrator integrator;
    Control gain; /* it moves at these times its commands */
    double noise; /* standard deviation of the measured x, y (m) and theta (rad) */
    double delay; /* s before a command acts: at most LOOP_MAX_DELAY */

    double lag;                        /* s: the motors' time constant */
    double wheel_track;                /* m; the next three need it */
    double dead_band, wheel_speed_max; /* m/s, at each wheel */
    double slip;    /* standard deviation of the share of its speed that each wheel loses */
    Vector2 offset; /* of the pose's origin from the turning centre, forwards and to the left */
    double jump, jump_interval;   /* localisation is off by up to `jump` m, anew at each interval */
    double jam_time, freeze_time; /* s until the wheels are held, and until the pose freezes */
} Plant;

/* Where a motion that lasts `time` seconds takes a plant with no faults but its gain. */
PlanarPose plant_move(const Plant *plant, PlanarPose pose, Control command, double time);

enum {
    PLANT_QUEUE_SIZE = 2048 /* holds LOOP_MAX_DELAY at the shortest dt */
};

typedef struct {
    const Plant *plant;
    double dt;
    size_t step;
    PlanarPose pose;     /* the true one */
    PlanarPose measured; /* the last */
    Control speed;       /* the motors' */
    double slips[2];     /* left and right, in standard deviations */
    Vector2 misplaced;   /* the error of localisation */
    Random noise, faults;
    Control sent[PLANT_QUEUE_SIZE]; /* a ring, by step */
} SimulatedRobot;

void plant_start(SimulatedRobot *robot, const Plant *plant, PlanarPose pose, double dt,
                 uint64_t seed);

PlanarPose plant_measure(SimulatedRobot *robot);

/* Sends a command, and lets `dt` pass. */
void plant_step(SimulatedRobot *robot, Control command);
