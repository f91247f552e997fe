/* A robot from the way between two links of a URDF tree. */
#include "base/number.h"
#include "handlers/ik/pose.h"
#include "handlers/ik/robot.h"
#include "handlers/ik/urdf_tree.h"
#include "handlers/requests/suggest.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    Call *call;
    UrdfTree tree;
    Robot *robot;
    const UrdfJoint *drivers[CHAIN_MAX_JOINTS]; /* for each of the robot's joints */
} Builder;

static const char blanks[] = " \t\r\n";

static bool is_type(const UrdfJoint *joint, const char *type) {
    return strcmp(joint->values[URDF_TYPE], type) == 0;
}

/* Leaves `numbers` as they are if the value is absent. */
static void read_numbers(Call *call, const UrdfJoint *joint, UrdfValue value, const char *what,
                         double *numbers, size_t count) {
    static const char *const amounts[] = {[1] = "a number",
                                          [3] = "three numbers between spaces",
                                          [4] = "four numbers between spaces"};
    const char *text = joint->values[value], *at = text;
    if (!text)
        return;
    for (size_t i = 0; at && i < count; i++) {
        at += strspn(at, blanks);
        const char *end = at + strcspn(at, blanks);
        double number = 0;
        bool good = number_parse(at + (*at == '+'), end, &number) == end &&
                    fabs(number) <=
                        (value == URDF_LOWER || value == URDF_UPPER ? INFINITY : KINEMATIC_LIMIT);
        numbers[i] = good ? number : 0;
        at = good ? end : NULL;
    }
    if (!at || at[strspn(at, blanks)])
        urdf_joint_fail(call, joint, "has %s \"%.80s\"; expected %s, with a decimal point", what,
                        text, amounts[count]);
}

static Frame read_origin(Call *call, const UrdfJoint *joint) {
    double xyz[3] = {0}, rpy[3] = {0}, quaternion[4] = {0};
    read_numbers(call, joint, URDF_XYZ, "origin xyz", xyz, 3);
    read_numbers(call, joint, URDF_RPY, "origin rpy", rpy, 3);
    read_numbers(call, joint, URDF_QUATERNION, "origin quat_xyzw", quaternion, 4);
    Vector3 origin = {xyz[0], xyz[1], xyz[2]};
    if (joint->values[URDF_QUATERNION]) {
        if (joint->values[URDF_RPY])
            urdf_joint_fail(call, joint, "has both rpy and quat_xyzw in its origin; keep one");
        else if (!quaternion_is_usable(quaternion))
            urdf_joint_fail(call, joint, "has a zero quat_xyzw; the identity is 0 0 0 1");
        else
            return frame_from_quaternion(origin, quaternion);
    }
    return frame_from_rpy(origin, rpy);
}

static Vector3 read_direction(Call *call, const UrdfJoint *joint) {
    double xyz[3] = {1, 0, 0};
    read_numbers(call, joint, URDF_AXIS, "axis", xyz, 3);
    Vector3 direction = {xyz[0], xyz[1], xyz[2]};
    double length = vector3_length(direction);
    if (length > 1e-9)
        return vector3_scale(direction, 1 / length);
    urdf_joint_fail(call, joint,
                    "has a zero axis; give its direction, as in <axis xyz=\"0 0 1\"/>");
    return (Vector3){1, 0, 0};
}

static Range read_limits(Call *call, const UrdfJoint *joint) {
    Range limits = {0, 0}, none = {-INFINITY, INFINITY};
    if (is_type(joint, "continuous"))
        return none;
    if (!joint->has_limit)
        urdf_joint_fail(call, joint, "has no <limit>; add one%s",
                        is_type(joint, "revolute") ? ", or make its type continuous" : "");
    read_numbers(call, joint, URDF_LOWER, "lower limit", &limits.lower, 1);
    read_numbers(call, joint, URDF_UPPER, "upper limit", &limits.upper, 1);
    /* Simulators write 1e16 or so for "no limit". */
    if (limits.lower < -KINEMATIC_LIMIT && limits.upper > KINEMATIC_LIMIT)
        return none;
    if (limits.lower > limits.upper)
        urdf_joint_fail(call, joint, "has its lower limit %g above its upper limit %g",
                        limits.lower, limits.upper);
    else if (limits.lower < -KINEMATIC_LIMIT || limits.upper > KINEMATIC_LIMIT)
        urdf_joint_fail(call, joint, "is unlimited on one side only; keep its limits within %g",
                        KINEMATIC_LIMIT);
    else if (limits.lower == limits.upper)
        call_warn(call, "joint '%.80s' cannot move: both its limits are %g",
                  joint->values[URDF_NAME], limits.lower);
    return limits;
}

