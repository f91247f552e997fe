#include "handlers/drive/points.h"

#include "handlers/requests/planar.h"

static const double shortest_leg_time = 1e-6; /* s */
static const double most_tilt = 0.17;         /* the squared tangent of half of 45 degrees */

PointList point_list_start(const Field *object) {
    return (PointList){.speed = field_number_or(field_at(object, "speed"), 0, 1e-3, 100),
                       .tolerance = field_number_or(field_at(object, "tolerance"),
                                                    TRAJECTORY_DEFAULT_TOLERANCE, 1e-3, 10)};
}

bool point_list_reserve(Call *call, PointList *list, size_t count) {
    if (count > TRAJECTORY_MAX_POINTS)
        call_fail(call, STATUS_TOO_LARGE, "a trajectory may have %d points; this has %zu",
                  TRAJECTORY_MAX_POINTS, count);
    list->points = call_ok(call) ? call_alloc(call, count, sizeof *list->points) : NULL;
    return list->points != NULL;
}

bool point_list_add(PointList *list, Waypoint point) {
    const Waypoint *last = list->count ? &list->points[list->count - 1] : NULL;
    if (list->timed && last && point.time < last->time + shortest_leg_time)
        return point.time >= last->time && pose_distance(last->pose, point.pose) == 0;
    list->points[list->count++] = point;
    return true;
}

/* Headings need not be wrapped, so only a round number gives degrees away. */
static void warn_of_degrees(Call *call, const PointList *list) {
    for (size_t i = 0; i < list->count; i++) {
        double theta = list->points[i].pose.theta;
        if (fabs(theta) >= 30 && fmod(theta, 15) == 0) {
            call_warn(call, "a heading of %g looks like degrees, but is taken as radians", theta);
            return;
        }
    }
}

bool point_list_finish(Call *call, Arena *arena, const PointList *list, Trajectory *trajectory) {
    warn_of_degrees(call, list);
    return call_ok(call) &&
           (trajectory_of_points(trajectory, arena, list) || call_out_of_memory(call));
}

double heading_of_quaternion(const double xyzw[4]) {
    double x = xyzw[0], y = xyzw[1], z = xyzw[2], w = xyzw[3];
    double tilt = x * x + y * y, upright = z * z + w * w;
    return tilt < most_tilt * upright ? atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
                                      : NAN;
}

bool read_points(const Field *object, Arena *arena, Trajectory *trajectory) {
    Call *call = object->call;
    if (!field_object(*object, "points speed times tolerance shape"))
        return false;
    Field points = field_at(object, "points"), times = field_at(object, "times");
    if (!field_given(points))
        return field_fail(
            *object, "needs either points, as [[x, y], ...], the poses of a ROS Path, or a shape");
    PointList list = point_list_start(object);
    size_t count = field_batch(points, TRAJECTORY_MAX_POINTS);
    list.timed = field_given(times);
    if (list.timed && list.speed > 0)
        return field_fail(field_at(object, "speed"), "cannot go with times, which set the speed");
    if (list.timed)
        field_array(times, count, count);
    if (!point_list_reserve(call, &list, count))
        return false;
    for (size_t i = 0; i < count && call_ok(call); i++) {
        Waypoint point = {.pose = read_planar_point(field_item(&points, i))};
        if (list.timed)
            point.time = field_number(field_item(&times, i), -TIME_LIMIT, TIME_LIMIT);
        if (!point_list_add(&list, point))
            field_fail(field_item(&times, i), "must be later than the time before it, %.15g",
                       list.points[list.count - 1].time);
    }
    return point_list_finish(call, arena, &list, trajectory);
}

/* A PoseStamped, or a bare Pose as in a PoseArray. */
static PlanarPose read_ros_pose(Field item) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    field_object(item, NULL);
    Field pose = field_given(field_at(&item, "pose")) ? field_at(&item, "pose") : item;
    Field position = field_at(&pose, "position"), orientation = field_at(&pose, "orientation");
    double xy[2], xyzw[4] = {0};
    field_object(position, "x y z");
    for (int i = 0; i < 2; i++)
        xy[i] = field_number(field_at(&position, axes[i]), -POSE_LIMIT, POSE_LIMIT);
    if (field_given(orientation) && field_object(orientation, "x y z w"))
        for (int i = 0; i < 4; i++)
            xyzw[i] = field_number_or(field_at(&orientation, axes[i]), 0, -2, 2);
    return (PlanarPose){xy[0], xy[1], heading_of_quaternion(xyzw)};
}

/* Its stamps are those of planning, and so set no pace. */
bool read_ros_path(const Field *object, Arena *arena, Trajectory *trajectory) {
    Call *call = object->call;
    Field poses = field_at(object, "poses");
    PointList list = point_list_start(object);
    size_t count = field_batch(poses, TRAJECTORY_MAX_POINTS);
    if (!point_list_reserve(call, &list, count))
        return false;
    for (size_t i = 0; i < count && call_ok(call); i++)
        point_list_add(&list, (Waypoint){read_ros_pose(field_item(&poses, i)), 0});
    return point_list_finish(call, arena, &list, trajectory);
}
