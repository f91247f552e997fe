#include "handlers/navigation/surroundings.h"

#include "handlers/navigation/map.h"
#include "handlers/requests/planar.h"

enum {
    MAX_OBSTACLES = 256
};

#define BODY_LIMIT 10.0 /* m from the robot's origin */
#define RANGE_LIMIT 1e4 /* m */

static Vector2 read_pair(Field field, double limit) {
    double pair[2] = {0};
    field_numbers(field, pair, 2, -limit, limit);
    return (Vector2){pair[0], pair[1]};
}

bool has_footprint(const Field *request) {
    Field config = field_at(request, "config");
    return field_given(field_at(&config, "footprint")) || field_given(field_at(&config, "radius"));
}

static void read_footprint(const Field *config, Footprint *footprint) {
    Field outline = field_at(config, "footprint"), radius = field_at(config, "radius");
    if (field_given(radius)) {
        footprint_of_disc(footprint, field_number(radius, 0.01, BODY_LIMIT));
        if (field_given(outline))
            field_fail(radius, "cannot be given with footprint: a robot has one outline");
        return;
    }
    Vector2 corners[FOOTPRINT_MAX_CORNERS] = {{0, 0}};
    size_t count = field_array(outline, 3, FOOTPRINT_MAX_CORNERS);
    for (size_t i = 0; i < count; i++)
        corners[i] = read_pair(field_item(&outline, i), BODY_LIMIT);
    if (count && !footprint_of_polygon(footprint, corners, count))
        field_fail(outline, "must be the corners of the robot's outline, in order round it, but "
                            "its edges cross or enclose nothing");
}

/* JSON has no infinity or NaN, so a driver's inf comes as null or as a large number. */
static const float *read_ranges(Field field, LaserScan *scan) {
    scan->count = field_array(field, 1, SCAN_MAX_BEAMS);
    float *ranges = call_alloc(field.call, scan->count, sizeof *ranges);
    for (size_t i = 0; ranges && i < scan->count; i++) {
        const json_t *item = json_array_get(field.json, i);
        double range = json_is_real(item)
                           ? json_real_value(item)
                           : field_number_or(field_item(&field, i), INFINITY, 0, RANGE_LIMIT);
        ranges[i] = range < scan->range_min || range <= 0 ? NAN
                    : range < scan->range_max             ? (float)range
                                                          : INFINITY;
    }
    return ranges;
}

PlanarPose read_sensor_pose(Field field) {
    PlanarPose pose = field_given(field) ? read_planar_pose(field) : (PlanarPose){0, 0, 0};
    if (vector2_length(pose_place(pose)) > BODY_LIMIT)
        field_fail(field, "must be the sensor's pose on the robot, within %g m of its origin",
                   BODY_LIMIT);
    return pose;
}

static const LaserScan *read_scan(Field field) {
    /* The rest of a LaserScan message is allowed, so that one can be passed on as it is. */
    LaserScan *scan = call_alloc(field.call, 1, sizeof *scan);
    if (!scan || !field_object(field, "angle_min angle_increment ranges range_min range_max pose "
                                      "angle_max time_increment scan_time intensities header"))
        return NULL;
    Field increment = field_at(&field, "angle_increment");
    Field range_min = field_at(&field, "range_min");
    scan->angle_min = field_number(field_at(&field, "angle_min"), -7, 7);
    scan->angle_increment = field_number(increment, -7, 7);
    scan->range_min = field_number_or(range_min, 0, 0, RANGE_LIMIT);
    scan->range_max = field_number(field_at(&field, "range_max"), 0.01, RANGE_LIMIT);
    scan->pose = read_sensor_pose(field_at(&field, "pose"));
    scan->ranges = read_ranges(field_at(&field, "ranges"), scan);
    double span = fabs(scan->angle_increment) * ((double)scan->count - 1);
    if (fabs(scan->angle_increment) < 1e-6 || span > 2.1 * M_PI)
        field_fail(increment,
                   "must be in radians and not 0, but its %zu beams would span %.3g turns",
                   scan->count, span / (2 * M_PI));
    if (scan->range_min >= scan->range_max)
        field_fail(range_min, "must be below range_max (%g), but is %g", scan->range_max,
                   scan->range_min);
    return scan;
}

