#include "solvers/drive/simulation.h"

#include <string.h>

enum {
    STEPS_PER_REPORT = 8,
    MOST_LEGS_SEARCHED = 512 /* a step; only laps that lie on one another need more */
};

static const double longest_obstruction = 8; /* s that a run waits for a way to open */

size_t simulation_steps(double duration, double dt) {
    return (size_t)clamp(ceil(duration / dt - 1e-6), 1, 1e15);
}

static PlanarPose first_pose(const Simulation *simulation) {
    const Trajectory *trajectory = simulation->drive.trajectory;
    const NmpcLimits *limits = &simulation->drive.config.limits;
    if (simulation->start)
        return *simulation->start;
    PlanarPose pose;
    if (trajectory->kind == TRAJECTORY_UNTIMED)
        return trajectory_path(trajectory, limits)->pieces[0].start;
    trajectory_sample(trajectory, limits, trajectory->start, 0, 1, &pose);
    return pose;
}

/* An untimed path makes no promise about when, so its error is the distance to the path. */
static PlanarPose reference_for(const Simulation *simulation, const SimulatedStep *step) {
    const Drive *drive = &simulation->drive;
    const NmpcLimits *limits = &drive->config.limits;
    if (drive->trajectory->kind != TRAJECTORY_UNTIMED) {
        PlanarPose pose;
        trajectory_sample(drive->trajectory, limits, step->time, 0, 1, &pose);
        return pose;
    }
    const Path *path =
        simulation->given ? simulation->given : trajectory_path(drive->trajectory, limits);
    PathSearch search = {.pose = step->pose, .to = INFINITY, .most_pieces = MOST_LEGS_SEARCHED};
    return path_pose(path, path_find(path, &search));
}

/* The summary holds sums until the run ends. */
static void add_step(SimulationSummary *sums, const SimulatedStep *step, Control before) {
    const DriveResult *result = &step->result;
    sums->steps++;
    sums->failures += result->failed;
    sums->mean_error += step->error;
    sums->max_error = step->error > sums->max_error ? step->error : sums->max_error;
    sums->final_error = step->error;
    sums->mean_iterations += result->iterations;
    sums->fallback_rate += result->fallback;
    sums->skipped += result->skipped;
    sums->status = result->status;
    sums->miss = (GoalTolerance){
        pose_distance(step->pose, result->reference),
        result->miss.heading > 0 ? fabs(pose_turn(step->pose, result->reference)) : 0};
    if (step->index) {
        sums->command_change.v += square(result->command.v - before.v);
        sums->command_change.omega += square(result->command.omega - before.omega);
    }
}

static void take_means(SimulationSummary *summary) {
    double steps = (double)summary->steps, changes = fmax(steps - 1, 1);
    summary->mean_error /= steps;
    summary->mean_iterations /= steps;
    summary->fallback_rate /= steps;
    summary->command_change.v = sqrt(summary->command_change.v / changes);
    summary->command_change.omega = sqrt(summary->command_change.omega / changes);
}

static bool is_final(const DriveResult *result) {
    bool waits = result->status == DRIVE_BLOCKED || result->status == DRIVE_OFF_PATH;
    return drive_is_parked(result->status) ||
           (waits && result->command.v == 0 && result->command.omega == 0);
}

bool simulation_run(const Simulation *simulation, const Task *task, SimulationSummary *summary) {
    const Drive *drive = &simulation->drive;
    double dt = drive->config.dt, start = drive->trajectory->start;
    ControlLoop loop;
    memset(&loop.state, 0, sizeof loop.state);
    SimulatedRobot robot;
    plant_start(&robot, &simulation->plant, first_pose(simulation), dt, simulation->seed);

    *summary = (SimulationSummary){0};
    double obstructed_for = 0;
    for (size_t i = 0; i < simulation->steps; i++) {
        if (i % STEPS_PER_REPORT == 0 && !task_report(task, (double)i / (double)simulation->steps))
            return false;
        Control before = loop.state.command;
        SimulatedStep step = {.index = i, .time = start + (double)(i + 1) * dt};
        LoopInput input = {.time = start + (double)i * dt,
                           .elapsed = i ? dt : 0,
                           .measured = plant_measure(&robot)};
        step.from = robot.pose;
        if (simulation->world)
            world_sense(simulation->world, step.from, (double)i * dt);
        step.result = control_loop_step(&loop, drive, &input);
        plant_step(&robot, step.result.command);
        step.pose = robot.pose;
        if (simulation->world)
            world_judge(simulation->world, step.from, step.pose, (double)i * dt, dt);
        obstructed_for = step.result.status == DRIVE_OBSTRUCTED ? obstructed_for + dt : 0;
        step.reference = reference_for(simulation, &step);
        step.error = pose_distance(step.pose, step.reference);
        add_step(summary, &step, before);
        if (simulation->observe)
            simulation->observe(simulation->context, &step);
        if (simulation->stops_on_arrival &&
            (is_final(&step.result) || obstructed_for > longest_obstruction))
            break;
    }
    take_means(summary);
    return true;
}