static bool check_type(Call *call, const UrdfJoint *joint) {
    if (!urdf_check_expanded(call, joint))
        return false;
    if (is_type(joint, "floating") || is_type(joint, "planar"))
        return urdf_joint_fail(call, joint,
                               "is %s, which a chain cannot hold; start after it with ?base=%.80s, "
                               "or replace it by prismatic and continuous joints",
                               joint->values[URDF_TYPE], joint->child->name);
    return is_type(joint, "revolute") || is_type(joint, "continuous") ||
           is_type(joint, "prismatic") || is_type(joint, "fixed") ||
           urdf_joint_fail(call, joint,
                           "has type '%.40s'; expected revolute, continuous, prismatic or fixed",
                           joint->values[URDF_TYPE]);
}

/* Follows mimics to the joint that drives this one, whose value is rate * driver + offset. */
static const UrdfJoint *find_driver(Builder *builder, const UrdfJoint *joint, double *rate,
                                    double *offset) {
    Call *call = builder->call;
    for (size_t hops = 0; joint->values[URDF_MIMIC] && !is_type(joint, "fixed"); hops++) {
        const UrdfJoint *followed = urdf_find_joint(&builder->tree, joint->values[URDF_MIMIC]);
        double multiplier = 1, shift = 0;
        read_numbers(call, joint, URDF_MULTIPLIER, "mimic multiplier", &multiplier, 1);
        read_numbers(call, joint, URDF_OFFSET, "mimic offset", &shift, 1);
        *offset += *rate * shift;
        *rate *= multiplier;
        if (!followed)
            urdf_joint_fail(call, joint, "mimics the unknown joint '%.80s'; correct that name",
                            joint->values[URDF_MIMIC]);
        else if (hops == CHAIN_MAX_AXES)
            urdf_joint_fail(call, joint, "is in a loop of mimics; remove one <mimic>");
        else if (fabs(*rate) + fabs(*offset) > KINEMATIC_LIMIT)
            urdf_joint_fail(call, joint, "has mimic factors beyond %g", KINEMATIC_LIMIT);
        if (!followed || !call_ok(call) || !check_type(call, followed))
            return NULL;
        joint = followed;
    }
    return joint;
}

static size_t joint_index(Builder *builder, const UrdfJoint *driver) {
    for (size_t j = 0; j < builder->robot->arm.chain.joint_count; j++)
        if (builder->drivers[j] == driver)
            return j;
    size_t j = robot_add_joint(builder->call, builder->robot, driver->values[URDF_NAME],
                               read_limits(builder->call, driver), is_type(driver, "prismatic"));
    if (j < CHAIN_MAX_JOINTS)
        builder->drivers[j] = driver;
    return j;
}

static void add_motion(Builder *builder, const UrdfJoint *joint, double sign) {
    Chain *chain = &builder->robot->arm.chain;
    double rate = sign, offset = 0;
    Vector3 direction = read_direction(builder->call, joint);
    const UrdfJoint *driver = find_driver(builder, joint, &rate, &offset);
    if (!driver)
        return;
    if (is_type(driver, "fixed"))
        urdf_joint_fail(builder->call, joint, "mimics the fixed joint '%.80s'; make it fixed too",
                        driver->values[URDF_NAME]);
    if (chain->axis_count == CHAIN_MAX_AXES)
        urdf_joint_fail(builder->call, joint, "is past the limit of %d joints with their mimics",
                        CHAIN_MAX_AXES);
    size_t index = joint_index(builder, driver);
    if (call_ok(builder->call))
        chain_add_axis(chain, direction, is_type(joint, "prismatic"), index, rate, offset);
}

/* Going up, from child to parent, undoes the motion and then the origin. */
static void cross_joint(Builder *builder, const UrdfJoint *joint, bool upwards) {
    if (!call_ok(builder->call) || !check_type(builder->call, joint))
        return;
    Frame origin = read_origin(builder->call, joint), back = frame_inverse(&origin);
    if (!upwards)
        chain_add_frame(&builder->robot->arm.chain, &origin);
    if (!is_type(joint, "fixed"))
        add_motion(builder, joint, upwards ? -1 : 1);
    if (upwards)
        chain_add_frame(&builder->robot->arm.chain, &back);
}

