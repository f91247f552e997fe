#include "tests/drive/rig.h"

#include <stdlib.h>
#include <string.h>

static const double tick = 0.005; /* s; the longest step of the robot's integration */

enum {
    LONGEST_HORIZON = 100
};

void rig_reset(Rig *rig, uint64_t seed) {
    arena_free(&rig->arena);
    *rig = (Rig){.drive = {.trajectory = &rig->trajectory,
                           .config = adaptive_default_config(),
                           .noise = NOISE_UNKNOWN},
                 .gain = {1, 1},
                 .period = 0.1,
                 .tolerance = TRAJECTORY_DEFAULT_TOLERANCE,
                 .random = random_stream(seed, 0),
                 .arena = {.limit = GIB}};
    void *memory = arena_alloc(&rig->arena, adaptive_size(LONGEST_HORIZON));
    rig->drive.controller = adaptive_init(memory, LONGEST_HORIZON, SOLVER_RICCATI, NULL);
}

int rig_setup(void **state) {
    *state = calloc(1, sizeof(Rig));
    if (*state)
        rig_reset(*state, 1);
    return !*state;
}

int rig_teardown(void **state) {
    arena_free(&((Rig *)*state)->arena);
    free(*state);
    return 0;
}

void rig_follow(Rig *rig, const double *points, size_t count, size_t width, const double *times) {
    PointList list = {arena_alloc(&rig->arena, count * sizeof(Waypoint)), count, times != NULL, 0,
                      rig->tolerance};
    for (size_t i = 0; i < count; i++) {
        const double *row = points + i * width;
        list.points[i] =
            (Waypoint){{row[0], row[1], width > 2 ? row[2] : NAN}, times ? times[i] : 0};
    }
    assert_true(trajectory_of_points(&rig->trajectory, &rig->arena, &list));
    rig->points = points;
    rig->point_count = count;
    rig->width = width;
}

void rig_follow_shape(Rig *rig, PathShapeKind kind, double size) {
    static const Vector2 scales[] = {{0.3, 0.3}, {0.5, 0.25}, {0.7, 0.7}, {1.5, 0.3}, {1, 1}};
    static const double periods[] = {20, 30, 30, 20, 30}, runs[] = {20, 20, 30, 20, 30};
    static const Vector2 places[] = {{0, 0},     {0.3, 0.1},  {0.6, 0.4},
                                     {0.3, 0.4}, {0.05, 0.3}, {-0.15, 0}};
    Moving *knots = arena_alloc(&rig->arena, COUNT_OF(places) * sizeof *knots);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        knots[i] = (Moving){.place = places[i]};
    shape_fit_spline(knots, COUNT_OF(places));
    PathShape shape = {kind,      periods[kind], vector2_scale(scales[kind], size),
                       {0, 0, 0}, knots,         COUNT_OF(places)};
    rig->trajectory = trajectory_of_shape(&shape, runs[kind]);
    rig->point_count = 0;
    shape_sample(&shape, rig->time, 0, 1, &rig->pose);
}

static Vector2 point_offset(const Rig *rig, size_t index) {
    const double *row = rig->points + index * rig->width;
    return (Vector2){rig->pose.x - row[0], rig->pose.y - row[1]};
}

double rig_goal_distance(const Rig *rig) {
    return vector2_length(point_offset(rig, rig->point_count - 1));
}

static double polyline_distance(const Rig *rig) {
    double least = rig_goal_distance(rig);
    for (size_t i = 0; i + 1 < rig->point_count; i++) {
        Vector2 offset = point_offset(rig, i),
                leg = vector2_subtract(offset, point_offset(rig, i + 1));
        double share = clamp(vector2_dot(offset, leg) / vector2_dot(leg, leg), 0, 1);
        least = fmin(least, vector2_length(vector2_subtract(offset, vector2_scale(leg, share))));
    }
    return least;
}

static void measure_errors(Rig *rig) {
    PlanarPose wanted = {0};
    if (rig->trajectory.kind != TRAJECTORY_UNTIMED)
        trajectory_sample(&rig->trajectory, &rig->drive.config.limits, rig->time, 0, 1, &wanted);
    rig->error = rig->trajectory.kind == TRAJECTORY_UNTIMED ? polyline_distance(rig)
                                                            : pose_distance(rig->pose, wanted);
    rig->max_error = fmax(rig->max_error, rig->error);
    rig->error_sum += rig->error;
    if (rig->point_count > 1 && rig_goal_distance(rig) < rig->drive.config.limits.v_max) {
        Vector2 past = point_offset(rig, rig->point_count - 1);
        Vector2 leg = vector2_subtract(point_offset(rig, rig->point_count - 2), past);
        rig->overshoot = fmax(rig->overshoot, vector2_dot(past, leg) / vector2_length(leg));
    }
}

void rig_clear_errors(Rig *rig) {
    rig->max_error = rig->error_sum = rig->overshoot = 0;
}

/* The command that acts now; lowers `*until` to when that changes. */
static Control acting_command(const Rig *rig, double *until) {
    for (size_t i = rig->calls; i-- > 0;) {
        double from = rig->queue[i % RIG_QUEUE].from, expiry = rig->queue[i % RIG_QUEUE].until;
        if (from > rig->time + 1e-9) {
            *until = fmin(*until, from);
        } else if (expiry > rig->time + 1e-9) {
            *until = fmin(*until, expiry);
            return rig->queue[i % RIG_QUEUE].command;
        } else {
            break;
        }
    }
    return (Control){0, 0};
}

