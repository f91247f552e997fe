#include "handlers/ik/targets.h"

#include "handlers/robot/pose.h"
#include "handlers/table/table.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bulk rows are copied as they are");

enum {
    MAX_BULK_TARGETS = 4000000,
    ROW_NUMBERS = 7,
    ROW_BYTES = ROW_NUMBERS * sizeof(double)
};

/* The columns of a table, each by its usual name and by the one in our own CSV replies. */
typedef const char *const ColumnNames[2];
static ColumnNames position_columns[] = {
    {"x", "position.0"}, {"y", "position.1"}, {"z", "position.2"}};
static ColumnNames quaternion_columns[] = {{"qx", "quaternion_xyzw.0"},
                                           {"qy", "quaternion_xyzw.1"},
                                           {"qz", "quaternion_xyzw.2"},
                                           {"qw", "quaternion_xyzw.3"}};
static ColumnNames rpy_columns[] = {{"roll", "rpy.0"}, {"pitch", "rpy.1"}, {"yaw", "rpy.2"}};

/* Makers' own angles, each with a convention of its own. */
static const char *const foreign_angles[] = {"rx", "ry", "rz", "a",  "b",  "c",
                                             "w",  "p",  "r",  "q1", "q2", "q3"};

static void read_row(const Targets *targets, size_t index, double row[ROW_NUMBERS]) {
    memcpy(row, targets->rows + index * ROW_BYTES, ROW_BYTES);
}

