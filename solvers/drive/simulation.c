#include "solvers/drive/simulation.h"

#include "solvers/random.h"

#include <string.h>

enum {
    QUEUE_SIZE = 2048, /* holds LOOP_MAX_DELAY at the shortest dt */
    STEPS_PER_REPORT = 8
};

typedef struct {
    const Plant *plant;
    double dt;
    PlanarPose pose;
    Random random;
    size_t step;
    Control sent[QUEUE_SIZE]; /* a ring, by step */
} Robot;

size_t simulation_steps(double duration, double dt) {
    return (size_t)clamp(ceil(duration / dt - 1e-6), 1, 1e15);
}

static PlanarPose measure(Robot *robot) {
    PlanarPose pose = robot->pose;
    double noise = robot->plant->noise;
    if (noise > 0) {
        pose.x += noise * random_normal(&robot->random);
        pose.y += noise * random_normal(&robot->random);
        pose.theta += noise * random_normal(&robot->random);
    }
    return pose;
}

PlanarPose plant_move(const Plant *plant, PlanarPose pose, Control command, double time) {
    Control real = {plant->gain.v * command.v, plant->gain.omega * command.omega};
    if (plant->integrator == INTEGRATOR_RK4)
        return nmpc_rk4_step(pose, real, time);
    return (PlanarPose){pose.x + time * real.v * cos(pose.theta),
                        pose.y + time * real.v * sin(pose.theta), pose.theta + time * real.omega};
}

/* Moves under the command that was sent `age` steps ago. */
static void integrate(Robot *robot, size_t age, double time) {
    if (age > robot->step || time <= 0)
        return;
    Control sent = robot->sent[(robot->step - age) % QUEUE_SIZE];
    robot->pose = plant_move(robot->plant, robot->pose, sent, time);
}

/* A delay that is no whole number of steps changes the command partway through one. */
static void move(Robot *robot, Control command) {
    double steps = robot->plant->delay / robot->dt, whole = floor(steps + 1e-9);
    double early = steps - whole > 1e-9 ? (steps - whole) * robot->dt : 0;
    robot->sent[robot->step % QUEUE_SIZE] = command;
    integrate(robot, (size_t)whole + 1, early);
    integrate(robot, (size_t)whole, robot->dt - early);
    robot->step++;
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

/* An untimed path makes no promise about when, so its error is the distance to the path, looked
 * for near where the loop has got to. */
static PlanarPose reference_for(const Drive *drive, const ControlLoop *loop,
                                const SimulatedStep *step) {
    const NmpcLimits *limits = &drive->config.limits;
    if (drive->trajectory->kind != TRAJECTORY_UNTIMED) {
        PlanarPose pose;
        trajectory_sample(drive->trajectory, limits, step->time, 0, 1, &pose);
        return pose;
    }
    const Path *path = trajectory_path(drive->trajectory, limits);
    double at = path_distance(path, loop->state.generator.cursor);
    double range = 2 * pose_distance(step->pose, step->result.reference);
    PathSearch search = {.pose = step->pose, .from = at - range, .to = at + range};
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
    sums->status = result->status;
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

bool simulation_run(const Simulation *simulation, const Task *task, SimulationSummary *summary) {
    const Drive *drive = &simulation->drive;
    double dt = drive->config.dt, start = drive->trajectory->start;
    ControlLoop loop;
    memset(&loop.state, 0, sizeof loop.state);
    Robot robot;
    robot.plant = &simulation->plant;
    robot.dt = dt;
    robot.pose = first_pose(simulation);
    robot.random = random_stream(simulation->seed, 0);
    robot.step = 0;

    *summary = (SimulationSummary){0};
    for (size_t i = 0; i < simulation->steps; i++) {
        if (i % STEPS_PER_REPORT == 0 && !task_report(task, (double)i / (double)simulation->steps))
            return false;
        Control before = loop.state.command;
        SimulatedStep step = {.index = i, .time = start + (double)(i + 1) * dt};
        step.result =
            control_loop_step(&loop, drive, start + (double)i * dt, i ? dt : 0, measure(&robot));
        move(&robot, step.result.command);
        step.pose = robot.pose;
        step.reference = reference_for(drive, &loop, &step);
        step.error = pose_distance(step.pose, step.reference);
        add_step(summary, &step, before);
        if (simulation->observe)
            simulation->observe(simulation->context, &step);
        if (simulation->stops_on_arrival && step.result.status == DRIVE_ARRIVED)
            break;
    }
    take_means(summary);
    return true;
}
