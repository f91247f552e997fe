#include "solvers/drive/trajectory.h"

#include "base/budget.h"
#include "solvers/drive/speed_profile.h"
#include "solvers/random.h"

#include <string.h>
#include <sys/param.h>

/* Of the tolerance: for rounding corners, and for that and thinning together. The rest is left for
 * the controller. */
static const double rounding_share = 0.45, planned_share = 0.75;

enum {
    SHAPE_OUTLINE_POINTS = 241
};

uint64_t fingerprint_with(uint64_t fingerprint, double value) {
    Random mixer;
    memcpy(&mixer.state, &value, sizeof value);
    mixer.state ^= fingerprint;
    return random_bits(&mixer);
}

static uint64_t absorb_pose(uint64_t fingerprint, PlanarPose pose) {
    return fingerprint_with(fingerprint_with(fingerprint_with(fingerprint, pose.x), pose.y),
                            pose.theta);
}

Trajectory trajectory_of_shape(const PathShape *shape, double duration) {
    uint64_t fingerprint = absorb_pose(fingerprint_with(shape->kind, shape->period), shape->origin);
    fingerprint = fingerprint_with(fingerprint_with(fingerprint, shape->scale.x), shape->scale.y);
    for (size_t i = 0; i < shape->knot_count; i++)
        fingerprint = fingerprint_with(fingerprint_with(fingerprint, shape->knots[i].place.x),
                                       shape->knots[i].place.y);
    return (Trajectory){.kind = TRAJECTORY_SHAPE,
                        .fingerprint = fingerprint,
                        .end = duration,
                        .tolerance = TRAJECTORY_DEFAULT_TOLERANCE,
                        .shape = *shape};
}

static bool has_reversed_leg(const Waypoint *points, size_t count) {
    Vector2 earlier = {0, 0};
    for (size_t i = 0; i + 1 < count; i++) {
        if (waypoints_reversed(&points[i], earlier, false))
            return true;
        Vector2 leg = waypoints_leg(&points[i]);
        earlier = leg.x != 0 || leg.y != 0 ? leg : earlier;
    }
    return false;
}

static bool build_schedules(Trajectory *trajectory, Arena *arena, const Waypoint *points,
                            size_t count, bool reverses, double tolerance) {
    Schedule *schedules = trajectory->schedules;
    if (!schedule_build(&schedules[0], arena, points, count, false, tolerance))
        return false;
    schedules[1] = schedules[0];
    return !reverses || schedule_build(&schedules[1], arena, points, count, true, tolerance);
}

static bool build_paths(Trajectory *trajectory, Arena *arena, const Waypoint *points, size_t count,
                        bool reverses, double tolerance) {
    Path *paths = trajectory->paths;
    if (!path_build(&paths[0], arena, points, count, false, tolerance))
        return false;
    paths[1] = paths[0];
    return !reverses || path_build(&paths[1], arena, points, count, true, tolerance);
}

bool trajectory_of_points(Trajectory *trajectory, Arena *arena, const PointList *list) {
    Waypoint *points = list->points;
    /* The speed is left out: changing it must not cost the robot its place on the path. */
    uint64_t fingerprint = fingerprint_with(list->timed, list->tolerance);
    Vector2 *given = arena_alloc(arena, list->count * sizeof *given);
    if (!given)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        fingerprint = fingerprint_with(absorb_pose(fingerprint, points[i].pose), points[i].time);
        given[i] = (Vector2){points[i].pose.x, points[i].pose.y};
    }
    *trajectory = (Trajectory){.kind = list->timed ? TRAJECTORY_TIMED : TRAJECTORY_UNTIMED,
                               .fingerprint = fingerprint,
                               .start = points[0].time,
                               .end = points[list->count - 1].time,
                               .speed = list->speed,
                               .tolerance = list->tolerance,
                               .ends_facing = !isnan(points[list->count - 1].pose.theta),
                               .given = given,
                               .given_points = list->count};
    bool may_reverse = !waypoints_headings_unset(points, list->count);
    size_t count = list->count;
    double tolerance = list->tolerance;
    double strayed = waypoints_thin(points, &count, given, list->timed, tolerance);
    bool reverses = may_reverse && has_reversed_leg(points, count);
    if (strayed < 0)
        return false;
    if (list->timed) {
        if (!build_schedules(trajectory, arena, points, count, reverses, tolerance))
            return false;
        count = waypoints_drop_short_legs(points, count, tolerance / 2);
    }
    double rounding = fmin(rounding_share * tolerance, planned_share * tolerance - strayed);
    return build_paths(trajectory, arena, points, count, reverses, rounding);
}

bool trajectory_given_path(const Trajectory *trajectory, Arena *arena, Path *path) {
    size_t count = trajectory->given_points;
    Waypoint *points = budget_malloc(count * sizeof *points);
    for (size_t i = 0; points && i < count; i++)
        points[i] = (Waypoint){{trajectory->given[i].x, trajectory->given[i].y, NAN}, 0};
    bool built = points && path_build(path, arena, points, count, false, 0);
    budget_free(points);
    return built;
}

void trajectory_sample(const Trajectory *trajectory, const NmpcLimits *limits, double time,
                       double step, size_t count, PlanarPose *poses) {
    if (trajectory->kind == TRAJECTORY_SHAPE)
        shape_sample(&trajectory->shape, time, step, count, poses);
    else
        schedule_sample(trajectory_schedule(trajectory, limits), time, step, count, poses);
}

double trajectory_duration(const Trajectory *trajectory, const NmpcLimits *limits) {
    if (trajectory->kind != TRAJECTORY_UNTIMED)
        return trajectory->end - trajectory->start;
    SpeedProfile profile = speed_profile_within(limits, trajectory->speed);
    return speed_profile_duration(trajectory_path(trajectory, limits), &profile);
}

size_t trajectory_outline(const Trajectory *trajectory, PlanarPose *poses, size_t most) {
    const Schedule *schedule = &trajectory->schedules[0];
    const Path *path = &trajectory->paths[0];
    if (trajectory->kind == TRAJECTORY_SHAPE) {
        double span = fmax(trajectory->end, trajectory->shape.period);
        size_t count =
            (size_t)fmin((double)most, SHAPE_OUTLINE_POINTS * span / trajectory->shape.period);
        shape_sample(&trajectory->shape, 0, span / (double)(count - 1), count, poses);
        return count;
    }
    size_t total = trajectory->kind == TRAJECTORY_TIMED ? schedule->count : path->count;
    size_t count = MIN(total, most);
    for (size_t k = 0; k < count; k++) {
        size_t i = k ? k * (total - 1) / (count - 1) : 0;
        if (trajectory->kind == TRAJECTORY_TIMED)
            schedule_sample(schedule, schedule->stops[i].time, 0, 1, &poses[k]);
        else
            poses[k] = piece_pose(&path->pieces[i], i + 1 == total ? INFINITY : 0);
    }
    return count;
}
