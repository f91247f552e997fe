/* A robot from the way between two links of a URDF tree. */
#include "handlers/robot/urdf.h"

#include "handlers/robot/pose.h"
#include "handlers/robot/srdf.h"

typedef struct {
    Call *call;
    const UrdfTree *tree;
    RobotDraft *draft;
    Robot *robot;
    const UrdfElement *drivers[CHAIN_MAX_JOINTS]; /* for each of the robot's joints */
    LinkPlace *places;
} UrdfBuilder;

static Range read_limits(Call *call, const UrdfElement *joint) {
    Range limits = {0, 0}, none = {-INFINITY, INFINITY};
    if (urdf_is_type(joint, "continuous"))
        return none;
    if (!joint->has_limit)
        urdf_fail(call, joint, "has no <limit>; add one%s",
                  urdf_is_type(joint, "revolute") ? ", or make its type continuous" : "");
    urdf_numbers(call, joint, URDF_LOWER, "lower limit", &limits.lower, 1);
    urdf_numbers(call, joint, URDF_UPPER, "upper limit", &limits.upper, 1);
    /* Simulators write 1e16 or so for "no limit". */
    if (limits.lower < -KINEMATIC_LIMIT && limits.upper > KINEMATIC_LIMIT)
        return none;
    if (limits.lower > limits.upper)
        urdf_fail(call, joint, "has its lower limit %g above its upper limit %g", limits.lower,
                  limits.upper);
    else if (limits.lower < -KINEMATIC_LIMIT || limits.upper > KINEMATIC_LIMIT)
        urdf_fail(call, joint, "is unlimited on one side only; keep its limits within %g",
                  KINEMATIC_LIMIT);
    else if (limits.lower == limits.upper)
        call_warn(call, "joint '%.80s' cannot move: both its limits are %g",
                  joint->values[URDF_NAME], limits.lower);
    return limits;
}

static bool check_type(Call *call, const UrdfElement *joint) {
    if (!urdf_check_expanded(call, joint))
        return false;
    if (urdf_is_type(joint, "floating") || urdf_is_type(joint, "planar"))
        return urdf_fail(call, joint,
                         "is %s, which a chain cannot hold; start after it with ?base=%.80s, "
                         "or replace it by prismatic and continuous joints",
                         joint->values[URDF_TYPE], joint->child->name);
    return urdf_is_type(joint, "revolute") || urdf_is_type(joint, "continuous") ||
           urdf_is_type(joint, "prismatic") || urdf_is_type(joint, "fixed") ||
           urdf_fail(call, joint,
                     "has type '%.40s'; expected revolute, continuous, prismatic or fixed",
                     joint->values[URDF_TYPE]);
}

/* Follows mimics to the joint that drives this one, whose value is rate * driver + offset. */
static const UrdfElement *find_driver(UrdfBuilder *builder, const UrdfElement *joint, double *rate,
                                      double *offset) {
    Call *call = builder->call;
    for (size_t hops = 0; joint->values[URDF_MIMIC] && !urdf_is_type(joint, "fixed"); hops++) {
        const UrdfElement *followed = urdf_find_joint(builder->tree, joint->values[URDF_MIMIC]);
        double multiplier = 1, shift = 0;
        urdf_numbers(call, joint, URDF_MULTIPLIER, "mimic multiplier", &multiplier, 1);
        urdf_numbers(call, joint, URDF_OFFSET, "mimic offset", &shift, 1);
        *offset += *rate * shift;
        *rate *= multiplier;
        if (!followed)
            urdf_fail(call, joint, "mimics the unknown joint '%.80s'; correct that name",
                      joint->values[URDF_MIMIC]);
        else if (hops == CHAIN_MAX_AXES)
            urdf_fail(call, joint, "is in a loop of mimics; remove one <mimic>");
        else if (fabs(*rate) + fabs(*offset) > KINEMATIC_LIMIT)
            urdf_fail(call, joint, "has mimic factors beyond %g", KINEMATIC_LIMIT);
        if (!followed || !call_ok(call) || !check_type(call, followed))
            return NULL;
        joint = followed;
    }
    return joint;
}

