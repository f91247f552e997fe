#include "solvers/navigation/navigator.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/planar_codec.h"
#include "solvers/navigation/route_driving.h"

static const double holding_time = 0.3; /* s kept standing, until that counts as obstructed */
static const double least_swing = 0.03; /* m/s of the outline: a slower turn is standing */
static const double insisting_time = 2; /* s */
static const double probe_age = 0.09, probe_turn_rate = 0.01; /* s and rad/s */
static const double look_retry_time = 0.2;                    /* s */
static const size_t most_saved_bytes = 5600; /* leaves room for the names of resources */
static const double longest_reach = 25;      /* m */
static const double back_on_path = 0.1, facing_path = 0.25; /* m and rad */

void navigator_rest(Navigator *navigator) {
    NavigatorMemory *memory = &navigator->memory;
    memory->engaged = memory->route_stops = memory->plan.exists = false;
    memory->route.count = 0;
    memory->short_cut_for = memory->replan_in = memory->berth_gap = memory->stuck_for =
        memory->obstructed_for = 0;
    memory->stuck_at = (Vector2){0, 0};
}

void navigator_reset(Navigator *navigator) {
    NavigatorMemory *memory = &navigator->memory;
    perception_reset(&memory->perception);
    navigator_rest(navigator);
    memory->aim = (Vector2){0, 0};
    memory->map_route.count = memory->impasses.count = 0;
    memory->map_replan_in = memory->held_for = memory->insists_for = 0;
    memory->look.count = 0;
    memory->look.time_left = memory->look_in = memory->held_up[0] = memory->held_up[1] = 0;
}

static float counted_down(float left, double elapsed) {
    return (float)fmax(0, left - elapsed);
}

ScanHealth navigator_observe(Navigator *navigator, const Surroundings *surroundings,
                             const RobotMotion *robot) {
    NavigatorMemory *memory = &navigator->memory;
    const Footprint *footprint = &surroundings->footprint;
    NmpcLimits limits = braking_limits(&robot->limits);
    double speed = fmax(fmax(limits.v_max, -limits.v_min), fabs(robot->previous.v));
    double time =
        fmax(steering_look_ahead(&limits, footprint), 1 + speed / (2 * limits_decel(&limits)));
    double reach =
        speed * (robot->lead + time) + 4 * footprint->radius + 2 * surroundings->clearance;
    perception_update(&memory->perception, surroundings, robot, fmin(reach + 0.2, longest_reach),
                      &navigator->view);
    memory->replan_in = counted_down(memory->replan_in, robot->elapsed);
    memory->map_replan_in = counted_down(memory->map_replan_in, robot->elapsed);
    memory->insists_for = counted_down(memory->insists_for, robot->elapsed);
    memory->look.time_left = counted_down(memory->look.time_left, robot->elapsed);
    memory->look_in = counted_down(memory->look_in, robot->elapsed);
    navigator->gave_up = false;
    return navigator->view.health;
}

/* A laser with no noise gives the same scan all along a bare corridor, as a frozen one would. The
 * slightest turn changes a live scan, and does so before the repeats count as frozen. */
static Control probe_laser(const LocalView *view, Control wanted) {
    const RobotMotion *robot = view->robot;
    if (!view->surroundings->scan || view->memory->scan_age < probe_age || wanted.v == 0 ||
        fabs(wanted.omega) >= probe_turn_rate)
        return wanted;
    Control turning = {wanted.v, copysign(probe_turn_rate, robot->previous.omega)};
    wanted.omega = limits_command(&robot->limits, turning, robot->previous, robot->ramp).omega;
    return wanted;
}

CheckedCommand navigator_check(Navigator *navigator, Control wanted, double validity) {
    NavigatorMemory *memory = &navigator->memory;
    wanted = probe_laser(&navigator->view, wanted);
    const RobotMotion *robot = navigator->view.robot;
    bool looks_first = look_is_due(&memory->look, &navigator->view, wanted);
    Control allowed = looks_first ? limits_command(&robot->limits, (Control){0, wanted.omega},
                                                   robot->previous, robot->ramp)
                                  : wanted;
    CheckedCommand checked = braking_check(&navigator->view, allowed, validity);
    checked.slowed |= looks_first;
    double swing = fabs(checked.command.omega) * navigator->view.surroundings->footprint.radius;
    bool held = checked.slowed && checked.command.v == 0 && swing < least_swing;
    memory->held_for = held ? (float)fmin(memory->held_for + robot->elapsed, 1e3) : 0;
    if (checked.slowed)
        route_note_held_up(memory, &navigator->view, wanted, checked.command);
    if (memory->held_for > holding_time)
        memory->look.time_left = 0;
    return checked;
}

Guidance navigator_look(Navigator *navigator, double room) {
    NavigatorMemory *memory = &navigator->memory;
    Control wanted = {memory->held_up[0], memory->held_up[1]};
    memory->held_up[0] = memory->held_up[1] = 0;
    /* Before it turns round to look behind, navigator_pass gets time to find a way forwards. */
    bool backs = -wanted.v > navigator->view.surroundings->footprint.radius * fabs(wanted.omega);
    bool waits = backs && (memory->engaged || memory->held_for < 0.8 * holding_time);
    if (memory->look.time_left == 0 && memory->look_in == 0 && !waits &&
        (wanted.v != 0 || wanted.omega != 0)) {
        memory->look_in = (float)look_retry_time;
        if (look_plan(&memory->look, &navigator->view, wanted, room, !memory->engaged))
            memory->held_for = 0;
    }
    if (memory->look.time_left == 0)
        return (Guidance){.way = WAY_CLEAR};
    Control command = look_command(&memory->look, &navigator->view);
    memory->plan = (SteeringPlan){.controls = {{(float)command.v, (float)command.omega}}};
    memory->replan_in = 0;
    return (Guidance){.way = WAY_ROUND, .command = command};
}

