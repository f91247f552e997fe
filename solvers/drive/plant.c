#include "solvers/drive/plant.h"

#include "solvers/scalar.h"

static const double slip_time = 0.5; /* s for which a wheel's slip stays much the same */

PlanarPose plant_move(const Plant *plant, PlanarPose pose, Control command, double time) {
    Control real = {plant->gain.v * command.v, plant->gain.omega * command.omega};
    if (plant->integrator == INTEGRATOR_RK4)
        return nmpc_rk4_step(pose, real, time);
    return (PlanarPose){pose.x + time * real.v * cos(pose.theta),
                        pose.y + time * real.v * sin(pose.theta), pose.theta + time * real.omega};
}

void plant_start(SimulatedRobot *robot, const Plant *plant, PlanarPose pose, double dt,
                 uint64_t seed) {
    robot->plant = plant;
    robot->dt = dt;
    robot->step = 0;
    robot->pose = robot->measured = pose;
    robot->speed = (Control){0, 0};
    robot->slips[0] = robot->slips[1] = 0;
    robot->misplaced = (Vector2){0, 0};
    robot->noise = random_stream(seed, 0);
    robot->faults = random_stream(seed, 1);
}

static bool has_come(const SimulatedRobot *robot, double time) {
    return time > 0 && (double)robot->step * robot->dt > time - 1e-9;
}

PlanarPose plant_measure(SimulatedRobot *robot) {
    const Plant *plant = robot->plant;
    if (has_come(robot, plant->freeze_time))
        return robot->measured;
    /* Each error is within half of `jump`, so two in a row differ by at most `jump`. */
    if (plant->jump > 0 &&
        fmod((double)robot->step + 1, fmax(1, round(plant->jump_interval / robot->dt))) == 0)
        robot->misplaced = vector2_scale(direction_of(random_between(&robot->faults, -M_PI, M_PI)),
                                         plant->jump / 2);
    PlanarPose pose = {robot->pose.x + robot->misplaced.x, robot->pose.y + robot->misplaced.y,
                       robot->pose.theta};
    if (plant->noise > 0) {
        pose.x += plant->noise * random_normal(&robot->noise);
        pose.y += plant->noise * random_normal(&robot->noise);
        pose.theta += plant->noise * random_normal(&robot->noise);
    }
    return robot->measured = pose;
}

static Control through_wheels(const SimulatedRobot *robot, Control command) {
    const Plant *plant = robot->plant;
    if (!(plant->dead_band > 0 || plant->wheel_speed_max > 0 || plant->slip > 0))
        return command;
    double most = plant->wheel_speed_max > 0 ? plant->wheel_speed_max : INFINITY, wheels[2];
    for (int side = 0; side < 2; side++) {
        double speed = command.v + (side - 0.5) * plant->wheel_track * command.omega;
        speed = fabs(speed) < plant->dead_band ? 0 : clamp(speed, -most, most);
        wheels[side] = speed * fmax(0, 1 - plant->slip * fabs(robot->slips[side]));
    }
    return (Control){(wheels[0] + wheels[1]) / 2, (wheels[1] - wheels[0]) / plant->wheel_track};
}

/* Returns the mean over `time`. */
static double approach(double *speed, double wanted, double lag, double time) {
    double gained = (wanted - *speed) * (1 - exp(-time / lag));
    *speed += gained;
    return wanted - lag * gained / time;
}

static PlanarPose shifted(PlanarPose pose, Vector2 offset, double sign) {
    if (offset.x == 0 && offset.y == 0)
        return pose;
    Vector2 shift = vector2_turned(offset, direction_of(pose.theta));
    return (PlanarPose){pose.x + sign * shift.x, pose.y + sign * shift.y, pose.theta};
}

/* Moves under the command that was sent `age` steps ago. */
static void integrate(SimulatedRobot *robot, size_t age, double time) {
    const Plant *plant = robot->plant;
    if (age > robot->step || time <= 0 || has_come(robot, plant->jam_time))
        return;
    Control motion = through_wheels(robot, robot->sent[(robot->step - age) % PLANT_QUEUE_SIZE]);
    if (plant->lag > 0)
        motion = (Control){approach(&robot->speed.v, motion.v, plant->lag, time),
                           approach(&robot->speed.omega, motion.omega, plant->lag, time)};
    PlanarPose centre = plant_move(plant, shifted(robot->pose, plant->offset, -1), motion, time);
    robot->pose = shifted(centre, plant->offset, 1);
}

/* A delay that is no whole number of steps changes the command partway through one. */
void plant_step(SimulatedRobot *robot, Control command) {
    double steps = robot->plant->delay / robot->dt, whole = floor(steps + 1e-9);
    double early = steps - whole > 1e-9 ? (steps - whole) * robot->dt : 0;
    for (int side = 0; side < 2 && robot->plant->slip > 0; side++) {
        double kept = exp(-robot->dt / slip_time);
        robot->slips[side] =
            kept * robot->slips[side] + sqrt(1 - square(kept)) * random_normal(&robot->faults);
    }
    robot->sent[robot->step % PLANT_QUEUE_SIZE] = command;
    integrate(robot, (size_t)whole + 1, early);
    integrate(robot, (size_t)whole, robot->dt - early);
    robot->step++;
}
