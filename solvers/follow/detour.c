#include "solvers/follow/detour.h"

#include "solvers/follow/people.h"

#define STRIDE_RADIUS 0.45 /* m from a walker's estimated centre to either foot */
#define SAME_PERSON 0.3    /* m between an obstacle's centre and theirs */
#define WIDEST_PERSON 0.6  /* m: an obstacle's radius */
#define TIGHT_GAP 0.04     /* m */
#define ON_TRAIL 0.3       /* m from the trail, within which the robot is on it */
#define LONGEST_EXTENSION 1.5
#define WALKERS_GONE 1e3 /* s from now */
#define FORESIGHT 1.5    /* s */
#define CATCH_UP_TIME 0.8
#define LEAST_SPEED 0.2

void detour_add_person(Surroundings *surroundings, const Approach *now) {
    Vector2 place = forecast_position(&now->forecast, now->age - now->settings->delay);
    /* A tracker that reports everything that moves lists the person as an obstacle too. */
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        MovingDisc *disc = &surroundings->discs[i];
        disc->leads =
            disc->radius <= WIDEST_PERSON && vector2_distance(disc->position, place) < SAME_PERSON;
    }
    double room = now->settings->distance - surroundings->footprint.radius - 2 * TIGHT_GAP;
    surroundings->discs[surroundings->disc_count++] =
        (MovingDisc){.position = place,
                     .velocity = now->forecast.velocity,
                     .radius = clamp(room, PERSON_RADIUS, STRIDE_RADIUS),
                     .leads = true};
}

/* Whether the robot has yet to get to where the person was first seen. */
static bool is_leading_in(const Approach *now) {
    const Trail *trail = &now->leader->trail;
    if (trail->count < 2)
        return true;
    Vector2 way = vector2_unit(vector2_subtract(trail->points[1], trail->points[0]), (Vector2){0});
    Vector2 offset = vector2_subtract(pose_place(now->robot), trail->points[0]);
    return vector2_dot(offset, way) < -ON_TRAIL;
}

static void add_pose(PathAhead *path, Vector2 place, Vector2 facing) {
    path->poses[path->count++] = (PlanarPose){place.x, place.y, vector2_angle(facing)};
}

/* The way that the pursuit takes, as far as the person. */
static void lay_path(PathAhead *path, const LocalView *view, const Approach *now) {
    const Trail *trail = &now->leader->trail;
    Vector2 place = is_leading_in(now) ? pose_place(view->robot->pose) : trail->points[0];
    Vector2 facing = direction_of(now->robot.theta);
    TrailCursor cursor = {0};
    path->spacing = path_ahead_spacing(&view->surroundings->footprint);
    path->count = 0;
    do {
        Vector2 hitch = trail_look_ahead(trail, &cursor, place, 3 * path->spacing, now->person);
        facing = vector2_unit(vector2_subtract(hitch, place), facing);
        add_pose(path, place, facing);
        place = vector2_step(place, path->spacing, facing);
    } while (path->count < PATH_AHEAD_MAX_POSES &&
             vector2_distance(place, now->person) > path->spacing);
}

/* Whether the path's last pose has that gap from static obstacles. */
static bool ends_open(const PathAhead *path, const LocalView *view, double gap) {
    return view_gap(view, path->poses[path->count - 1], WALKERS_GONE, gap) >= gap;
}

/* A detour needs open path to come back to. So where the person is brushing past something, the
 * path goes on as they will, until it is open again. False if a wall comes first. */
static bool extend_path(PathAhead *path, const LocalView *view, const Approach *now) {
    static const Footprint leg = {
        .low = {-0.1, -0.1}, .high = {0.1, 0.1}, .radius = 0.1, .half_width = 0.1};
    Vector2 place = pose_place(path->poses[path->count - 1]);
    Vector2 way =
        vector2_unit(now->forecast.velocity, direction_of(path->poses[path->count - 1].theta));
    double gap = fmax(view->surroundings->clearance, TIGHT_GAP);
    for (double length = 0; !ends_open(path, view, gap); length += path->spacing) {
        place = vector2_step(place, path->spacing, way);
        if (now->forecast.standing || length > LONGEST_EXTENSION ||
            path->count == PATH_AHEAD_MAX_POSES ||
            cloud_gap(&view->thinned, &leg, place, way, TIGHT_GAP) < 0)
            return false;
        add_pose(path, place, way);
    }
    return true;
}