bool navigator_is_obstructed(const Navigator *navigator) {
    const NavigatorMemory *memory = &navigator->memory;
    return (memory->engaged && !memory->route.count) || memory->held_for > holding_time;
}

/* The least gap to either side of the robot as it drives the path's first metres. */
static double gap_along(const LocalView *view, const PathAhead *path, double distance,
                        double limit) {
    double gap = limit, along = 0;
    for (size_t i = 0; i < path->count && along <= distance; i++, along += path->spacing)
        gap = view_gap(view, path->poses[i], view->robot->lead + along / path->speed, gap + 1e-9);
    return gap;
}

Guidance navigator_pass(Navigator *navigator, const PathAhead *path) {
    NavigatorMemory *memory = &navigator->memory;
    const LocalView *view = &navigator->view;
    const Surroundings *surroundings = view->surroundings;
    PlanarPose pose = view->robot->pose;
    double watched = route_watched_distance(view, path->speed);
    /* The last stretch is the user's to choose, as at a dock, so it needs no clearance. */
    double left = path->spacing * (double)(path->count - 1);
    double final =
        path->ends ? left - 2 * surroundings->footprint.radius - surroundings->clearance : INFINITY;
    double wanted = fmax((memory->engaged ? 0.9 : 0.8) * surroundings->clearance, PASSABLE_GAP);
    bool open = gap_along(view, path, fmin(watched, final), wanted) >= wanted &&
                (final > watched || gap_along(view, path, watched, PASSABLE_GAP) >= PASSABLE_GAP);
    double off = pose_distance(pose, path->poses[0]);
    bool on_path = memory->engaged
                       ? off < back_on_path &&
                             (final < 0 || fabs(pose_turn(pose, path->poses[0])) < facing_path)
                       : off < back_on_path || view_gap(view, pose, 0, off) >= off;
    /* The caller may want a move that is not allowed, such as backing into unseen space. */
    if (!memory->engaged && memory->held_for > holding_time / 2 && final > 0)
        memory->insists_for = (float)insisting_time;
    if (open && on_path && !view->in_wall && memory->insists_for == 0)
        return route_leave(navigator);
    if (memory->replan_in <= 0) {
        LocalRoute found;
        double join =
            fmin(2 * surroundings->footprint.radius + off / 2 + fabs(view->robot->previous.v) / 2,
                 4 * off + 2 * path->spacing);
        local_route_to_path(view, &memory->impasses, path, join, watched, &found);
        route_take(navigator, &found);
    }
    return route_drive(navigator, (SteeringTask){.speed = path->speed,
                                                 .path = isfinite(path->deviation) ? path : NULL});
}

void navigator_lay_out(Codec *codec, NavigatorMemory *memory) {
    perception_lay_out(codec, &memory->perception);
    codec_point(codec, &memory->aim);
    polyline_lay_out(codec, &memory->map_route);
    codec_floats(codec, &memory->map_replan_in, 1, 0, 1e3);
    polyline_lay_out(codec, &memory->impasses);
    codec->failed |= memory->impasses.count > MAX_IMPASSES;
    codec_floats(codec, &memory->held_for, 1, 0, 1e3);
    codec_floats(codec, &memory->insists_for, 1, 0, insisting_time);
    if (codec->version >= 3) {
        look_lay_out(codec, &memory->look);
        codec_floats(codec, memory->held_up, 2, -1e4, 1e4);
        codec_floats(codec, &memory->look_in, 1, 0, look_retry_time);
    }
    CODEC_UNSIGNED(codec, &memory->engaged, 1);
    if (!memory->engaged)
        return;
    polyline_lay_out(codec, &memory->route);
    CODEC_UNSIGNED(codec, &memory->route_stops, 1);
    codec_floats(codec, &memory->replan_in, 1, 0, 1e3);
    codec_floats(codec, &memory->short_cut_for, 1, 0, 1e3);
    codec_floats(codec, &memory->berth_gap, 1, 0, 1);
    codec_point(codec, &memory->stuck_at);
    codec_floats(codec, &memory->stuck_for, 1, 0, 1e3);
    codec_floats(codec, &memory->obstructed_for, 1, 0, 1e3);
    CODEC_UNSIGNED(codec, &memory->plan.exists, 1);
    for (size_t k = 0; memory->plan.exists && k < STEERING_HORIZON; k++)
        codec_floats(codec, memory->plan.controls[k], 2, -1e4, 1e4);
}

void navigator_save(Codec *codec, NavigatorMemory *memory) {
    Buffer *out = codec->out;
    size_t start = out->size, *hits = &memory->perception.obstacles.count;
    navigator_lay_out(codec, memory);
    while (out->size > most_saved_bytes && *hits) {
        size_t excess = (out->size - most_saved_bytes + 1) / 2; /* a hit takes 2 bytes or more */
        *hits -= excess < *hits ? excess : *hits;
        out->size = start;
        navigator_lay_out(codec, memory);
    }
}
