#include "solvers/navigation/perception.h"

#include "solvers/drive/history.h"
#include "solvers/drive/planar_codec.h"
#include "solvers/navigation/pose_jump.h"
#include "solvers/navigation/starting_space.h"

#include <xxhash.h>

static const double longest_scan_wait = 0.45;                  /* s: two turns of a slow laser */
static const double still_distance = 0.03, still_turn = 0.03;  /* m and rad */
static const double wall_spacing = 0.05, trail_spacing = 0.25; /* m */
static const double wall_depth = 0.06;     /* m from a hit, within which the frontier is its wall */
static const double enclosed_share = 0.85; /* of the beams */
/* At a crawl the braking margin is so small that a corner would fit between a wall's points. */
static const double near_wall_spacing = 0.02, near_wall_reach = 0.3; /* m */

void perception_reset(PerceptionMemory *memory) {
    memory->obstacles.count = memory->trail.count = 0;
    memory->seen.cell = 0;
    memory->has_laser = memory->is_enclosed = false;
    memory->scan_fingerprint = 0;
    memory->scan_pose = memory->reckoned = (PlanarPose){0, 0, 0};
    memory->scan_age = 0;
}

static bool has_hits(const LaserScan *scan) {
    for (size_t i = 0; i < scan->count; i++)
        if (isfinite(scan->ranges[i]))
            return true;
    return false;
}

/* A door may open, but a whole room does not vanish. A narrow view can be all door. */
static bool shows_enclosure(const Sight *sight) {
    double beams = (double)sight->scan->count;
    return beams * fabs(sight->scan->angle_increment) > 0.99 * M_PI &&
           (double)sight->hit_count > enclosed_share * beams;
}

static void follow_jump(PerceptionMemory *memory, PoseJump jump) {
    PlanarShift shift = shift_between(jump.from, jump.to);
    obstacle_memory_shift(&memory->obstacles, shift);
    seen_space_shift(&memory->seen, shift);
    for (size_t i = 0; i < memory->trail.count; i++)
        memory->trail.points[i] = shift_point(shift, memory->trail.points[i]);
}

static bool are_apart(PlanarPose a, PlanarPose b) {
    return pose_distance(a, b) > still_distance || fabs(pose_turn(a, b)) > still_turn;
}

/* A laser is often slower than the loop, so a scan that comes again stays where it was taken. One
 * that meets nothing is the same from anywhere, and counts as new. A repeat ages only if both the
 * commands and the pose say that the robot has moved. */
static ScanHealth take_scan(PerceptionMemory *memory, LocalView *view) {
    const LaserScan *scan = view->surroundings->scan;
    const Footprint *footprint = &view->surroundings->footprint;
    const RobotMotion *robot = view->robot;
    uint32_t fingerprint =
        scan ? (uint32_t)XXH3_64bits(scan->ranges, scan->count * sizeof *scan->ranges) : 0;
    bool is_empty = scan && !has_hits(scan);
    bool is_new =
        scan && (!memory->has_laser || fingerprint != memory->scan_fingerprint || is_empty);
    PoseJump jump = {
        response_move(&robot->response, memory->reckoned, robot->driven, robot->elapsed),
        robot->present};
    bool jumps = memory->has_laser && pose_jump_matters(jump, footprint);
    view->may_have_jumped = jumps && !is_new;
    memory->reckoned = is_new ? jump.to : jump.from;
    if (is_new) {
        memory->has_laser = true;
        memory->scan_fingerprint = fingerprint;
        memory->scan_pose = robot->present;
        memory->scan_age = 0;
    } else if (memory->has_laser && (!scan || (are_apart(memory->scan_pose, jump.from) &&
                                               are_apart(memory->scan_pose, jump.to)))) {
        memory->scan_age = (float)fmin(memory->scan_age + robot->elapsed, 1e3);
    }
    bool overdue = memory->scan_age > longest_scan_wait;
    if (!scan)
        return overdue ? SCAN_MISSING : SCAN_USABLE;
    sight_take(&view->sight, scan, memory->scan_pose, footprint);
    if (is_new && jumps && pose_jump_is_correction(jump, &memory->obstacles, &view->sight))
        follow_jump(memory, jump);
    if (is_empty && memory->is_enclosed && !view->sight.is_blind)
        return SCAN_EMPTIED;
    if (view->sight.hit_count)
        memory->is_enclosed = shows_enclosure(&view->sight);
    if (is_new)
        obstacle_memory_update(&memory->obstacles, &view->sight, view->surroundings,
                               robot->present);
    return view->sight.is_blind ? SCAN_BLIND : overdue ? SCAN_FROZEN : SCAN_USABLE;
}

