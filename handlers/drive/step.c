/* nmpc/step: one command for a real robot. */
#include "handlers/drive/readers.h"
#include "handlers/drive/setup.h"
#include "handlers/drive/trajectory.h"
#include "handlers/navigation/surroundings.h"
#include "handlers/nmpc/config.h"
#include "handlers/nmpc/controllers.h"
#include "handlers/operations.h"
#include "handlers/requests/memory.h"
#include "handlers/requests/planar.h"
#include "solvers/navigation/map_route.h"

#include <float.h>
#include <string.h>

static const MemoryLayout memory_layout = {"nmpc/step", LOOP_LAYOUT_VERSION};

static const double probe_cost_us = 200;
static const size_t longest_plan_beside_obstacles = 40;
static const double long_wait = 60; /* s */

typedef struct {
    double time, start_time; /* on the client's clock */
    uint64_t probed;         /* the trajectory and limits that the client has been warned of */
} Clock;

typedef struct {
    ControllerChoice choice;
    Drive drive;
    LoopInput input;
    Control velocity; /* what `input` may point to */
    Clock clock;
    bool predicts;
    ControlLoop *loop;
} StepJob;

static void lay_out_memory(Call *call, Codec *codec, StepJob *job) {
    codec_doubles(codec, &job->clock.time, 1, -TIME_LIMIT, TIME_LIMIT);
    codec_doubles(codec, &job->clock.start_time, 1, -TIME_LIMIT, TIME_LIMIT);
    CODEC_UNSIGNED(codec, &job->clock.probed, UINT64_MAX);
    control_loop_lay_out(codec, job->loop);
    bool navigates = job->drive.navigator;
    if (codec->version >= 2)
        CODEC_UNSIGNED(codec, &navigates, 1);
    if (navigates && (job->drive.navigator || (job->drive.navigator = new_navigator(call)))) {
        codec_floats(codec, &job->loop->state.passed, 1, 0, FLT_MAX);
        (codec->out ? navigator_save : navigator_lay_out)(codec, &job->drive.navigator->memory);
    }
}

static bool restore(Call *call, Memory memory, StepJob *job) {
    Codec codec = {.version = memory.version, .in = memory.bytes, .left = memory.size};
    lay_out_memory(call, &codec, job);
    return codec_is_complete(&codec) || memory_refuse(call);
}

static void save(Call *call, StepJob *job) {
    /* What has been seen needs the room more than a long plan does: `memory` stays under 8 KB. */
    if (job->drive.navigator && job->loop->state.plan_length > longest_plan_beside_obstacles)
        job->loop->state.plan_length = 0;
    Buffer bytes = {0};
    buffer_reserve(&bytes, sizeof(LoopState));
    lay_out_memory(call, &(Codec){.version = memory_layout.version, .out = &bytes}, job);
    if (bytes.failed)
        call_out_of_memory(call);
    else
        memory_write(call, &memory_layout, bytes.data, bytes.size);
    buffer_free(&bytes);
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
                  over ? "is over, so the robot drives along it as fast as it may"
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
    write_number(out, "deviation", result->deviation);
    write_number(out, "remaining", result->remaining);
    if (drive_is_parked(result->status))
        write_goal_error(out, result->miss);
}

static void write_prediction(Buffer *out, const StepJob *job, const DriveResult *result) {
    PlanarPose poses[NMPC_MAX_HORIZON + 1];
    control_loop_predict(job->loop, &job->drive, result, poses);
    write_planar_poses(out, "predicted", poses, job->drive.config.horizon + 1);
}

/* Far from the reference, the solver's iterations grow with the horizon too. The adaptive
 * controller is only given a reference that is near. */
static double hardest_step_cost_us(const ControllerChoice *choice, const Drive *drive) {
    double factor = choice->kind == CONTROLLER_ADAPTIVE ? 0.05 : 1.5;
    return controller_step_cost_us(choice) + factor * square((double)choice->config.horizon) +
           path_step_cost_us(drive) + probe_cost_us;
}

static void read_clock(const Field *request, double time, StepJob *job) {
    Clock *clock = &job->clock;
    job->input.elapsed = time - clock->time;
    if (job->input.elapsed < 0)
        field_fail(field_at(request, "t"),
                   "must not go back: it is %.15g, and the call that gave this memory had %.15g",
                   time, clock->time);
    clock->time = time;
    clock->start_time = field_number_or(field_at(request, "start_time"), clock->start_time,
                                        -TIME_LIMIT, TIME_LIMIT);
    job->input.time = time - clock->start_time;
}

