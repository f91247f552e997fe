/* Runs the loop against a simulated robot. */
#pragma once

#include "solvers/drive/control_loop.h"
#include "solvers/task.h"

typedef enum {
    INTEGRATOR_RK4,
    INTEGRATOR_EULER /* the paper's */
} Integrator;

/* The simulated robot. The loop learns of it only through measurements. */
typedef struct {
    Integrator integrator;
    Control gain; /* it moves at these times its commands */
    double noise; /* standard deviation of the measured x, y (m) and theta (rad) */
    double delay; /* s before a command acts: at most LOOP_MAX_DELAY */
} Plant;

/* Where a command that acts for `time` seconds takes the robot. */
PlanarPose plant_move(const Plant *plant, PlanarPose pose, Control command, double time);

/* One step, as it ends. */
typedef struct {
    size_t index;
    double time;
    PlanarPose pose;      /* the true one */
    PlanarPose reference; /* for `time`; on an untimed path, the point nearest the robot */
    double error;         /* m between the two */
    DriveResult result;   /* what the loop answered as the step began */
} SimulatedStep;

typedef struct {
    Drive drive;
    Plant plant;
    const PlanarPose *start; /* NULL starts on the reference */
    size_t steps;            /* of config.dt each; at least 1 */
    bool stops_on_arrival;
    uint64_t seed;
    void (*observe)(void *context, const SimulatedStep *step); /* or NULL */
    void *context;
} Simulation;

typedef struct {
    size_t steps, failures;
    double mean_error, max_error, final_error; /* m */
    double mean_iterations, fallback_rate;
    Control command_change; /* root mean square, from one step to the next */
    DriveStatus status;     /* at the end */
} SimulationSummary;

/* The steps in `duration` seconds, at least 1. */
size_t simulation_steps(double duration, double dt);

/* Allocates nothing, and takes about 60 KB of stack. False if cancelled. */
bool simulation_run(const Simulation *simulation, const Task *task, SimulationSummary *summary);