void rig_wait(Rig *rig, double duration) {
    for (double end = rig->time + duration; rig->time < end;) {
        double until = fmin(end, rig->time + tick);
        Control command = acting_command(rig, &until);
        double left = command.v - 0.15 * command.omega, right = command.v + 0.15 * command.omega;
        left = fabs(left) < rig->deadband ? 0 : left;
        right = fabs(right) < rig->deadband ? 0 : right;
        command = (Control){(left + right) / 2, (right - left) / 0.3};
        double step = until - rig->time;
        double share = rig->motor_time > 0 ? 1 - exp(-step / rig->motor_time) : 1;
        rig->speed.v += share * (rig->gain.v * command.v - rig->speed.v);
        rig->speed.omega +=
            share * (rig->gain.omega * command.omega + rig->veer * command.v - rig->speed.omega);
        if (rig->held)
            rig->speed = (Control){0, 0};
        double middle = rig->pose.theta + step * rig->speed.omega / 2;
        double forwards = step * (rig->speed.v - rig->offset.y * rig->speed.omega);
        double sideways = step * rig->offset.x * rig->speed.omega;
        rig->pose.x += forwards * cos(middle) - sideways * sin(middle);
        rig->pose.y += forwards * sin(middle) + sideways * cos(middle);
        rig->pose.theta += step * rig->speed.omega;
        rig->turned += step * fabs(rig->speed.omega);
        rig->time = until;
    }
    measure_errors(rig);
}

static void check_limits(const Rig *rig, DriveResult last, double elapsed) {
    const NmpcLimits *limits = &rig->drive.config.limits;
    Control command = rig->result.command;
    Control before =
        elapsed > last.valid_for + 1e-6 && !rig->heedless ? (Control){0, 0} : last.command;
    double time = rig->calls ? elapsed + 1e-9 : rig->period;
    assert_between(command.v, limits->v_min, fmax(limits->v_max, before.v));
    assert_between(fabs(command.omega), 0, limits->omega_max);
    if (rig->result.status != DRIVE_BLOCKED && rig->result.status != DRIVE_STALE) {
        bool brakes = limits->decel_max > 0 && (command.v - before.v) * before.v < 0;
        assert_between(fabs(command.v - before.v), 0,
                       (brakes ? limits->decel_max : limits->accel_max) * time);
        assert_between(fabs(command.omega - before.omega), 0, limits->alpha_max * time);
    }
    assert_between(rig->result.valid_for, 1e-3, 30);
    if (drive_is_parked(rig->result.status) || rig->result.status == DRIVE_BLOCKED)
        assert_true(command.v == 0 && command.omega == 0);
}

bool rig_restore(ControlLoop *loop, const unsigned char *bytes, size_t size) {
    Codec codec = {.version = LOOP_LAYOUT_VERSION, .in = bytes, .left = size};
    memset(&loop->state, 0, sizeof loop->state);
    control_loop_lay_out(&codec, loop);
    return codec_is_complete(&codec);
}

static void save(Rig *rig, ControlLoop *loop) {
    Buffer bytes = {0};
    control_loop_lay_out(&(Codec){.version = LOOP_LAYOUT_VERSION, .out = &bytes}, loop);
    assert_in_range(bytes.size, 1, RIG_SAVED_MAX);
    rig->saved_size = bytes.size;
    memcpy(rig->saved, bytes.data, bytes.size);
    buffer_free(&bytes);
}

void rig_step(Rig *rig) {
    ControlLoop loop;
    memset(&loop.state, 0, sizeof loop.state);
    if (rig->saved_size)
        assert_true(rig_restore(&loop, rig->saved, rig->saved_size));
    if (rig->calls % (rig->repeats + 1) == 0) {
        rig->measured = rig->pose;
        rig->measured.x += rig->noise * random_normal(&rig->random);
        rig->measured.y += rig->noise * random_normal(&rig->random);
        rig->measured.theta += rig->noise * random_normal(&rig->random);
    }

    DriveResult last = rig->result;
    double elapsed = rig->calls ? rig->time - rig->last_call : 0;
    LoopInput input = {rig->time, elapsed, rig->measured, NULL, rig->pause, rig->resume};
    rig->result = control_loop_step(&loop, &rig->drive, &input);
    rig->resume = false;
    save(rig, &loop);
    check_limits(rig, last, elapsed);

    size_t slot = rig->calls++ % RIG_QUEUE;
    rig->queue[slot].from = rig->time + rig->delay;
    rig->queue[slot].until =
        rig->time + rig->delay + (rig->heedless ? INFINITY : rig->result.valid_for);
    rig->queue[slot].command = rig->result.command;
    rig->last_call = rig->time;
    rig->blocked_calls += rig->result.status == DRIVE_BLOCKED;
    rig->least_v = fmin(rig->least_v, rig->result.command.v);
    rig->most_v = fmax(rig->most_v, rig->result.command.v);
    rig->most_bytes = rig->saved_size > rig->most_bytes ? rig->saved_size : rig->most_bytes;
    rig_wait(rig, rig->period * (1 + rig->jitter * random_between(&rig->random, -1, 1)));
}

void rig_run(Rig *rig, double duration) {
    for (double end = rig->time + duration - 1e-6; rig->time < end;)
        rig_step(rig);
}

bool rig_arrive(Rig *rig, double most) {
    double end = rig->time + most;
    do
        rig_step(rig);
    while (!drive_is_parked(rig->result.status) && rig->time < end);
    rig_run(rig, rig->delay + 4 * rig->motor_time);
    return rig->result.status == DRIVE_ARRIVED;
}