/* Backing up removes points from the trail's end. After a jump of the pose it starts anew. */
static void extend_trail(Polyline *trail, const RobotMotion *robot, double radius) {
    Vector2 place = pose_place(robot->present);
    double spacing = fmin(trail_spacing, radius);
    double gone = trail->count ? vector2_distance(trail->points[trail->count - 1], place) : 0;
    if (robot->previous.v < 0 && trail->count) {
        trail->count -=
            trail->count > 1 && vector2_distance(trail->points[trail->count - 2], place) < gone;
    } else if (!trail->count || gone > spacing) {
        if (gone > 2 * spacing + 2 * robot->previous.v * robot->elapsed)
            trail->count = 0;
        if (trail->count == POLYLINE_MAX_POINTS)
            polyline_drop_first(trail);
        polyline_add(trail, place);
    }
}

/* A pose that jumps into unseen space is a new start. */
static void remember_seen(PerceptionMemory *memory, const LocalView *view) {
    const Footprint *footprint = &view->surroundings->footprint;
    const RobotMotion *robot = view->robot;
    SeenSpace *seen = &memory->seen;
    Vector2 place = pose_place(robot->present);
    seen_space_move(seen, place, footprint, robot->previous.v < 0 ? &memory->trail : NULL);
    if (!view->surroundings->scan || view->health != SCAN_USABLE)
        return;
    if (!seen_space_has(seen, place))
        starting_space_add(seen, &view->sight, view->surroundings, robot->present);
    if (memory->scan_age == 0)
        seen_space_add_sight(seen, &view->sight);
    if (footprint->count)
        seen_space_add_polygon(seen, robot->present, footprint->corners, footprint->count);
    else
        seen_space_add_disc(seen, place, footprint->radius);
}

static void find_frontier(LocalView *view) {
    const PerceptionMemory *memory = view->memory;
    PointPile *pile = &view->pile;
    pile->centre = pose_place(view->robot->present);
    pile->reach = memory->has_laser ? seen_space_reach(&memory->seen) : 1;
    pile->count = 0;
    if (memory->has_laser)
        seen_space_frontier(&memory->seen, pile);
    cloud_build(&view->frontier, pile);
    Footprint dot;
    footprint_of_disc(&dot, wall_depth);
    size_t kept = 0;
    for (size_t i = 0; i < pile->count; i++) {
        Vector2 point = vector2_add(pile->centre, (Vector2){pile->points[i].x, pile->points[i].y});
        if (!is_in_view(view_of(view, point)) &&
            cloud_gap(&view->thinned, &dot, point, (Vector2){1, 0}, 0) >= 0)
            pile->points[kept++] = pile->points[i];
    }
    pile->count = kept;
    cloud_build(&view->blind_spots, pile);
}

static bool add_to_pile(void *pile, Vector2 point) {
    return pile_add(pile, point);
}

static bool gather(LocalView *view, double reach) {
    const ObstacleMemory *obstacles = &view->memory->obstacles;
    PointPile *pile = &view->pile;
    pile->centre = pose_place(view->robot->present);
    pile->reach = reach;
    pile->count = 0;
    bool fits = !view->walls.map ||
                walls_outline(view->walls, pile->centre, reach, wall_spacing, add_to_pile, pile);
    for (size_t i = 0; i < obstacles->count; i++)
        fits &= pile_add(pile, obstacle_memory_point(obstacles, i));
    cloud_build(&view->thinned, pile);
    double near = fmin(reach, view->surroundings->footprint.radius + near_wall_reach);
    fits &= !view->walls.map ||
            walls_outline(view->walls, pile->centre, near, near_wall_spacing, add_to_pile, pile);
    for (size_t i = 0; view->surroundings->scan && i < view->sight.hit_count; i++)
        fits &= pile_add(pile, view->sight.hits[i]);
    cloud_build(&view->complete, pile);
    return fits;
}

