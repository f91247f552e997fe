/* A trajectory from a table: plain columns, or those that `rostopic echo -p` gives a pose. */
#include "handlers/drive/points.h"
#include "handlers/requests/planar.h"
#include "handlers/table/clock.h"
#include "handlers/table/units.h"

#include <stdio.h>

#define FRAME_WORDS "field pose transform"
#define ROTATION_WORDS "orientation rotation quaternion quat q"

typedef enum {
    COLUMN_X,
    COLUMN_Y,
    COLUMN_HEADING,
    COLUMN_TIME,
    COLUMN_QUATERNION, /* and the next three */
    COLUMN_ROLES = COLUMN_QUATERNION + 4
} ColumnRole;

static Span stem_of(const Table *table, size_t column) {
    Span name = span_of_text(table_name(table, column));
    unit_take(&name);
    return name;
}

/* As "x_m", "pos_x" or "field.pose.position.x". Of several, none is taken. */
static size_t find_position(const Table *table, const char *axis) {
    size_t found = table_find_quantity(table, axis), count = 0;
    if (found != TABLE_NO_COLUMN)
        return found;
    char words[16];
    snprintf(words, sizeof words, "%s p%s t%s", axis, axis, axis);
    for (size_t column = 0; column < table_columns(table); column++) {
        if (name_is_made_of(stem_of(table, column), words,
                            FRAME_WORDS " position pos translation")) {
            found = column;
            count++;
        }
    }
    return count == 1 ? found : TABLE_NO_COLUMN;
}

/* As "qx" or "field.pose.orientation.x". */
static size_t find_rotation(const Table *table, char axis) {
    char letter[] = {axis, '\0'}, joined[] = {'q', axis, '\0'};
    for (size_t column = 0; column < table_columns(table); column++) {
        Span name = span_of_text(table_name(table, column));
        if (name_is_made_of(name, joined, "") ||
            (name_is_made_of(name, letter, FRAME_WORDS " " ROTATION_WORDS) &&
             name_is_made_of(name, ROTATION_WORDS, FRAME_WORDS " x y z w")))
            return column;
    }
    return TABLE_NO_COLUMN;
}

static size_t find_any(const Table *table, const char *const *names, bool with_units) {
    size_t column = TABLE_NO_COLUMN;
    for (; *names && column == TABLE_NO_COLUMN; names++)
        column = with_units ? table_find_quantity(table, *names) : table_find(table, *names);
    return column;
}

/* A publisher may leave its stamps at zero, and then the recorder's times have to do. */
static size_t find_ros_clock(const Table *table) {
    size_t stamps = table_find(table, "field.header.stamp");
    bool runs =
        stamps != TABLE_NO_COLUMN && !spans_equal(table_cell(table, 0, stamps),
                                                  table_cell(table, table_rows(table) - 1, stamps));
    return runs ? stamps : table_find(table, "%time");
}

/* Beside a plain x and y only plain names count, since stored tables are read again by this. */
static void find_columns(Call *call, const Table *table, bool timed, size_t columns[COLUMN_ROLES]) {
    static const char *const axes[] = {"x", "y"};
    static const char *const headings[] = {"theta", "yaw", "heading", NULL};
    static const char *const clocks[] = {"t", "time", "times", "timestamp", NULL};
    bool plain = true, rotates = true;
    for (int i = 0; i < 2; i++) {
        plain &= table_find(table, axes[i]) != TABLE_NO_COLUMN;
        columns[i] = find_position(table, axes[i]);
        if (columns[i] == TABLE_NO_COLUMN)
            table_require(call, table, axes[i]);
    }
    columns[COLUMN_HEADING] = find_any(table, headings, !plain);
    size_t clock = find_any(table, clocks, !plain);
    clock = clock == TABLE_NO_COLUMN && !plain ? find_ros_clock(table) : clock;
    columns[COLUMN_TIME] = timed ? clock : TABLE_NO_COLUMN;
    for (int i = 0; i < 4; i++) {
        columns[COLUMN_QUATERNION + i] = find_rotation(table, "xyzw"[i]);
        rotates &= columns[COLUMN_QUATERNION + i] != TABLE_NO_COLUMN;
    }
    for (int i = 0; i < 4 && (plain || !rotates || columns[COLUMN_HEADING] != TABLE_NO_COLUMN); i++)
        columns[COLUMN_QUATERNION + i] = TABLE_NO_COLUMN;
}

/* NULL with a problem, or if the table has none. */
static const double *read_headings(Call *call, const Table *table, const size_t *columns) {
    if (columns[COLUMN_HEADING] != TABLE_NO_COLUMN)
        return table_measures(call, table, columns[COLUMN_HEADING], QUANTITY_ANGLE, POSE_LIMIT);
    if (columns[COLUMN_QUATERNION] == TABLE_NO_COLUMN)
        return NULL;
    const double *parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = table_numbers(call, table, columns[COLUMN_QUATERNION + i], -2, 2);
    double *headings = call_ok(call) ? call_alloc(call, table_rows(table), sizeof *headings) : NULL;
    for (size_t row = 0; headings && row < table_rows(table); row++)
        headings[row] = heading_of_quaternion(
            (double[]){parts[0][row], parts[1][row], parts[2][row], parts[3][row]});
    return headings;
}

/* A heading or a time under another name would silently change how the robot drives. */
static void warn_of_unused(Call *call, const Table *table, const size_t *columns) {
    for (size_t column = 0; column < table_columns(table); column++) {
        bool used = false;
        for (int role = 0; role < COLUMN_ROLES; role++)
            used |= columns[role] == column;
        if (!used && *table_name(table, column) && table_is_numeric(table, column))
            call_warn(call,
                      "column '%.60s' is not used; a trajectory has x, y, theta and, unless speed "
                      "is given, t",
                      table_name(table, column));
    }
}

bool read_points_table(Call *call, Arena *arena, Trajectory *trajectory) {
    PointList list = point_list_start(&call->root);
    const Table *table = call_body_table(call);
    if (!table || !point_list_reserve(call, &list, table_rows(table)))
        return false;
    size_t columns[COLUMN_ROLES];
    find_columns(call, table, list.speed == 0, columns);
    size_t clock = columns[COLUMN_TIME];
    list.timed = clock != TABLE_NO_COLUMN;
    bool from_ros =
        table_find(table, "%time") != TABLE_NO_COLUMN && table_find(table, "x") == TABLE_NO_COLUMN;
    bool recorded = from_ros || columns[COLUMN_QUATERNION] != TABLE_NO_COLUMN;

    const double *x = table_measures(call, table, columns[COLUMN_X], QUANTITY_LENGTH, POSE_LIMIT);
    const double *y = table_measures(call, table, columns[COLUMN_Y], QUANTITY_LENGTH, POSE_LIMIT);
    const double *headings = read_headings(call, table, columns);
    const double *times = !list.timed ? NULL
                          : from_ros
                              ? table_clock(call, table, clock, (ClockForm){.per_second = 1e9})
                              : table_times(call, table, clock);
    if (!call_ok(call))
        return false;
    /* A recording is played from its first pose. */
    double start = times && recorded ? times[0] : 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        Waypoint point = {{x[row], y[row], headings ? headings[row] : NAN},
                          times ? times[row] - start : 0};
        if (!point_list_add(&list, point))
            return table_fail(call, table, row, clock,
                              "must be later than the time before it, %.15g",
                              start + list.points[list.count - 1].time);
    }
    if (!recorded)
        warn_of_unused(call, table, columns);
    return point_list_finish(call, arena, &list, trajectory);
}
