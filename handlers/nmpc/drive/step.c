/* nmpc/step: one command for a real robot. */
#include "handlers/memory.h"
#include "handlers/nmpc/config.h"
#include "handlers/nmpc/controllers.h"
#include "handlers/nmpc/drive/readers.h"
#include "handlers/nmpc/drive/setup.h"
#include "handlers/nmpc/drive/trajectory.h"
#include "handlers/operations.h"
#include "handlers/planar.h"

#include <string.h>

static const char memory_label[] = "nmpc/step 1";

static const double probe_cost_us = 200;
static const double long_wait = 60; /* s */

/* `memory` is this, then the driver's bytes. */
typedef struct {
    double time, start_time; /* on the client's clock */
    uint64_t probed;         /* the trajectory and limits that the client has been warned of */
} Clock;

static bool restore(Call *call, Memory memory, Clock *clock, Driver *driver) {
    if (memory.size < sizeof *clock)
        return memory_refuse(call);
    memcpy(clock, memory.bytes, sizeof *clock);
    bool sane = fabs(clock->time) <= TIME_LIMIT && fabs(clock->start_time) <= TIME_LIMIT &&
                driver_restore(driver, (const char *)memory.bytes + sizeof *clock,
                               memory.size - sizeof *clock);
    return sane || memory_refuse(call);
}

static void save(Call *call, const Clock *clock, const Driver *driver) {
    char bytes[sizeof *clock + DRIVER_SAVED_MAX];
    size_t size = driver_save(driver, mempcpy(bytes, clock, sizeof *clock));
    memory_write(call, memory_label, bytes, sizeof *clock + size);
}

static uint64_t probe_key(const Drive *drive) {
    const NmpcLimits *limits = &drive->config.limits;
    const double values[] = {limits->v_min, limits->v_max, limits->omega_max, limits->accel_max,
                             limits->alpha_max};
    uint64_t key = drive->trajectory->fingerprint;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        key = fingerprint_with(key, values[i]);
    return key;
}

static void warn_of_trajectory(Call *call, const Drive *drive, double time) {
    const Trajectory *trajectory = drive->trajectory;
    Excess excesses[DEMAND_KINDS];
    feasibility_probe(trajectory, &drive->config, excesses);
    warn_of_excesses(call, excesses, false);
    bool over = trajectory->kind == TRAJECTORY_TIMED && trajectory->end > trajectory->start &&
                time > trajectory->end;
    if (trajectory->kind != TRAJECTORY_UNTIMED && (over || trajectory->start - time > long_wait))
        call_warn(call,
                  "the trajectory %s: its times count from start_time, which is the first call's t "
                  "unless given, and by that count it is now %.1f s",
                  over ? "is over, so the robot drives straight to its end"
                       : "starts more than a minute from now",
                  time);
}

static void write_result(Buffer *out, const DriveResult *result) {
    PlanarPose reference = result->reference;
    reference.theta = wrap_angle(reference.theta);
    write_number(out, "v", result->command.v + 0.0); /* never -0 */
    write_number(out, "omega", result->command.omega + 0.0);
    write_number(out, "valid_for", round(1000 * result->valid_for) / 1000);
    write_text(out, "status", drive_status_names[result->status]);
    write_planar_pose(out, "reference", reference);
}

/* Far from the reference, the solver's iterations grow with the horizon too. The adaptive
 * controller is only given a reference that is near. */
static double hardest_step_cost_us(const ControllerChoice *choice, const Drive *drive) {
    double factor = choice->kind == CONTROLLER_ADAPTIVE ? 0.05 : 1.5;
    return controller_step_cost_us(choice) + factor * square((double)choice->config.horizon) +
           path_step_cost_us(drive) + probe_cost_us;
}

bool handle_nmpc_step(Call *call) {
    const Field *request = call_fields(
        call, "trajectory t state memory start_time controller config solver model noise delay");
    Memory memory = memory_read(call, memory_label);
    double time = field_number(field_at(request, "t"), -TIME_LIMIT, TIME_LIMIT);
    PlanarPose measured = read_planar_pose(field_at(request, "state"));
    ControllerChoice choice = read_controller(request);
    Drive drive = {.config = choice.config};
    drive.noise = field_number_or(field_at(request, "noise"), NOISE_UNKNOWN, 0, NOISE_LIMIT);
    drive.delay = field_number_or(field_at(request, "delay"), 0, 0, DRIVER_MAX_DELAY);
    drive.trajectory = read_trajectory(field_at(request, "trajectory"), NULL);
    if (!drive.trajectory ||
        !check_drivable(field_at(request, "config"), &drive.config.limits, drive.trajectory))
        return false;

    Driver driver;
    Clock clock = {time, time, 0};
    memset(&driver.state, 0, sizeof driver.state);
    if (memory.bytes && !restore(call, memory, &clock, &driver))
        return false;
    double elapsed = time - clock.time;
    if (elapsed < 0)
        return field_fail(field_at(request, "t"),
                          "must not go back: it is %.15g, and the call that gave this memory had "
                          "%.15g",
                          time, clock.time);
    clock.time = time;
    clock.start_time =
        field_number_or(field_at(request, "start_time"), clock.start_time, -TIME_LIMIT, TIME_LIMIT);
    if (!call_admit(call, hardest_step_cost_us(&choice, &drive)) ||
        !open_controller(call, &choice, &drive.controller))
        return false;

    uint64_t key = probe_key(&drive);
    if (key != clock.probed)
        warn_of_trajectory(call, &drive, time - clock.start_time);
    clock.probed = key;
    DriveResult result = driver_step(&driver, &drive, time - clock.start_time, elapsed, measured);
    if (result.failed)
        call_warn(call, "the solver failed, so this command brakes; the next call starts afresh");
    write_result(&call->reply, &result);
    save(call, &clock, &driver);
    return call_ok(call);
}
