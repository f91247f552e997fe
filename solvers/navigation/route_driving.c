#include "solvers/navigation/route_driving.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/unicycle.h"

/* Seconds. A search that took more work is repeated less often. */
static const double replan_time = 0.09, longest_replan_time = 1, replan_time_per_cell = 1e-4;
static const double short_cut_time = 0.8, least_short_cut = 0.4; /* s and m */
static const double slow_share = 0.15;                           /* of v_max */
static const double crawl_speed = 0.1;                           /* m/s of the outline */
static const double stall_time = 0.3, squeeze_time = 0.8;        /* s */
static const double pivot_error = 1.1;    /* rad off the route, from which it turns on the spot */
static const double patience = 3;         /* without getting on, besides the time to turn round */
static const double forgetting_time = 10; /* obstructed, until it doubts what it cannot see */

double route_watched_distance(const LocalView *view, double speed) {
    const Surroundings *surroundings = view->surroundings;
    NmpcLimits limits = braking_limits(&view->robot->limits);
    speed = fmax(speed, fabs(view->robot->previous.v));
    return speed * (1 + speed / (2 * limits_decel(&limits))) + 3 * surroundings->footprint.radius +
           surroundings->clearance;
}

void route_take(Navigator *navigator, const LocalRoute *found) {
    NavigatorMemory *memory = &navigator->memory;
    memory->replan_in =
        (float)clamp(replan_time_per_cell * (double)found->work, replan_time, longest_replan_time);
    navigator->gave_up |= found->outcome == SEARCH_GAVE_UP;
    /* Noise opens and closes a gap that is just wide enough, so a short cut has to last. A robot
     * at speed has its momentum to keep it from dithering. */
    const RobotMotion *robot = navigator->view.robot;
    bool is_short_cut =
        fabs(robot->previous.v) < slow_share * robot->limits.v_max && found->line.count &&
        memory->route.count &&
        polyline_length(&found->line) < polyline_length(&memory->route) - least_short_cut;
    memory->short_cut_for = is_short_cut ? memory->short_cut_for + memory->replan_in : 0;
    if (is_short_cut && memory->short_cut_for < short_cut_time)
        return;
    memory->short_cut_for = 0;
    memory->route.count = found->line.count;
    memcpy(memory->route.points, found->line.points, found->line.count * sizeof(Vector2));
    memory->berth_gap = 0;
    memory->route_stops = found->line.count && found->stops;
}

/* A door may have opened behind the robot's back, so in the end it goes to look again. */
static Guidance obstructed(Navigator *navigator) {
    NavigatorMemory *memory = &navigator->memory;
    const LocalView *view = &navigator->view;
    memory->plan.exists = false;
    memory->stuck_for = 0;
    memory->obstructed_for += (float)fmin(view->robot->elapsed, forgetting_time);
    if (memory->obstructed_for > forgetting_time) {
        memory->obstructed_for = 0;
        memory->impasses.count = memory->look.count = 0;
        perception_doubt(&memory->perception, view);
    }
    return (Guidance){.way = WAY_OBSTRUCTED, .reference = view->robot->pose};
}

static bool walker_is_near(const LocalView *view) {
    const Surroundings *surroundings = view->surroundings;
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        const MovingDisc *disc = &surroundings->discs[i];
        double apart = vector2_distance(disc->position, pose_place(view->robot->pose));
        if (!disc->leads && !disc_stands(disc) &&
            apart < disc->radius + surroundings->footprint.radius + 1.5)
            return true;
    }
    return false;
}

/* The route knows only the robot's width. Where the body still cannot get on, as a long one at a
 * narrow bend, the place ahead is closed to later searches. */