/* Its soft limits, within the hard ones that it states. */
static Range stated_limits(Call *call, const UrdfElement *joint) {
    Range hard = {urdf_number_or(joint, URDF_LOWER, -INFINITY),
                  urdf_number_or(joint, URDF_UPPER, INFINITY)};
    Range soft = {urdf_number_or(joint, URDF_SOFT_LOWER, -INFINITY),
                  urdf_number_or(joint, URDF_SOFT_UPPER, INFINITY)};
    Range none = {-INFINITY, INFINITY};
    if ((joint->values[URDF_SOFT_LOWER] && isinf(soft.lower)) ||
        (joint->values[URDF_SOFT_UPPER] && isinf(soft.upper)))
        call_warn(call, "joint '%.80s' has a soft limit that is no finite number, and is left out",
                  joint->values[URDF_NAME]);
    if (urdf_is_type(joint, "continuous"))
        return none;
    /* Exporters write zero for both where none was set. */
    hard = hard.lower == 0 && hard.upper == 0 ? none : hard;
    soft = soft.lower == 0 && soft.upper == 0 ? none : soft;
    return (Range){fmax(hard.lower, soft.lower), fmin(hard.upper, soft.upper)};
}

/* Keeps joint `j` where `joint`, whose value is rate * j + offset, is within its own limits. */
static void narrow_joint(UrdfBuilder *builder, size_t j, const UrdfElement *joint, double rate,
                         double offset) {
    if (rate == 0)
        return;
    Joint *driver = &builder->robot->arm.chain.joints[j];
    double velocity = urdf_number_or(joint, URDF_VELOCITY, 0);
    if (velocity > 0)
        driver->velocity = fmin(driver->velocity, velocity / fabs(rate));
    Range own = stated_limits(builder->call, joint);
    double from = (own.lower - offset) / rate, to = (own.upper - offset) / rate;
    Range left = {fmax(driver->limits.lower, rate > 0 ? from : to),
                  fmin(driver->limits.upper, rate > 0 ? to : from)};
    if (left.lower > left.upper)
        call_warn(builder->call,
                  "joint '%.80s' has limits that leave '%.80s' no value, so they are "
                  "left out",
                  joint->values[URDF_NAME], builder->robot->joint_names[j]);
    else if (left.lower >= -KINEMATIC_LIMIT || left.upper <= KINEMATIC_LIMIT)
        driver->limits =
            (Range){fmax(left.lower, -KINEMATIC_LIMIT), fmin(left.upper, KINEMATIC_LIMIT)};
}

/* A mimic counts even if it is off the chain, as the rod of a parallelogram is. */
static void narrow_by_mimics(UrdfBuilder *builder) {
    const UrdfTree *tree = builder->tree;
    for (const UrdfElement *joint = tree->joints; joint < tree->joints + tree->joint_count;
         joint++) {
        if (!joint->values[URDF_MIMIC] || urdf_is_type(joint, "fixed"))
            continue;
        double rate = 1, offset = 0;
        const UrdfElement *driver = find_driver(builder, joint, &rate, &offset);
        robot_forgive(builder->call, NULL);
        bool is_on_chain = builder->places[joint->parent->index].is_known &&
                           builder->places[joint->child->index].is_known;
        for (size_t j = 0; driver && j < builder->robot->arm.chain.joint_count; j++) {
            if (builder->drivers[j] != driver)
                continue;
            narrow_joint(builder, j, joint, rate, offset);
            if (!is_on_chain && joint->child->has_collision)
                call_warn(builder->call,
                          "link '%.80s' follows '%.80s' but is off the chain, so it is checked "
                          "only where it is at rest",
                          joint->child->name, builder->robot->joint_names[j]);
        }
    }
}

static size_t joint_index(UrdfBuilder *builder, const UrdfElement *driver) {
    for (size_t j = 0; j < builder->robot->arm.chain.joint_count; j++)
        if (builder->drivers[j] == driver)
            return j;
    size_t j =
        robot_add_joint(builder->call, builder->robot, driver->values[URDF_NAME],
                        read_limits(builder->call, driver), urdf_is_type(driver, "prismatic"));
    if (j == CHAIN_MAX_JOINTS)
        return j;
    builder->drivers[j] = driver;
    narrow_joint(builder, j, driver, 1, 0);
    return j;
}

