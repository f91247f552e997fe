#include "handlers/drive/readers.h"
#include "handlers/requests/planar.h"
#include "handlers/table/units.h"

static const double shortest_leg_time = 1e-6; /* s */

enum {
    MAX_POINTS = 1000000
};

static PointList read_options(const Field *object) {
    return (PointList){.speed = field_number_or(field_at(object, "speed"), 0, 1e-3, 100),
                       .tolerance = field_number_or(field_at(object, "tolerance"),
                                                    TRAJECTORY_DEFAULT_TOLERANCE, 1e-3, 10)};
}

/* False if its time does not follow the last point's. A point that is simply repeated is skipped.
 */
static bool add_point(PointList *list, Waypoint point) {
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

static bool finish(Call *call, Arena *arena, const PointList *list, Trajectory *trajectory) {
    warn_of_degrees(call, list);
    return call_ok(call) &&
           (trajectory_of_points(trajectory, arena, list) || call_out_of_memory(call));
}

static PlanarPose read_point(Field field) {
    double values[3] = {0, 0, NAN};
    size_t count = field_array(field, 2, 3);
    if (count)
        field_numbers(field, values, count, -POSE_LIMIT, POSE_LIMIT);
    return (PlanarPose){values[0], values[1], values[2]};
}

bool read_points(const Field *object, Arena *arena, Trajectory *trajectory) {
    Call *call = object->call;
    if (!field_object(*object, "points speed times tolerance shape"))
        return false;
    Field points = field_at(object, "points"), times = field_at(object, "times");
    if (!field_given(points))
        return field_fail(*object, "needs either points, as [[x, y], ...], or a shape");
    PointList list = read_options(object);
    size_t count = field_batch(points, MAX_POINTS);
    list.timed = field_given(times);
    if (list.timed && list.speed > 0)
        return field_fail(field_at(object, "speed"), "cannot go with times, which set the speed");
    if (list.timed)
        field_array(times, count, count);
    list.points = call_ok(call) ? call_alloc(call, count, sizeof *list.points) : NULL;
    for (size_t i = 0; i < count && call_ok(call); i++) {
        Waypoint point = {.pose = read_point(field_item(&points, i))};
        if (list.timed)
            point.time = field_number(field_item(&times, i), -TIME_LIMIT, TIME_LIMIT);
        if (!add_point(&list, point))
            field_fail(field_item(&times, i), "must be later than the time before it, %.15g",
                       list.points[list.count - 1].time);
    }
    return finish(call, arena, &list, trajectory);
}

static size_t find_any(const Table *table, const char *const *names) {
    size_t column = TABLE_NO_COLUMN;
    while (*names && column == TABLE_NO_COLUMN)
        column = table_find(table, *names++);
    return column;
}

typedef struct {
    size_t x, y, theta, time;
} Columns;

/* A heading or a time under another name would silently change how the robot drives. */
static void warn_of_unused(Call *call, const Table *table, Columns used) {
    for (size_t column = 0; column < table_columns(table); column++)
        if (column != used.x && column != used.y && column != used.theta && column != used.time &&
            *table_name(table, column) && table_is_numeric(table, column))
            call_warn(call,
                      "column '%.60s' is not used; a trajectory has x, y, theta and, unless speed "
                      "is given, t",
                      table_name(table, column));
}

bool read_points_table(Call *call, Arena *arena, Trajectory *trajectory) {
    static const char *const headings[] = {"theta", "yaw", "heading", NULL};
    static const char *const clocks[] = {"t", "time", "times", "timestamp", NULL};
    PointList list = read_options(&call->root);
    const Table *table = call_body_table(call);
    if (!table)
        return false;
    size_t rows = table_rows(table);
    if (rows > MAX_POINTS)
        return call_fail(call, STATUS_TOO_LARGE, "a trajectory may have %d points; this has %zu",
                         MAX_POINTS, rows);
    Columns columns = {.x = table_require(call, table, "x")};
    columns.y = table_require(call, table, "y");
    columns.theta = find_any(table, headings);
    columns.time = list.speed > 0 ? TABLE_NO_COLUMN : find_any(table, clocks);
    list.timed = columns.time != TABLE_NO_COLUMN;

    const double *x = table_measures(call, table, columns.x, QUANTITY_LENGTH, POSE_LIMIT);
    const double *y = table_measures(call, table, columns.y, QUANTITY_LENGTH, POSE_LIMIT);
    const double *theta =
        columns.theta == TABLE_NO_COLUMN
            ? NULL
            : table_measures(call, table, columns.theta, QUANTITY_ANGLE, POSE_LIMIT);
    const double *times = list.timed ? table_times(call, table, columns.time) : NULL;
    list.points = call_ok(call) ? call_alloc(call, rows, sizeof *list.points) : NULL;
    if (!list.points)
        return false;
    for (size_t row = 0; row < rows; row++) {
        Waypoint point = {{x[row], y[row], theta ? theta[row] : NAN}, times ? times[row] : 0};
        if (!add_point(&list, point))
            return table_fail(call, table, row, columns.time,
                              "must be later than the time before it, %.15g",
                              list.points[list.count - 1].time);
    }
    warn_of_unused(call, table, columns);
    return finish(call, arena, &list, trajectory);
}
