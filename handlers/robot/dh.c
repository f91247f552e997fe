/* A robot from a Denavit-Hartenberg table. */
#include "handlers/robot/draft.h"
#include "handlers/robot/pose.h"
#include "handlers/robot/shapes.h"

#include <stdio.h>

enum {
    MAX_SPHERES = 20000, /* for each link */
    MAX_IGNORED_PAIRS = 10000
};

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
    if (!call_ok(row->call))
        return;
    chain_add_axis(chain, (Vector3){0, 0, 1}, type == ROW_PRISMATIC, joint, 1, 0);
    chain->joints[joint].velocity =
        field_number_or(field_at(row, "velocity"), INFINITY, 1e-6, KINEMATIC_LIMIT);
}

/* A row is a screw about z and one about x; the modified convention puts the latter first. */
static void read_row(Field row, bool modified, Robot *robot) {
    if (!field_object(row, "a alpha d theta_offset lower upper type name velocity"))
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

static void read_spheres(Field list, const LinkMount *mount, RobotDraft *draft) {
    size_t count = field_array(list, 1, MAX_SPHERES);
    Ball *balls = call_alloc(list.call, count, sizeof *balls);
    for (size_t i = 0; i < count && call_ok(list.call); i++) {
        float row[4] = {0};
        field_floats_within(field_item(&list, i), row, 4, -SHAPE_SIZE_LIMIT, SHAPE_SIZE_LIMIT);
        if (row[3] < 0)
            field_fail(field_item(&list, i),
                       "has a negative radius; a sphere is [x, y, z, radius]");
        balls[i] = (Ball){{row[0], row[1], row[2]}, row[3]};
    }
    robot_add_balls(draft, mount, balls, count, 0);
}

/* `mounts` has the base's frame, and then each row's. */
static void read_link(Field link, const LinkMount *mounts, size_t rows, RobotDraft *draft) {
    if (!field_object(link, "name frame shapes spheres"))
        return;
    LinkMount mount = mounts[field_integer(field_at(&link, "frame"), 0, (int64_t)rows)];
    mount.name = field_text(field_at(&link, "name"));
    Field shapes = field_at(&link, "shapes"), spheres = field_at(&link, "spheres");
    size_t count = field_given(shapes) ? field_array(shapes, 1, BODY_MAX_PARTS) : 0;
    for (size_t i = 0; i < count && call_ok(link.call); i++) {
        Shape shape = shape_read(field_item(&shapes, i), false);
        if (call_ok(link.call))
            robot_add_shape(draft, &mount, &shape);
    }
    if (field_given(spheres))
        read_spheres(spheres, &mount, draft);
}

static bool has_link(const RobotDraft *draft, const char *name) {
    for (size_t i = 0; i < draft->part_count; i++)
        if (strcmp(draft->parts[i].part.name, name) == 0)
            return true;
    return false;
}

static void read_ignored_pairs(Field list, RobotDraft *draft) {
    size_t count = field_given(list) ? field_array(list, 0, MAX_IGNORED_PAIRS) : 0;
    for (size_t i = 0; i < count && call_ok(list.call); i++) {
        Field pair = field_item(&list, i);
        field_array(pair, 2, 2);
        const char *names[2] = {field_text(field_item(&pair, 0)), field_text(field_item(&pair, 1))};
        for (size_t k = 0; k < 2; k++)
            if (!has_link(draft, names[k]))
                field_fail(pair, "names '%.80s', which is none of the links", names[k]);
        robot_exempt_pair(draft, names[0], names[1]);
    }
}

bool dh_read(const Field *upload, RobotDraft *draft) {
    Robot *robot = draft->robot;
    const Chain *chain = &robot->arm.chain;
    static const char *const conventions[] = {"standard", "modified"};
    bool modified =
        field_choice_or(field_at(upload, "convention"), 0, conventions, COUNT_OF(conventions));
    Field table = field_at(upload, "dh");
    size_t rows = field_array(table, 1, CHAIN_MAX_AXES);
    const double zeros[CHAIN_MAX_JOINTS] = {0};
    LinkMount mounts[CHAIN_MAX_AXES + 1] = {{.pose = FRAME_IDENTITY}};
    for (size_t i = 0; i < rows && call_ok(upload->call); i++) {
        read_row(field_item(&table, i), modified, robot);
        mounts[i + 1] = (LinkMount){NULL, chain->axis_count, chain_forward(chain, zeros, NULL)};
    }
    if (!chain->joint_count)
        field_fail(table, "has only fixed rows; a robot needs a joint that moves");
    Field links = field_at(upload, "links");
    size_t link_count = field_given(links) ? field_array(links, 0, BODY_MAX_PARTS) : 0;
    for (size_t i = 0; i < link_count && call_ok(upload->call); i++)
        read_link(field_item(&links, i), mounts, rows, draft);
    read_ignored_pairs(field_at(upload, "ignore_pairs"), draft);
    return call_ok(upload->call);
}