static void walk(Builder *builder, const UrdfLink *base, const UrdfLink *tip) {
    const UrdfJoint **down = call_alloc(builder->call, tip->depth, sizeof(UrdfJoint *));
    size_t count = 0;
    while (down && base != tip) {
        if (base->depth > tip->depth) {
            cross_joint(builder, base->joint, true);
            base = base->joint->parent;
        } else {
            down[count++] = tip->joint;
            tip = tip->joint->parent;
        }
    }
    while (count)
        cross_joint(builder, down[--count], false);
}

/* NULL if the field is absent, or with a problem. */
static const UrdfLink *named_link(const UrdfTree *tree, Field field) {
    if (!field_given(field))
        return NULL;
    Suggestion suggestion = {.wanted = field_text(field)};
    const UrdfLink *link = urdf_find_link(tree, suggestion.wanted);
    for (size_t i = 0; !link && i < tree->link_count; i++)
        suggestion_offer(&suggestion, tree->links[i].name, strlen(tree->links[i].name));
    if (!link)
        field_fail(field, "names the unknown link '%.80s'; did you mean '%s'?", suggestion.wanted,
                   suggestion.nearest);
    return link;
}

/* The only link that `fits` marks. Otherwise NULL, with a problem that lists them. */
static const UrdfLink *only_choice(const UrdfTree *tree, const bool *fits, Field field) {
    const UrdfLink *choice = NULL;
    size_t count = 0, listed = 0;
    Buffer list = {0};
    for (size_t i = 0; i < tree->link_count; i++) {
        if (!fits[tree->links[i].index])
            continue;
        choice = &tree->links[i];
        count++;
        if (list.size < 600)
            buffer_printf(&list, "%s%.60s", listed++ ? ", " : "", choice->name);
    }
    if (!count)
        field_fail(field, "is missing, and no joint moves below the base; add ?%s=LINK", field.key);
    else if (count > 1)
        field_fail(field, "could be any of %zu links; add ?%s=LINK, such as: %s%s", count,
                   field.key, buffer_text(&list), listed < count ? ", ..." : "");
    buffer_free(&list);
    return count == 1 ? choice : NULL;
}

static const UrdfLink *only_root(const UrdfTree *tree, Field field) {
    bool *fits = call_alloc(field.call, tree->link_count, sizeof *fits);
    for (size_t i = 0; fits && i < tree->link_count; i++)
        fits[i] = !tree->downwards[i]->joint && tree->downwards[i]->has_children;
    return fits ? only_choice(tree, fits, field) : NULL;
}

/* A tip is a leaf that some joint moves against the base. */
static const UrdfLink *only_tip(const UrdfTree *tree, const UrdfLink *base, Field field) {
    size_t count = tree->link_count;
    bool *below = call_alloc(field.call, count, 3 * sizeof *below);
    if (!below)
        return NULL;
    bool *moves = below + count, *fits = moves + count;
    below[base->index] = true;
    for (size_t i = base->index + 1; i < count; i++) {
        const UrdfJoint *joint = tree->downwards[i]->joint;
        below[i] = joint && below[joint->parent->index];
        moves[i] = below[i] && (moves[joint->parent->index] || !is_type(joint, "fixed"));
        fits[i] = moves[i] && !tree->downwards[i]->has_children;
    }
    return only_choice(tree, fits, field);
}

bool urdf_read(const Field *upload, Robot *robot) {
    Call *call = upload->call;
    Builder builder = {.call = call, .robot = robot};
    const UrdfTree *tree = &builder.tree;
    if (!urdf_tree_read(call, &builder.tree))
        return false;
    Field base_field = field_at(upload, "base"), tip_field = field_at(upload, "tip");
    const UrdfLink *base = named_link(tree, base_field), *tip = named_link(tree, tip_field);
    if (!base)
        base = tip ? tip->root : only_root(tree, base_field);
    if (base && !tip)
        tip = only_tip(tree, base, tip_field);
    if (!base || !tip || !call_ok(call))
        return false;
    if (base->root != tip->root)
        return field_fail(tip_field, "'%.80s' is not connected to base '%.80s' by any joints",
                          tip->name, base->name);
    walk(&builder, base, tip);
    if (!robot->arm.chain.joint_count)
        field_fail(tip_field,
                   "'%.80s' does not move against base '%.80s'; choose a link past a joint",
                   tip->name, base->name);
    snprintf(robot->base, sizeof robot->base, "%s", base->name);
    snprintf(robot->tip, sizeof robot->tip, "%s", tip->name);
    return call_ok(call);
}
