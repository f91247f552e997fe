/* Runs the loop against a simulated robot. */
#pragma once

#include "solvers/drive/control_loop.h"
#include "solvers/drive/plant.h"
#include "solvers/navigation/world.h"
#include "solvers/task.h"

/* One step, as it ends. */
typedef struct {
    size_t index;
    double time;
    PlanarPose from, pose; /* the true ones, as it began and now */
    PlanarPose reference;  /* for `time`; on an untimed path, the point nearest the robot */
    double error;          /* m between the two */
    DriveResult result;    /* what the loop answered as the step began */
} SimulatedStep;

typedef struct {
    Drive drive;
    Plant plant;
    SimulatedWorld *world;   /* or NULL; the drive's surroundings are what it tells */
    const PlanarPose *start; /* NULL starts on the reference */
    const Path *given;       /* the points of an untimed path, unrounded; NULL takes it as driven */
    size_t steps;            /* of config.dt each; at least 1 */
    bool stops_on_arrival;   /* or once it is clear that the robot will not arrive */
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
    GoalTolerance miss;     /* of the true pose, if the robot is parked then */
    double skipped;         /* m of path that joining left out */
} SimulationSummary;

/* The steps in `duration` seconds, at least 1. */
size_t simulation_steps(double duration, double dt);

/* Allocates only to search routes, and takes about 60 KB of stack. False if cancelled. */
bool simulation_run(const Simulation *simulation, const Task *task, SimulationSummary *summary);