static void read_discs(Field field, size_t spare, Surroundings *surroundings) {
    size_t count = field_given(field) ? field_array(field, 0, MAX_OBSTACLES) : 0;
    MovingDisc *discs = call_alloc(field.call, count + spare + 1, sizeof *discs);
    for (size_t i = 0; discs && i < count; i++) {
        Field item = field_item(&field, i), velocity;
        if (!field_object(item, "position radius velocity"))
            return;
        discs[i].position = read_pair(field_at(&item, "position"), POSE_LIMIT);
        discs[i].radius = field_number(field_at(&item, "radius"), 0, 1000);
        velocity = field_at(&item, "velocity");
        if (field_given(velocity))
            discs[i].velocity = read_pair(velocity, 100);
    }
    surroundings->discs = discs;
    surroundings->disc_count = count;
}

Surroundings *read_surroundings(const Field *request, bool wanted, size_t spare_discs) {
    Call *call = request->call;
    Field config = field_at(request, "config"), map = field_at(request, "map");
    Field scan = field_at(request, "scan"), obstacles = field_at(request, "obstacles");
    wanted |= field_given(map) || field_given(scan) || field_given(obstacles);
    double clearance = field_number_or(field_at(&config, "clearance"), DEFAULT_CLEARANCE, 0, 5);
    if (!has_footprint(request)) {
        if (wanted)
            field_fail(field_at(&config, "footprint"),
                       "is missing: to keep clear of things the robot needs its outline, as "
                       "[[x, y], ...] in its own frame, or else config.radius");
        return NULL;
    }
    Surroundings *surroundings = call_alloc(call, 1, sizeof *surroundings);
    if (!surroundings)
        return NULL;
    read_footprint(&config, &surroundings->footprint);
    surroundings->clearance = clearance;
    surroundings->map = field_given(map) ? read_map(map) : NULL;
    surroundings->scan = field_given(scan) ? read_scan(scan) : NULL;
    read_discs(obstacles, spare_discs, surroundings);
    return wanted && call_ok(call) ? surroundings : NULL;
}

Navigator *new_navigator(Call *call) {
    Navigator *navigator = arena_alloc(&call->arena, sizeof *navigator);
    if (navigator)
        navigator_reset(navigator);
    else
        call_out_of_memory(call);
    return navigator;
}

double surroundings_cost_us(const Surroundings *surroundings) {
    double beams = surroundings->scan ? (double)surroundings->scan->count : 0;
    double discs = (double)surroundings->disc_count;
    return 300 + 10 * (double)surroundings->footprint.count + 0.1 * beams +
           (3 + 0.002 * beams) * discs;
}

void warn_of_scan(Call *call, ScanHealth health) {
    static const char *const reasons[] = {
        [SCAN_FROZEN] = "the same scan keeps coming although the robot has moved",
        [SCAN_MISSING] = "scans have stopped coming; to drive without one, leave memory out",
        [SCAN_BLIND] = "no range of the scan says anything: each is under range_min, or on the "
                       "robot itself",
        [SCAN_EMPTIED] = "every range is suddenly null, where there were walls on all sides; send "
                         "an invalid range as 0, or leave memory out if the walls have gone"};
    if (health != SCAN_USABLE)
        call_warn(call, "the robot is stopped, because %s", reasons[health]);
}

void warn_of_navigator(Call *call, const Navigator *navigator) {
    warn_of_scan(call, navigator->view.health);
    if (navigator->view.in_wall)
        call_warn(call,
                  "the robot may not move, because its pose is %s; check that state is in the "
                  "map's frame",
                  navigator->view.walls.unknown_is_solid ? "not in the map's free space"
                                                         : "on an occupied cell");
    if (navigator->gave_up)
        call_warn(call, "the daemon is short of memory, so the search for a route was given up");
}
