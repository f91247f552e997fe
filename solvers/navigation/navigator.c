#include "solvers/navigation/navigator.h"

#include "solvers/drive/limits.h"
#include "solvers/navigation/route_driving.h"

static const double holding_time = 0.3; /* s kept standing, until that counts as obstructed */
static const double insisting_time = 2; /* s */
static const double longest_reach = 25; /* m */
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
    navigator->gave_up = false;
    return navigator->view.health;
}

CheckedCommand navigator_check(Navigator *navigator, Control wanted, double validity) {
    NavigatorMemory *memory = &navigator->memory;
    CheckedCommand checked = braking_check(&navigator->view, wanted, validity);
    bool held = checked.slowed && checked.command.v == 0 && checked.command.omega == 0;
    memory->held_for =
        held ? (float)fmin(memory->held_for + navigator->view.robot->elapsed, 1e3) : 0;
    return checked;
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

static void lay_out_point(Codec *codec, Vector2 *point) {
    codec_doubles(codec, &point->x, 1, -1e30, 1e30);
    codec_doubles(codec, &point->y, 1, -1e30, 1e30);
}

void navigator_lay_out(Codec *codec, NavigatorMemory *memory) {
    perception_lay_out(codec, &memory->perception);
    lay_out_point(codec, &memory->aim);
    polyline_lay_out(codec, &memory->map_route);
    codec_floats(codec, &memory->map_replan_in, 1, 0, 1e3);
    polyline_lay_out(codec, &memory->impasses);
    codec->failed |= memory->impasses.count > MAX_IMPASSES;
    codec_floats(codec, &memory->held_for, 1, 0, 1e3);
    codec_floats(codec, &memory->insists_for, 1, 0, insisting_time);
    CODEC_UNSIGNED(codec, &memory->engaged, 1);
    if (!memory->engaged)
        return;
    polyline_lay_out(codec, &memory->route);
    CODEC_UNSIGNED(codec, &memory->route_stops, 1);
    codec_floats(codec, &memory->replan_in, 1, 0, 1e3);
    codec_floats(codec, &memory->short_cut_for, 1, 0, 1e3);
    codec_floats(codec, &memory->berth_gap, 1, 0, 1);
    lay_out_point(codec, &memory->stuck_at);
    codec_floats(codec, &memory->stuck_for, 1, 0, 1e3);
    codec_floats(codec, &memory->obstructed_for, 1, 0, 1e3);
    CODEC_UNSIGNED(codec, &memory->plan.exists, 1);
    for (size_t k = 0; memory->plan.exists && k < STEERING_HORIZON; k++)
        codec_floats(codec, memory->plan.controls[k], 2, -1e4, 1e4);
}
