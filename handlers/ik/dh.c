/* A robot from a Denavit-Hartenberg table. */
#include "handlers/ik/pose.h"
#include "handlers/ik/robot.h"

#include <stdio.h>

typedef enum {
    ROW_REVOLUTE,
    ROW_CONTINUOUS,
    ROW_PRISMATIC,
    ROW_FIXED
} RowType;

static const char *const row_types[] = {[ROW_REVOLUTE] = "revolute",
                                        [ROW_CONTINUOUS] = "continuous",
                                        [ROW_PRISMATIC] = "prismatic",
                                        [ROW_FIXED] = "fixed"};

static double read_length(Field field) {
    return field_number(field, -KINEMATIC_LIMIT, KINEMATIC_LIMIT);
}

static double read_angle(Field field) {
    double angle = read_length(field);
    if (fabs(angle) > 7)
        field_fail(field, "is %g, more than a turn: angles are in radians, not degrees", angle);
    return angle;
}

static Range read_limits(const Field *row, RowType type) {
    Field lower = field_at(row, "lower"), upper = field_at(row, "upper");
    if (!field_given(lower) && !field_given(upper))
        return (Range){-INFINITY, INFINITY};
    if (type == ROW_CONTINUOUS || type == ROW_FIXED)
        field_fail(*row, "is %s, so it takes no lower or upper", row_types[type]);
    Range limits = {read_length(lower), read_length(upper)};
    if (limits.lower > limits.upper)
        field_fail(lower, "is above upper: %g > %g", limits.lower, limits.upper);
    return limits;
}

static void add_joint(const Field *row, RowType type, Robot *robot) {
    Chain *chain = &robot->arm.chain;
    Range limits = read_limits(row, type);
    if (type == ROW_FIXED)
        return;
    char numbered[16];
    snprintf(numbered, sizeof numbered, "q%zu", chain->joint_count + 1);
    const char *name = field_text_or(field_at(row, "name"), numbered);
    size_t joint = robot_add_joint(row->call, robot, name, limits, type == ROW_PRISMATIC);
    if (call_ok(row->call))
        chain_add_axis(chain, (Vector3){0, 0, 1}, type == ROW_PRISMATIC, joint, 1, 0);
}

/* A row is a screw about z and one about x; the modified convention puts the latter first. */
static void read_row(Field row, bool modified, Robot *robot) {
    if (!field_object(row, "a alpha d theta_offset lower upper type name"))
        return;
    Chain *chain = &robot->arm.chain;
    Frame along_x = FRAME_IDENTITY, along_z = FRAME_IDENTITY;
    along_x.origin.x = read_length(field_at(&row, "a"));
    frame_turn_x(&along_x, read_angle(field_at(&row, "alpha")));
    along_z.origin.z = read_length(field_at(&row, "d"));
    Field offset = field_at(&row, "theta_offset");
    frame_turn_z(&along_z, field_given(offset) ? read_angle(offset) : 0);
    RowType type =
        field_choice_or(field_at(&row, "type"), ROW_REVOLUTE, row_types, COUNT_OF(row_types));
    if (modified) {
        chain_add_frame(chain, &along_x);
        chain_add_frame(chain, &along_z);
    }
    add_joint(&row, type, robot);
    if (!modified) {
        chain_add_frame(chain, &along_z);
        chain_add_frame(chain, &along_x);
    }
}

bool dh_read(const Field *upload, Robot *robot) {
    static const char *const conventions[] = {"standard", "modified"};
    bool modified =
        field_choice_or(field_at(upload, "convention"), 0, conventions, COUNT_OF(conventions));
    Field table = field_at(upload, "dh");
    size_t rows = field_array(table, 1, CHAIN_MAX_AXES);
    for (size_t i = 0; i < rows && call_ok(upload->call); i++)
        read_row(field_item(&table, i), modified, robot);
    if (!robot->arm.chain.joint_count)
        field_fail(table, "has only fixed rows; a robot needs a joint that moves");
    return call_ok(upload->call);
}