static void add_motion(UrdfBuilder *builder, const UrdfElement *joint, double sign) {
    Chain *chain = &builder->robot->arm.chain;
    double rate = sign, offset = 0;
    Vector3 direction = urdf_direction(builder->call, joint);
    const UrdfElement *driver = find_driver(builder, joint, &rate, &offset);
    if (!driver)
        return;
    if (urdf_is_type(driver, "fixed"))
        urdf_fail(builder->call, joint, "mimics the fixed joint '%.80s'; make it fixed too",
                  driver->values[URDF_NAME]);
    if (chain->axis_count == CHAIN_MAX_AXES)
        urdf_fail(builder->call, joint, "is past the limit of %d joints with their mimics",
                  CHAIN_MAX_AXES);
    size_t index = joint_index(builder, driver);
    if (call_ok(builder->call))
        chain_add_axis(chain, direction, urdf_is_type(joint, "prismatic"), index, rate, offset);
}

/* The link is at the chain's tip so far. */
static void place_link(UrdfBuilder *builder, const UrdfLink *link) {
    const Chain *chain = &builder->robot->arm.chain;
    const double zeros[CHAIN_MAX_JOINTS] = {0};
    builder->places[link->index] =
        (LinkPlace){true, chain->axis_count, chain_forward(chain, zeros, NULL)};
    if (chain->axis_count && !builder->draft->point_names[chain->axis_count - 1])
        builder->draft->point_names[chain->axis_count - 1] = link->name;
}

/* Where the joint's own link has no shapes, any link that is fixed to it may be the bearing. */
static const char *bearing_of(const UrdfLink *link) {
    return link->has_collision ? link->name : NULL;
}

/* Going up, from child to parent, undoes the motion and then the origin. */
static void cross_joint(UrdfBuilder *builder, const UrdfElement *joint, bool upwards) {
    if (!call_ok(builder->call) || !check_type(builder->call, joint))
        return;
    Frame origin = urdf_origin(builder->call, joint), back = frame_inverse(&origin);
    Chain *chain = &builder->robot->arm.chain;
    size_t axis = chain->axis_count;
    if (!upwards)
        chain_add_frame(chain, &origin);
    if (!urdf_is_type(joint, "fixed"))
        add_motion(builder, joint, upwards ? -1 : 1);
    if (upwards)
        chain_add_frame(chain, &back);
    const UrdfLink *from = upwards ? joint->child : joint->parent;
    const UrdfLink *to = upwards ? joint->parent : joint->child;
    if (chain->axis_count > axis)
        builder->draft->joined[axis] = (LinkPair){bearing_of(from), bearing_of(to)};
    place_link(builder, to);
}

static void walk(UrdfBuilder *builder, const UrdfLink *base, const UrdfLink *tip) {
    const UrdfElement **down = call_alloc(builder->call, tip->depth, sizeof(UrdfElement *));
    size_t count = 0;
    place_link(builder, base);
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

static void list_tips(RobotDraft *draft, const UrdfTree *tree, const UrdfLink *base) {
    const bool *fits = urdf_possible_tips(draft->call, tree, base);
    Robot *robot = draft->robot;
    for (size_t i = 0; fits && i < tree->link_count && robot->tip_count < ROBOT_MAX_TIPS; i++)
        if (fits[i])
            robot->tips[robot->tip_count++] = robot_keep_name(draft, tree->downwards[i]->name);
}

bool urdf_read(const Field *upload, RobotDraft *draft) {
    Call *call = upload->call;
    Robot *robot = draft->robot;
    Package package;
    UrdfTree tree;
    const UrdfLink *base = NULL, *tip = NULL;
    if (!package_open(upload, &package) || !urdf_tree_read(call, &package.urdf, &tree) ||
        !urdf_choose_ends(upload, &tree, &base, &tip))
        return false;
    UrdfBuilder builder = {call, &tree, draft, robot,
                           .places = call_alloc(call, tree.link_count, sizeof(LinkPlace))};
    if (!builder.places)
        return false;
    walk(&builder, base, tip);
    if (!robot->arm.chain.joint_count)
        field_fail(field_at(upload, "tip"),
                   "'%.80s' does not move against base '%.80s'; choose a link past a joint",
                   tip->name, base->name);
    if (!call_ok(call))
        return false;
    narrow_by_mimics(&builder);
    COPY_TEXT(robot->base, base->name);
    COPY_TEXT(robot->tip, tip->name);
    draft->point_names[robot->arm.chain.axis_count] = tip->name;
    list_tips(draft, &tree, base);
    return (!package.srdf || srdf_read(package.srdf, draft)) &&
           urdf_read_body(&package, &tree, builder.places, draft);
}