static void watch_progress(NavigatorMemory *memory, const LocalView *view, double left) {
    const RobotMotion *robot = view->robot;
    double radius = view->surroundings->footprint.radius;
    Vector2 place = pose_place(robot->pose);
    double headway = fmin(radius / 2, 0.3 * patience * robot->limits.v_max);
    memory->stuck_for += (float)fmin(robot->elapsed, 2 * robot->period);
    if (vector2_distance(place, memory->stuck_at) > headway || walker_is_near(view)) {
        memory->stuck_at = place;
        memory->stuck_for = 0;
    }
    if (memory->stuck_for < fmin(patience + M_PI / robot->limits.omega_max, 100))
        return;
    if (memory->impasses.count == MAX_IMPASSES)
        polyline_drop_first(&memory->impasses);
    polyline_add(&memory->impasses, polyline_at(&memory->route, fmin(left, 1.5 * radius)));
    memory->stuck_for = memory->replan_in = 0;
    memory->short_cut_for = (float)short_cut_time;
}

void route_note_held_up(NavigatorMemory *memory, const LocalView *view, Control wanted,
                        Control got) {
    double speed = fabs(got.v) + view->surroundings->footprint.radius * fabs(got.omega);
    if (speed < crawl_speed && memory->held_up[0] == 0 && memory->held_up[1] == 0) {
        memory->held_up[0] = (float)wanted.v;
        memory->held_up[1] = (float)wanted.omega;
    }
}

/* The NMPC keeps out of unseen space too, and so may stop short of what the route asks for. */
static void watch_for_stall(NavigatorMemory *memory, const LocalView *view,
                            const Guidance *guidance) {
    PlanarPose pose = view->robot->pose;
    double radius = view->surroundings->footprint.radius;
    if (guidance->remaining < radius || memory->stuck_for < stall_time)
        return;
    Vector2 aim = vector2_subtract(polyline_at(&memory->route, radius), pose_place(pose));
    double error = wrap_angle(vector2_angle(aim) - pose.theta);
    route_note_held_up(memory, view, (Control){fabs(error) < pivot_error ? radius : 0, error},
                       guidance->command);
}

Guidance route_drive(Navigator *navigator, SteeringTask task) {
    NavigatorMemory *memory = &navigator->memory;
    const LocalView *view = &navigator->view;
    const RobotMotion *robot = view->robot;
    Polyline *route = &memory->route;
    memory->engaged = true;
    route->count = view->in_wall ? 0 : route->count;
    if (!route->count)
        return obstructed(navigator);
    memory->obstructed_for = 0;
    double farthest = 0.1 + 2 * fabs(robot->previous.v) * robot->elapsed;
    polyline_advance(route, polyline_foot(route, pose_place(robot->pose), 0, farthest).along);
    task.route = route;
    task.squeezes = memory->stuck_for > squeeze_time;
    task.tightest = memory->berth_gap;
    bool waits_short = task.stop_at < 0;
    task.stop_at += polyline_length(route);
    task.stop_speed = memory->route_stops ? task.stop_speed : 0;
    Vector2 way = vector2_subtract(polyline_at(route, 0.1), route->points[0]);
    Guidance guidance = {.way = WAY_ROUND,
                         .reference = {route->points[0].x, route->points[0].y, vector2_angle(way)},
                         .remaining = fmax(task.stop_at, 0)};
    guidance.command = steering_solve(view, &task, &memory->plan, &guidance.iterations);
    /* The plan would trade a little overshoot for smoothness, and not every robot can back up. */
    NmpcLimits limits = braking_limits(&robot->limits);
    double most = task.stop_speed +
                  braking_speed(guidance.remaining, 0.8 * limits_decel(&limits), 2 * robot->period);
    guidance.command.v = fmin(guidance.command.v, most / robot->response.gain.v);
    watch_for_stall(memory, view, &guidance);
    if (!waits_short || guidance.remaining > PASSABLE_GAP)
        watch_progress(memory, view, guidance.remaining);
    return guidance;
}

Guidance route_leave(Navigator *navigator) {
    navigator_rest(navigator);
    return (Guidance){.way = WAY_CLEAR};
}