static bool check_rows(Call *call, const Targets *targets) {
    for (size_t i = 0; i < targets->count; i++) {
        double row[ROW_NUMBERS];
        read_row(targets, i, row);
        for (size_t k = 0; k < ROW_NUMBERS; k++)
            if (!(fabs(row[k]) <= KINEMATIC_LIMIT))
                return call_fail(call, STATUS_INVALID,
                                 "row %zu, column %zu is %g; expected a little-endian float64 from "
                                 "%g to %g",
                                 i + 1, k + 1, row[k], -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
        if (!quaternion_is_usable(row + 3))
            return call_fail(call, STATUS_INVALID,
                             "row %zu has a zero quaternion; the identity is 0 0 0 1", i + 1);
    }
    return true;
}

static bool read_bulk(Call *call, Targets *targets) {
    targets->count = call->request.size / ROW_BYTES;
    targets->rows = call->request.body;
    if (!targets->count || call->request.size % ROW_BYTES)
        return call_fail(call, STATUS_INVALID,
                         "the body has %zu bytes; expected rows of %d: x y z qx qy qz qw as "
                         "little-endian float64",
                         call->request.size, ROW_BYTES);
    if (targets->count > MAX_BULK_TARGETS)
        return call_fail(call, STATUS_TOO_LARGE,
                         "the body has %zu rows, and the limit is %d; send it in parts",
                         targets->count, MAX_BULK_TARGETS);
    return check_rows(call, targets);
}

static bool read_list(Field list, size_t most, bool needs_orientation, Targets *targets) {
    targets->count = field_batch(list, most);
    IkTarget *poses = call_alloc(list.call, targets->count, sizeof *poses);
    for (size_t i = 0; i < targets->count && call_ok(list.call); i++) {
        poses[i] = pose_read(field_item(&list, i));
        if (needs_orientation && !poses[i].oriented)
            field_fail(field_item(&list, i), "has no orientation, which a network needs; add "
                                             "quaternion_xyzw or rpy, or use method auto");
    }
    targets->list = poses;
    return call_ok(list.call);
}

typedef struct {
    bool is_given;
    size_t columns[4];
    const double *values[4];
} Columns;

/* All of a group's columns, or none. */
static Columns read_columns(Call *call, const Table *table, ColumnNames *names, size_t count,
                            bool is_required) {
    Columns group = {.is_given = is_required};
    for (size_t i = 0; i < count; i++) {
        size_t usual = table_find(table, names[i][0]);
        group.columns[i] = usual != TABLE_NO_COLUMN ? usual : table_find(table, names[i][1]);
        group.is_given |= group.columns[i] != TABLE_NO_COLUMN;
    }
    for (size_t i = 0; group.is_given && i < count; i++) {
        if (group.columns[i] == TABLE_NO_COLUMN)
            table_require(call, table, names[i][0]);
        group.values[i] =
            table_numbers(call, table, group.columns[i], -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
    }
    return group;
}

/* An orientation that went unread would give answers that point anywhere. */
static void check_unoriented(Call *call, const Table *table, bool needs_orientation) {
    static const char advice[] =
        "give qx, qy, qz, qw or roll, pitch, yaw (radians, about fixed axes)";
    size_t foreign = 0;
    for (size_t i = 0; i < COUNT_OF(foreign_angles); i++)
        foreign += table_find(table, foreign_angles[i]) != TABLE_NO_COLUMN;
    if (foreign >= 3)
        call_fail(call, STATUS_INVALID, "the table's angles have no one convention; %s", advice);
    else if (needs_orientation)
        call_fail(call, STATUS_INVALID, "the table has no orientation, which a network needs; %s",
                  advice);
    else if (table_columns(table) >= 6)
        call_warn(call, "only positions were read from the table; for an orientation, %s", advice);
}

static IkTarget read_table_row(Call *call, const Table *table, size_t row, Vector3 position,
                               const Columns *quaternion, const Columns *rpy) {
    double values[4];
    for (size_t k = 0; rpy->is_given && k < 3; k++) {
        values[k] = rpy->values[k][row];
        if (angle_is_degrees(values[k]))
            table_fail(call, table, row, rpy->columns[k],
                       "%g is more than a turn: angles are in radians, not degrees", values[k]);
    }
    if (rpy->is_given)
        return (IkTarget){frame_from_rpy(position, values), true};
    for (size_t k = 0; k < 4; k++)
        values[k] = quaternion->is_given ? quaternion->values[k][row] : k == 3;
    if (!quaternion_is_usable(values))
        table_fail(call, table, row, quaternion->columns[3],
                   "the quaternion is zero; the identity is 0 0 0 1");
    return (IkTarget){frame_from_quaternion(position, values), quaternion->is_given};
}

static bool read_table(Field dataset, size_t most, bool needs_orientation, Targets *targets) {
    Call *call = dataset.call;
    const Table *table = call_table(dataset);
    if (!table)
        return false;
    targets->count = table_rows(table);
    if (targets->count > most)
        return call_fail(call, STATUS_TOO_LARGE,
                         "the table has %zu rows, and the limit is %zu; send it in parts",
                         targets->count, most);
    Columns position = read_columns(call, table, position_columns, 3, true);
    Columns quaternion = read_columns(call, table, quaternion_columns, 4, false);
    Columns rpy = read_columns(call, table, rpy_columns, 3, false);
    if (quaternion.is_given && rpy.is_given)
        call_fail(call, STATUS_INVALID,
                  "the table has both a quaternion and roll, pitch, yaw; keep one");
    if (!quaternion.is_given && !rpy.is_given)
        check_unoriented(call, table, needs_orientation);
    IkTarget *poses = call_alloc(call, targets->count, sizeof *poses);
    for (size_t row = 0; row < targets->count && call_ok(call); row++) {
        Vector3 place = {position.values[0][row], position.values[1][row], position.values[2][row]};
        poses[row] = read_table_row(call, table, row, place, &quaternion, &rpy);
    }
    targets->list = poses;
    return call_ok(call);
}

bool targets_read(const Field *request, size_t most, bool needs_orientation, Targets *targets) {
    Call *call = request->call;
    Field frame = field_at(request, "frame"), list = field_at(request, "targets");
    *targets = (Targets){.has_frame = field_given(frame), .frame = FRAME_IDENTITY};
    pose_read_tool(frame, &targets->frame);
    if (call->body_type == BODY_BINARY)
        return read_bulk(call, targets) && call_ok(call);
    bool is_table = call->body_type != BODY_JSON || json_is_string(list.json);
    return (is_table ? read_table : read_list)(list, most, needs_orientation, targets);
}

IkTarget targets_get(const Targets *targets, size_t index) {
    IkTarget target;
    if (targets->list) {
        target = targets->list[index];
    } else {
        double row[ROW_NUMBERS];
        read_row(targets, index, row);
        target =
            (IkTarget){frame_from_quaternion((Vector3){row[0], row[1], row[2]}, row + 3), true};
    }
    if (targets->has_frame)
        target.pose = frame_compose(&targets->frame, &target.pose);
    return target;
}