static void read_input(const Field *request, StepJob *job) {
    Field velocity = field_at(request, "velocity");
    job->velocity = read_velocity(velocity);
    job->input = (LoopInput){.measured = read_planar_pose(field_at(request, "state")),
                             .velocity = field_given(velocity) ? &job->velocity : NULL};
    job->input.pause = field_bool_or(field_at(request, "pause"), false);
    job->input.resume = field_bool_or(field_at(request, "resume"), false);
}

/* A robot that has had surroundings keeps them while it has a body, though a call may name none. */
static bool read_navigation(const Field *request, Drive *drive) {
    drive->surroundings = read_surroundings(request, drive->navigator && has_footprint(request), 0);
    if (!drive->surroundings)
        drive->navigator = NULL;
    else if (!drive->navigator)
        drive->navigator = new_navigator(request->call);
    return call_ok(request->call);
}

static double navigation_cost_us(const StepJob *job) {
    const Drive *drive = &job->drive;
    if (!drive->surroundings)
        return 0;
    const Trajectory *trajectory = drive->trajectory;
    const Path *path = trajectory_path(trajectory, &drive->config.limits);
    bool searches =
        drive->surroundings->map && trajectory->kind != TRAJECTORY_SHAPE &&
        path_length(path) == 0 &&
        navigator_may_search_map(drive->navigator, pose_place(path_end(path)), job->input.elapsed);
    return surroundings_cost_us(drive->surroundings) +
           (searches ? map_route_cost_us(drive->surroundings->map) : 0);
}

static void *prepare(Call *call) {
    const Field *request = call_fields(
        call, "trajectory t state memory start_time controller config solver model noise delay "
              "velocity pause resume max_deviation goal_tolerance predict map scan obstacles");
    Memory memory = memory_read(call, &memory_layout);
    StepJob *job = call_alloc(call, 1, sizeof *job);
    if (!job)
        return NULL;
    double time = field_number(field_at(request, "t"), -TIME_LIMIT, TIME_LIMIT);
    job->clock = (Clock){time, time, 0};
    read_input(request, job);
    job->predicts = field_bool_or(field_at(request, "predict"), false);
    job->choice = read_controller(request);
    Drive *drive = &job->drive;
    drive->config = job->choice.config;
    drive->noise = field_number_or(field_at(request, "noise"), NOISE_UNKNOWN, 0, NOISE_LIMIT);
    drive->delay = field_number_or(field_at(request, "delay"), 0, 0, LOOP_MAX_DELAY);
    read_drive_bounds(request, drive);
    drive->trajectory = read_trajectory(field_at(request, "trajectory"), NULL);
    if (!drive->trajectory ||
        !check_drivable(field_at(request, "config"), &drive->config.limits, drive->trajectory))
        return NULL;
    /* Most of it is scratch space, which need not be zeroed. */
    if (!(job->loop = arena_alloc(&call->arena, sizeof *job->loop))) {
        call_out_of_memory(call);
        return NULL;
    }
    memset(&job->loop->state, 0, sizeof job->loop->state);
    if ((memory.bytes && !restore(call, memory, job)) || !read_navigation(request, drive))
        return NULL;
    read_clock(request, time, job);
    return call_estimate(call, job,
                         hardest_step_cost_us(&job->choice, drive) + navigation_cost_us(job));
}

static bool run(Call *call, void *prepared) {
    StepJob *job = prepared;
    if (!open_controller(call, &job->choice, &job->drive.controller))
        return false;
    uint64_t key = probe_key(&job->drive);
    if (key != job->clock.probed)
        warn_of_trajectory(call, &job->drive, job->input.time);
    job->clock.probed = key;
    DriveResult result = control_loop_step(job->loop, &job->drive, &job->input);
    if (result.failed)
        call_warn(call, "the solver failed, so this command brakes; the next call starts afresh");
    warn_of_skipping(call, result.skipped);
    if (job->drive.navigator)
        warn_of_navigator(call, job->drive.navigator);
    write_result(&call->reply, &result);
    if (job->predicts)
        write_prediction(&call->reply, job, &result);
    save(call, job);
    return call_ok(call);
}

const Handler nmpc_step_handler = {prepare, run};
