#include "handlers/robot/urdf_joints.h"

#include "handlers/robot/pose.h"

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

bool urdf_check_type(Call *call, const UrdfElement *joint) {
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

const UrdfElement *urdf_find_driver(const UrdfJoints *joints, const UrdfElement *joint,
                                    double *rate, double *offset) {
    Call *call = joints->call;
    for (size_t hops = 0; joint->values[URDF_MIMIC] && !urdf_is_type(joint, "fixed"); hops++) {
        const UrdfElement *followed = urdf_find_joint(joints->tree, joint->values[URDF_MIMIC]);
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
        if (!followed || !call_ok(call) || !urdf_check_type(call, followed))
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
static void narrow_joint(UrdfJoints *joints, size_t j, const UrdfElement *joint, double rate,
                         double offset) {
    if (rate == 0)
        return;
    Joint *driver = &joints->robot->arm.chain.joints[j];
    double velocity = urdf_number_or(joint, URDF_VELOCITY, 0);
    if (velocity > 0)
        driver->velocity = fmin(driver->velocity, velocity / fabs(rate));
    Range own = stated_limits(joints->call, joint);
    double from = (own.lower - offset) / rate, to = (own.upper - offset) / rate;
    Range left = {fmax(driver->limits.lower, rate > 0 ? from : to),
                  fmin(driver->limits.upper, rate > 0 ? to : from)};
    if (left.lower > left.upper)
        call_warn(joints->call,
                  "joint '%.80s' has limits that leave '%.80s' no value, so they are "
                  "left out",
                  joint->values[URDF_NAME], joints->robot->joint_names[j]);
    else if (left.lower >= -KINEMATIC_LIMIT || left.upper <= KINEMATIC_LIMIT)
        driver->limits =
            (Range){fmax(left.lower, -KINEMATIC_LIMIT), fmin(left.upper, KINEMATIC_LIMIT)};
}

static size_t index_of(const UrdfJoints *joints, const UrdfElement *driver) {
    for (size_t j = 0; j < joints->robot->arm.chain.joint_count; j++)
        if (joints->drivers[j] == driver)
            return j;
    return CHAIN_MAX_JOINTS;
}

size_t urdf_driving_joint(const UrdfJoints *joints, const UrdfElement *joint, double *rate,
                          double *offset) {
    if (urdf_is_type(joint, "fixed"))
        return CHAIN_MAX_JOINTS;
    const UrdfElement *driver = urdf_find_driver(joints, joint, rate, offset);
    robot_forgive(joints->call, NULL);
    return index_of(joints, driver);
}

void urdf_narrow_by_mimics(UrdfJoints *joints) {
    const UrdfTree *tree = joints->tree;
    for (const UrdfElement *joint = tree->joints; joint < tree->joints + tree->joint_count;
         joint++) {
        double rate = 1, offset = 0;
        size_t j = joint->values[URDF_MIMIC] ? urdf_driving_joint(joints, joint, &rate, &offset)
                                             : CHAIN_MAX_JOINTS;
        if (j < CHAIN_MAX_JOINTS)
            narrow_joint(joints, j, joint, rate, offset);
    }
}

size_t urdf_add_joint(UrdfJoints *joints, const UrdfElement *driver) {
    size_t j = index_of(joints, driver);
    if (j < CHAIN_MAX_JOINTS)
        return j;
    j = robot_add_joint(joints->call, joints->robot, driver->values[URDF_NAME],
                        read_limits(joints->call, driver), urdf_is_type(driver, "prismatic"));
    if (j == CHAIN_MAX_JOINTS)
        return j;
    joints->drivers[j] = driver;
    narrow_joint(joints, j, driver, 1, 0);
    return j;
}
