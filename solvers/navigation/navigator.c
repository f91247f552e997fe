#include "solvers/navigation/navigator.h"

#include "base/budget.h"
#include "solvers/drive/limits.h"
#include "solvers/navigation/map_route.h"

#define PASSABLE_GAP 0.02 /* m */

enum {
    MAX_IMPASSES = 8
};

/* Seconds. A search that took more work is repeated less often. */
static const double replan_time = 0.14;
static const double longest_replan_time = 1, replan_time_per_cell = 1e-4;
static const double map_replan_time = 1;
static const double patience = 3;         /* without getting on, besides the time to turn round */
static const double forgetting_time = 10; /* obstructed, until it doubts what it cannot see */

static const double holding_time = 0.3;  /* kept standing, until that counts as obstructed */
static const double insisting_time = 2;

static const double map_join = 5;       /* m along the map's route at which the local one ends */
static const double goal_shift = 0.25;  /* m that a goal may move before it is a new one */
static const double longest_reach = 25; /* m */
static const double back_on_path = 0.1, facing_path = 0.25; /* m and rad */

void navigator_rest(Navigator *navigator) {
    NavigatorMemory *memory = &navigator->memory;
    memory->engaged = memory->route_stops = memory->plan.exists = false;
    memory->route.count = 0;
    memory->replan_in = memory->stuck_for = memory->obstructed_for = 0;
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

/* How far ahead a robot at this speed has to know of an obstacle, to pass it in good style. */
static double watched_distance(const LocalView *view, double speed) {
    const Surroundings *surroundings = view->surroundings;
    NmpcLimits limits = braking_limits(&view->robot->limits);
    speed = fmax(speed, fabs(view->robot->previous.v));
    return speed * (1 + speed / (2 * limits_decel(&limits))) + 3 * surroundings->footprint.radius +
           surroundings->clearance;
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
    memory->held_for = held ? (float)fmin(memory->held_for + navigator->view.robot->elapsed, 1e3) : 0;
    return checked;
}

bool navigator_is_obstructed(const Navigator *navigator) {
    const NavigatorMemory *memory = &navigator->memory;
    return (memory->engaged && !memory->route.count) || memory->held_for > holding_time;
}

static void take_route(Navigator *navigator, const LocalRoute *found) {
    NavigatorMemory *memory = &navigator->memory;
    memory->route.count = found->line.count;
    memcpy(memory->route.points, found->line.points, found->line.count * sizeof(Vector2));
    memory->route_stops = found->line.count && found->stops;
    memory->replan_in =
        (float)clamp(replan_time_per_cell * (double)found->work, replan_time, longest_replan_time);
    navigator->gave_up |= found->outcome == SEARCH_GAVE_UP;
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
        memory->impasses.count = 0;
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
    if (vector2_distance(place, memory->stuck_at) > headway || left < headway ||
        walker_is_near(view)) {
        memory->stuck_at = place;
        memory->stuck_for = 0;
    }
    if (memory->stuck_for < fmin(patience + M_PI / robot->limits.omega_max, 100))
        return;
    if (memory->impasses.count == MAX_IMPASSES)
        polyline_drop_first(&memory->impasses);
    polyline_add(&memory->impasses, polyline_at(&memory->route, fmin(left, 1.5 * radius)));
    memory->stuck_for = memory->replan_in = 0;
}

/* `task` has its stop given from the route's end. */
static Guidance drive_route(Navigator *navigator, SteeringTask task) {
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
    task.stop_at += polyline_length(route);
    task.stop_speed = memory->route_stops ? task.stop_speed : 0;
    Vector2 way = vector2_subtract(polyline_at(route, 0.1), route->points[0]);
    Guidance guidance = {.way = WAY_ROUND,
                         .reference = {route->points[0].x, route->points[0].y, vector2_angle(way)},
                         .remaining = fmax(task.stop_at, 0)};
    guidance.command = steering_solve(view, &task, &memory->plan, &guidance.iterations);
    watch_progress(memory, view, guidance.remaining);
    return guidance;
}

static Guidance clear(Navigator *navigator) {
    navigator_rest(navigator);
    return (Guidance){.way = WAY_CLEAR};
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
    double watched = watched_distance(view, path->speed);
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
        return clear(navigator);
    if (memory->replan_in <= 0) {
        LocalRoute found;
        double join =
            2 * surroundings->footprint.radius + off / 2 + 0.5 * fabs(view->robot->previous.v);
        local_route_to_path(view, &memory->impasses, path, join, watched, &found);
        take_route(navigator, &found);
    }
    return drive_route(navigator, (SteeringTask){.speed = path->speed, .path = isfinite(path->deviation) ? path : NULL});
}

static void search_map(Navigator *navigator, const NavigationGoal *goal) {
    NavigatorMemory *memory = &navigator->memory;
    const LocalView *view = &navigator->view;
    MapRouteRequest request = {.surroundings = view->surroundings,
                               .unknown_is_solid = true,
                               .start = pose_place(view->robot->pose),
                               .goal = goal->position,
                               .reach = goal->reach,
                               .seen = &memory->perception.obstacles,
                               .impasses = &memory->impasses};
    MapRoute found;
    MapRouteOutcome outcome = map_route_find(&request, &found);
    if (outcome != MAP_ROUTE_FOUND && !view->walls.unknown_is_solid) {
        request.unknown_is_solid = false;
        outcome = map_route_find(&request, &found);
    }
    /* Of a long route the start is kept, and the rest is searched again on the way. */
    memory->map_route.count = 0;
    for (size_t i = 0; i < found.count; i++)
        polyline_add(&memory->map_route, found.points[i]);
    budget_free(found.points);
    memory->map_replan_in = (float)map_replan_time;
    navigator->gave_up |= outcome == MAP_ROUTE_GAVE_UP;
}

static bool map_route_runs_out(const NavigatorMemory *memory) {
    const Polyline *line = &memory->map_route;
    return !line->count ||
           (polyline_length(line) < 2 * map_join &&
            vector2_distance(line->points[line->count - 1], memory->aim) > 2 * goal_shift);
}

static void join_map_route(Navigator *navigator, LocalRoute *found) {
    NavigatorMemory *memory = &navigator->memory;
    const LocalView *view = &navigator->view;
    Polyline *line = &memory->map_route;
    if (!line->count)
        return;
    polyline_advance(line, polyline_foot(line, pose_place(view->robot->pose), 0, map_join).along);
    double length = polyline_length(line), speed = view->robot->limits.v_max;
    PathAhead path = {.spacing = path_ahead_spacing(&view->surroundings->footprint),
                      .speed = speed,
                      .deviation = INFINITY};
    double most = fmax(2 * map_join, 2 * watched_distance(view, speed));
    for (double along = 0; !path.ends && path.count < PATH_AHEAD_MAX_POSES && along < most;
         along += path.spacing) {
        Vector2 place = polyline_at(line, fmin(along, length));
        path.poses[path.count++] = (PlanarPose){place.x, place.y, 0};
        path.ends = along >= length;
    }
    local_route_to_path(view, &memory->impasses, &path, map_join, map_join, found);
}

/* A goal nearby needs no more of the map than what is round it. */
static void route_to_goal(Navigator *navigator, const NavigationGoal *goal) {
    NavigatorMemory *memory = &navigator->memory;
    const LocalView *view = &navigator->view;
    Vector2 place = pose_place(view->robot->pose);
    const OccupancyMap *map = view->walls.map;
    bool on_map = map && bit_grid_covers(&map->occupied, grid_from_world(&map->frame, place)) &&
                  bit_grid_covers(&map->occupied, grid_from_world(&map->frame, goal->position));
    LocalRoute found = {.outcome = SEARCH_NO_WAY};
    bool near = !map_route_runs_out(memory) ? polyline_length(&memory->map_route) < map_join
                                            : vector2_distance(place, goal->position) < map_join;
    if (!on_map || near)
        local_route_to_goal(view, &memory->impasses, goal->position, goal->reach, &found);
    if (on_map && found.outcome == SEARCH_NO_WAY) {
        if (map_route_runs_out(memory) && memory->map_replan_in <= 0)
            search_map(navigator, goal);
        join_map_route(navigator, &found);
        if (found.outcome == SEARCH_NO_WAY)
            memory->map_route.count = 0;
    }
    take_route(navigator, &found);
}

static bool is_new_goal(const NavigatorMemory *memory, Vector2 goal) {
    return vector2_distance(memory->aim, goal) > goal_shift;
}

bool navigator_may_search_map(const Navigator *navigator, Vector2 goal, double elapsed) {
    const NavigatorMemory *memory = &navigator->memory;
    return vector2_distance(memory->aim, goal) > 3 * goal_shift ||
           (map_route_runs_out(memory) && memory->map_replan_in <= elapsed + 1e-6);
}

/* Whether the robot could drive straight to the goal. */
static bool goal_is_at_hand(const Navigator *navigator, const NavigationGoal *goal) {
    const LocalView *view = &navigator->view;
    PlanarPose pose = view->robot->pose;
    Vector2 offset = vector2_subtract(goal->position, pose_place(pose));
    double distance = vector2_length(offset), way = distance - goal->reach;
    if (view->in_wall || !(distance < (navigator->memory.engaged ? 1 : 1.5) * goal->handover))
        return false;
    double step = path_ahead_spacing(&view->surroundings->footprint);
    int steps = (int)clamp(ceil(way / step), 0, PATH_AHEAD_MAX_POSES);
    for (int i = 1; i <= steps; i++) {
        Vector2 place = vector2_step(pose_place(pose), way * i / (steps * distance), offset);
        PlanarPose there = {place.x, place.y, way > step ? vector2_angle(offset) : pose.theta};
        if (view_gap(view, there, view->robot->lead, PASSABLE_GAP) < PASSABLE_GAP)
            return false;
    }
    return true;
}

Guidance navigator_seek(Navigator *navigator, const NavigationGoal *goal) {
    NavigatorMemory *memory = &navigator->memory;
    if (goal_is_at_hand(navigator, goal))
        return clear(navigator);
    if (is_new_goal(memory, goal->position)) {
        /* A goal that only drifts keeps its route across the map, until that runs out. */
        if (vector2_distance(memory->aim, goal->position) > 3 * goal_shift) {
            memory->map_route.count = memory->impasses.count = 0;
            memory->map_replan_in = 0;
        }
        memory->aim = goal->position;
        memory->replan_in = 0;
    }
    if (memory->replan_in <= 0)
        route_to_goal(navigator, goal);
    Guidance guidance =
        drive_route(navigator, (SteeringTask){.speed = goal->top_speed > 0 ? goal->top_speed : INFINITY,
                                              .stop_at = memory->route_stops ? -goal->reach : 0,
                                              .stop_speed = goal->speed});
    if (memory->map_route.count && !memory->route_stops)
        guidance.remaining =
            polyline_length(&memory->map_route) +
            vector2_distance(memory->map_route.points[memory->map_route.count - 1], goal->position);
    return guidance;
}

static void lay_out_point(Codec *codec, Vector2 *point) {
    codec_doubles(codec, &point->x, 1, -1e30, 1e30);
    codec_doubles(codec, &point->y, 1, -1e30, 1e30);
}

void navigator_lay_out(Codec *codec, NavigatorMemory *memory) {
    perception_lay_out(codec, &memory->perception);
    lay_out_point(codec, &memory->aim);
    polyline_lay_out(codec, &memory->map_route);
    codec_floats(codec, &memory->map_replan_in, 1, 0, map_replan_time);
    polyline_lay_out(codec, &memory->impasses);
    codec->failed |= memory->impasses.count > MAX_IMPASSES;
    codec_floats(codec, &memory->held_for, 1, 0, 1e3);
    codec_floats(codec, &memory->insists_for, 1, 0, insisting_time);
    CODEC_UNSIGNED(codec, &memory->engaged, 1);
    if (!memory->engaged)
        return;
    polyline_lay_out(codec, &memory->route);
    CODEC_UNSIGNED(codec, &memory->route_stops, 1);
    codec_floats(codec, &memory->replan_in, 1, 0, longest_replan_time);
    lay_out_point(codec, &memory->stuck_at);
    codec_floats(codec, &memory->stuck_for, 1, 0, 1e3);
    codec_floats(codec, &memory->obstructed_for, 1, 0, 1e3);
    CODEC_UNSIGNED(codec, &memory->plan.exists, 1);
    for (size_t k = 0; memory->plan.exists && k < STEERING_HORIZON; k++)
        codec_floats(codec, memory->plan.controls[k], 2, -1e4, 1e4);
}