void perception_update(PerceptionMemory *memory, const Surroundings *surroundings,
                       const RobotMotion *robot, double reach, LocalView *view) {
    view->surroundings = surroundings;
    view->robot = robot;
    view->memory = memory;
    view->health = take_scan(memory, view);
    view->walls = (MapWalls){surroundings->map, !memory->has_laser};
    view->in_wall = surroundings->map && walls_contain(view->walls, pose_place(robot->present));
    if (memory->has_laser && (!view->may_have_jumped || memory->seen.cell == 0)) {
        extend_trail(&memory->trail, robot, surroundings->footprint.radius);
        remember_seen(memory, view);
    }
    while (!gather(view, reach) && reach > 1e-3)
        reach *= 0.7;
    find_frontier(view);
}

Visibility view_of(const LocalView *view, Vector2 point) {
    const PerceptionMemory *memory = view->memory;
    if (view->surroundings->scan)
        return sight_of(&view->sight, point);
    /* Between two scans, the remembered hits have to do for what is ahead. */
    Vector2 offset = vector2_subtract(point, pose_place(memory->scan_pose));
    bool ahead = vector2_dot(offset, direction_of(memory->scan_pose.theta)) > 0;
    return ahead || !memory->has_laser ? SIGHT_FREE : SIGHT_OUTSIDE;
}

bool view_has_seen(const LocalView *view, Vector2 point) {
    Visibility visibility = view_of(view, point);
    return visibility == SIGHT_FREE ||
           (visibility != SIGHT_HIDDEN && seen_space_has(&view->memory->seen, point));
}

double view_frontier_gap(const LocalView *view, PlanarPose pose, double limit) {
    return cloud_gap(&view->frontier, &view->surroundings->footprint, pose_place(pose),
                     direction_of(pose.theta), limit);
}

double view_gap(const LocalView *view, PlanarPose pose, double time, double limit) {
    const Surroundings *surroundings = view->surroundings;
    const Footprint *footprint = &surroundings->footprint;
    Vector2 place = pose_place(pose), heading = direction_of(pose.theta);
    double gap = cloud_gap(&view->thinned, footprint, place, heading, limit);
    for (size_t i = 0; i < surroundings->disc_count; i++) {
        const MovingDisc *disc = &surroundings->discs[i];
        Vector2 offset = vector2_subtract(disc_position(disc, time), place);
        if (!disc->leads && vector2_length(offset) < footprint->radius + disc->radius + gap)
            gap = fmin(gap,
                       footprint_gap(footprint, vector2_into(offset, heading)).gap - disc->radius);
    }
    return gap;
}

void perception_doubt(PerceptionMemory *memory, const LocalView *view) {
    const Surroundings *surroundings = view->surroundings;
    if (!surroundings->scan)
        return;
    memory->trail.count = 0;
    obstacle_memory_forget_beyond(&memory->obstacles, pose_place(view->robot->present),
                                  surroundings->footprint.radius + 0.5);
    obstacle_memory_update(&memory->obstacles, &view->sight, surroundings, view->robot->present);
}

void perception_lay_out(Codec *codec, PerceptionMemory *memory) {
    CODEC_UNSIGNED(codec, &memory->has_laser, 1);
    if (!memory->has_laser)
        return;
    CODEC_UNSIGNED(codec, &memory->scan_fingerprint, UINT32_MAX);
    codec_pose(codec, &memory->scan_pose);
    codec_floats(codec, &memory->scan_age, 1, 0, 1e3);
    polyline_lay_out(codec, &memory->trail);
    obstacle_memory_lay_out(codec, &memory->obstacles);
    if (codec->version < 3) {
        memory->reckoned = memory->scan_pose;
        return;
    }
    codec_pose(codec, &memory->reckoned);
    CODEC_UNSIGNED(codec, &memory->is_enclosed, 1);
    seen_space_lay_out(codec, &memory->seen);
}
