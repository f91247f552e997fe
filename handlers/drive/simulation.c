#include "handlers/drive/simulation.h"

#include "handlers/drive/setup.h"
#include "handlers/drive/trajectory.h"
#include "handlers/requests/planar.h"

/* Time that a run gets beyond its trajectory's own, to reach the path and to park. */
static const double parking_time = 30, slowest_share = 0.4;
static const double detour_factor = 10; /* among obstacles */

enum {
    MAX_STEPS = 1000000
};

static void read_faults(const Field *field, Plant *plant) {
    Field offset = field_at(field, "offset");
    double xy[2] = {0, 0};
    if (field_given(offset))
        field_numbers(offset, xy, 2, -1, 1);
    plant->offset = (Vector2){xy[0], xy[1]};
    plant->lag = field_number_or(field_at(field, "lag"), 0, 0, 10);
    plant->wheel_track = field_number_or(field_at(field, "wheel_track"), 0.3, 1e-3, 100);
    plant->dead_band = field_number_or(field_at(field, "dead_band"), 0, 0, 100);
    plant->wheel_speed_max = field_number_or(field_at(field, "wheel_speed_max"), 0, 1e-3, 100);
    plant->slip = field_number_or(field_at(field, "slip"), 0, 0, 1);
    plant->jump = field_number_or(field_at(field, "jump"), 0, 0, 100);
    plant->jump_interval = field_number_or(field_at(field, "jump_interval"), 5, 1e-3, 1e7);
    plant->jam_time = field_number_or(field_at(field, "jam_time"), 0, 1e-3, 1e7);
    plant->freeze_time = field_number_or(field_at(field, "freeze_time"), 0, 1e-3, 1e7);
}

static Plant read_plant(Field field, Integrator integrator) {
    static const char *const names[] = {[INTEGRATOR_RK4] = "rk4", [INTEGRATOR_EULER] = "euler"};
    if (field_given(field))
        field_object(field,
                     "integrator gain turn_gain noise delay lag offset wheel_track dead_band "
                     "wheel_speed_max slip jump jump_interval jam_time freeze_time");
    Plant plant = {.integrator = (Integrator)field_choice_or(field_at(&field, "integrator"),
                                                             integrator, names, COUNT_OF(names))};
    plant.gain.v = field_number_or(field_at(&field, "gain"), 1, 0, 10);
    plant.gain.omega = field_number_or(field_at(&field, "turn_gain"), plant.gain.v, 0, 10);
    plant.noise = field_number_or(field_at(&field, "noise"), 0, 0, NOISE_LIMIT);
    plant.delay = field_number_or(field_at(&field, "delay"), 0, 0, LOOP_MAX_DELAY);
    read_faults(&field, &plant);
    return plant;
}

/* The controller is told the plant's noise and delay, as a lab knows both of its own robot. The
 * paper's controllers run without the delay, as in the paper, unless they have obstacles to brake
 * for. The request may say otherwise. */
static void read_beliefs(const Field *request, bool adapts, Simulation *simulation) {
    Field noise = field_at(request, "noise"), estimate = field_at(request, "estimate_noise");
    Drive *drive = &simulation->drive;
    drive->noise = field_number_or(noise, simulation->plant.noise, 0, NOISE_LIMIT);
    if (field_bool_or(estimate, false)) {
        if (field_given(noise))
            field_fail(estimate, "cannot be true when noise is given");
        drive->noise = NOISE_UNKNOWN;
    }
    double delay = adapts || simulation->world ? simulation->plant.delay : 0;
    drive->delay = field_number_or(field_at(request, "delay"), delay, 0, LOOP_MAX_DELAY);
}

static const Trajectory *read_any_trajectory(const Field *request, const char *fallback) {
    static const char *const body_options[] = {"speed", "tolerance"};
    Field trajectory = field_at(request, "trajectory");
    if (request->call->body_type == BODY_CSV) {
        if (field_given(trajectory))
            field_fail(trajectory, "cannot go with a CSV body, which is the trajectory");
        return read_trajectory_body(request->call);
    }
    for (size_t i = 0; i < COUNT_OF(body_options); i++)
        if (field_given(field_at(request, body_options[i])))
            field_fail(field_at(request, body_options[i]), "belongs inside trajectory");
    return read_trajectory(trajectory, fallback);
}

/* Without a `duration`, shapes and timed points run for their own, and a path until arrival. */
static bool read_steps(Field duration, Simulation *simulation) {
    const Trajectory *trajectory = simulation->drive.trajectory;
    const NmpcConfig *config = &simulation->drive.config;
    double time = field_given(duration) ? field_number(duration, 1e-3, 1e7)
                                        : trajectory_duration(trajectory, &config->limits);
    simulation->steps = simulation_steps(time, config->dt);
    if (simulation->steps > MAX_STEPS)
        return field_fail(duration, "must be at most %g s, which is %d steps; this run takes %g s",
                          MAX_STEPS * config->dt, MAX_STEPS, time);
    simulation->stops_on_arrival = !field_given(duration) && trajectory->kind == TRAJECTORY_UNTIMED;
    if (simulation->stops_on_arrival) {
        if (simulation->start)
            time += pose_distance(*simulation->start,
                                  trajectory_path(trajectory, &config->limits)->pieces[0].start) /
                    config->limits.v_max;
        time = (time + 4 * M_PI / config->limits.omega_max) / slowest_share + parking_time;
        time *= simulation->world ? detour_factor : 1;
        simulation->steps = simulation_steps(fmin(time, MAX_STEPS * config->dt), config->dt);
    }
    return true;
}

/* An untimed path's error is measured against it. */
static bool read_given_path(Call *call, Simulation *simulation) {
    if (simulation->drive.trajectory->kind != TRAJECTORY_UNTIMED)
        return true;
    Path *path = call_alloc(call, 1, sizeof *path);
    simulation->given = path;
    return path && (trajectory_given_path(simulation->drive.trajectory, &call->arena, path) ||
                    call_out_of_memory(call));
}

bool read_simulation(const Field *object, const char *fallback, bool adapts,
                     Simulation *simulation) {
    Drive *drive = &simulation->drive;
    simulation->plant = read_plant(field_at(object, "plant"), simulation->plant.integrator);
    read_beliefs(object, adapts, simulation);
    Field state = field_at(object, "state");
    PlanarPose *start = field_given(state) ? call_alloc(object->call, 1, sizeof *start) : NULL;
    if (start)
        *start = read_planar_pose(state);
    simulation->start = start;
    drive->trajectory = read_any_trajectory(object, fallback);
    return drive->trajectory &&
           check_drivable(field_at(&object->call->root, "config"), &drive->config.limits,
                          drive->trajectory) &&
           read_steps(field_at(object, "duration"), simulation) && call_ok(object->call) &&
           read_given_path(object->call, simulation);
}
