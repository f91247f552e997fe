/* The navigator's way to a lone goal. A route across the whole map is searched once and kept, and
 * each local route joins it some metres ahead, so that a step's cost is free of the map's size. */
#include "base/budget.h"
#include "solvers/navigation/berth.h"
#include "solvers/navigation/map_route.h"
#include "solvers/navigation/route_driving.h"

static const double map_replan_time = 1; /* s, at least */
static const double map_join = 5;        /* m along the map's route at which the local one ends */
static const double goal_shift = 0.25;   /* m that a goal may move before it is a new one */
static const double berth_patience = 2;  /* s */
static const double berth_precision = 0.008; /* m */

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
    double most = fmax(2 * map_join, 2 * route_watched_distance(view, speed));
    for (double along = 0; !path.ends && path.count < PATH_AHEAD_MAX_POSES && along < most;
         along += path.spacing) {
        Vector2 place = polyline_at(line, fmin(along, length));
        path.poses[path.count++] = (PlanarPose){place.x, place.y, 0};
        path.ends = along >= length;
    }
    local_route_to_path(view, &memory->impasses, &path, map_join, map_join, found);
}

/* False if the goal is no berth, or there is no way to its entrance. */
static bool route_to_berth(Navigator *navigator, const NavigationGoal *goal) {
    const LocalView *view = &navigator->view;
    Berth berth;
    if (goal->reach > 0 || !berth_find(view, goal->position, goal->heading, &berth))
        return false;
    LocalRoute found = {.outcome = SEARCH_FOUND};
    if (berth.entered) {
        polyline_add(&found.line, berth.entrance);
    } else {
        local_route_to_goal(view, &navigator->memory.impasses, berth.entrance, 0, &found);
        if (found.outcome != SEARCH_FOUND)
            return false;
    }
    found.stops = polyline_add(&found.line, goal->position);
    Vector2 place = pose_place(view->robot->pose);
    if (berth.entered)
        polyline_advance(&found.line, polyline_foot(&found.line, place, 0, INFINITY).along);
    navigator->memory.route.count = berth.entered ? 0 : navigator->memory.route.count;
    route_take(navigator, &found);
    navigator->memory.berth_gap = berth.entered ? (float)berth.gap : 0;
    return true;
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
    route_take(navigator, &found);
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
    const NavigatorMemory *memory = &navigator->memory;
    double handover = (memory->engaged ? 1 : 1.5) * goal->handover;
    if (view->in_wall || memory->berth_gap > 0 || !(distance < handover))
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
        return route_leave(navigator);
    bool is_in =
        memory->berth_gap > 0 &&
        (polyline_length(&memory->route) < berth_precision ||
         (memory->stuck_for > berth_patience && polyline_length(&memory->route) < goal->handover));
    if (is_in && !is_new_goal(memory, goal->position)) {
        navigator_rest(navigator);
        return (Guidance){.way = WAY_CLEAR, .berthed = true};
    }
    if (is_new_goal(memory, goal->position)) {
        /* A goal that only drifts keeps its route across the map, until that runs out. */
        if (vector2_distance(memory->aim, goal->position) > 3 * goal_shift) {
            memory->map_route.count = memory->impasses.count = 0;
            memory->map_replan_in = 0;
        }
        memory->aim = goal->position;
        memory->replan_in = 0;
        memory->route.count = 0;
    }
    if (memory->replan_in <= 0 && (memory->impasses.count || !route_to_berth(navigator, goal)))
        route_to_goal(navigator, goal);
    Guidance guidance = route_drive(
        navigator, (SteeringTask){.speed = goal->top_speed > 0 ? goal->top_speed : INFINITY,
                                  .stop_at = memory->route_stops ? -goal->reach : 0,
                                  .stop_speed = goal->speed});
    if (memory->map_route.count && !memory->route_stops)
        guidance.remaining =
            polyline_length(&memory->map_route) +
            vector2_distance(memory->map_route.points[memory->map_route.count - 1], goal->position);
    return guidance;
}
