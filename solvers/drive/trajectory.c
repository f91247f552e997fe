#include "solvers/drive/trajectory.h"

#include "solvers/drive/speed_profile.h"
#include "solvers/random.h"

#include <string.h>
#include <sys/param.h>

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

Trajectory trajectory_of_shape(const Shape *shape, double duration) {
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

static bool build(Trajectory *trajectory, Arena *arena, const Waypoint *points, size_t count,
                  bool reversing) {
    double tolerance = trajectory->tolerance; /* thinning may have used half of it */
    return trajectory->kind == TRAJECTORY_TIMED
               ? schedule_build(&trajectory->schedules[reversing], arena, points, count, reversing,
                                tolerance)
               : path_build(&trajectory->paths[reversing], arena, points, count, reversing,
                            tolerance / 2);
}

bool trajectory_of_points(Trajectory *trajectory, Arena *arena, const PointList *list) {
    Waypoint *points = list->points;
    /* The speed is left out: changing it must not cost the robot its place on the path. */
    uint64_t fingerprint = fingerprint_with(list->timed, list->tolerance);
    for (size_t i = 0; i < list->count; i++)
        fingerprint = fingerprint_with(absorb_pose(fingerprint, points[i].pose), points[i].time);
    *trajectory = (Trajectory){.kind = list->timed ? TRAJECTORY_TIMED : TRAJECTORY_UNTIMED,
                               .fingerprint = fingerprint,
                               .start = points[0].time,
                               .end = points[list->count - 1].time,
                               .speed = list->speed,
                               .tolerance = list->tolerance,
                               .ends_facing = !isnan(points[list->count - 1].pose.theta),
                               .given_points = list->count};
    size_t count = waypoints_thin(points, list->count, list->timed, list->tolerance);
    if (!build(trajectory, arena, points, count, false))
        return false;
    trajectory->schedules[1] = trajectory->schedules[0];
    trajectory->paths[1] = trajectory->paths[0];
    return !has_reversed_leg(points, count) || build(trajectory, arena, points, count, true);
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