/* Goes on as the person will while that is open, so that walkers ahead are seen in time. */
static void foresee(PathAhead *path, const LocalView *view, const Approach *now) {
    double speed = vector2_length(now->forecast.velocity);
    Vector2 way = vector2_unit(now->forecast.velocity, (Vector2){0, 0});
    for (double length = path->spacing;
         length < FORESIGHT * speed && path->count < PATH_AHEAD_MAX_POSES;
         length += path->spacing) {
        add_pose(path, vector2_step(pose_place(path->poses[path->count - 1]), path->spacing, way),
                 way);
        if (!ends_open(path, view, fmax(view->surroundings->clearance, TIGHT_GAP))) {
            path->count--;
            return;
        }
    }
}

/* Leaves out an end where only the person has room, since the robot stops short of them. */
static void trim_path(PathAhead *path, const LocalView *view, const Approach *now, double aim) {
    while (path->count > 1 && !ends_open(path, view, TIGHT_GAP) &&
           vector2_distance(pose_place(path->poses[path->count - 1]), now->person) <
               aim - path->spacing)
        path->count--;
}

static Guidance pass(Navigator *navigator, const Approach *now, double aim) {
    double speed = fmax(now->receding, 0) + (now->range - aim) / CATCH_UP_TIME;
    PathAhead path;
    lay_path(&path, &navigator->view, now);
    size_t walked = path.count;
    if (extend_path(&path, &navigator->view, now)) {
        foresee(&path, &navigator->view, now);
    } else {
        path.count = walked;
        trim_path(&path, &navigator->view, now, aim);
    }
    path.ends = false;
    path.speed = fmax(fmin(fmax(speed, LEAST_SPEED), now->settings->config.limits.v_max), 1e-3);
    path.deviation = now->settings->max_deviation;
    return navigator_pass(navigator, &path);
}

static bool strays(const Polyline *route, const Approach *now) {
    for (size_t i = 1; i < route->count; i++)
        if (trail_distance(&now->leader->trail, now->person, route->points[i]) >
            now->settings->max_deviation)
            return true;
    return false;
}

/* Before the robot is on the trail, the person is a lone goal, with no path to stay near. */
static Guidance seek(Navigator *navigator, const Approach *now, double aim) {
    NavigationGoal goal = {.position = now->person,
                           .reach = now->settings->distance,
                           .speed = fmax(now->receding, 0),
                           .handover = aim + 1};
    Guidance guidance = navigator_seek(navigator, &goal);
    const NavigatorMemory *memory = &navigator->memory;
    if (guidance.way == WAY_ROUND && !is_leading_in(now) &&
        (strays(&memory->route, now) || strays(&memory->map_route, now)))
        guidance.way = WAY_OBSTRUCTED;
    return guidance;
}

void detour_rest(Detour *detour, Navigator *navigator) {
    *detour = (Detour){0};
    navigator_rest(navigator);
}

Guidance detour_guide(Detour *detour, Navigator *navigator, Trail *trail, const Approach *now,
                      double aim) {
    const LocalView *view = &navigator->view;
    Guidance guidance = detour->seeks ? seek(navigator, now, aim) : pass(navigator, now, aim);
    if (detour->seeks && guidance.way == WAY_CLEAR) {
        detour->seeks = false;
        if (trail_distance(trail, now->person, pose_place(now->robot)) > ON_TRAIL)
            trail->count = 0;
    }
    detour->obstructed_for =
        guidance.way == WAY_OBSTRUCTED ? (float)(detour->obstructed_for + view->robot->elapsed) : 0;
    if (detour->obstructed_for >= DETOUR_RETRY_TIME) {
        /* Where walls are not known, only the trail is safe. */
        bool knows_walls = view->surroundings->map || view->memory->has_laser;
        *detour = (Detour){.seeks = !detour->seeks && knows_walls};
        navigator->memory.replan_in = 0;
    }
    return guidance;
}
