#include "handlers/ik/robot.h"

#include "base/budget.h"
#include "handlers/ik/pose.h"
#include "handlers/operations.h"
#include "handlers/resources/resource.h"
#include "solvers/ik/closed_form.h"

#include <stdio.h>

size_t robot_add_joint(Call *call, Robot *robot, const char *name, Range limits, bool prismatic) {
    Chain *chain = &robot->arm.chain;
    if (chain->joint_count == CHAIN_MAX_JOINTS) {
        call_fail(call, STATUS_INVALID,
                  "a robot may have %d joints from base to tip, and '%.80s' is one more",
                  CHAIN_MAX_JOINTS, name);
        return CHAIN_MAX_JOINTS;
    }
    double width = limits.upper - limits.lower;
    if (!prismatic && isfinite(width) && width > 8 * M_PI)
        call_warn(call, "joint '%.80s' spans %.0f turns; its limits are read as radians", name,
                  width / (2 * M_PI));
    snprintf(robot->joint_names[chain->joint_count], ROBOT_NAME_SIZE, "%s", name);
    return chain_add_joint(chain, limits, prismatic);
}

static void destroy_robot(void *value) {
    Robot *robot = value;
    if (robot)
        arm_release(&robot->arm);
    budget_free(robot);
}

static bool read_robot(Call *call, Robot *robot) {
    bool is_urdf = call->body_type == BODY_XML;
    const Field *upload = call_fields(call, is_urdf ? "base tip tool" : "dh convention tool");
    chain_init(&robot->arm.chain);
    if (!call_ok(call) || !(is_urdf ? urdf_read : dh_read)(upload, robot))
        return false;
    pose_read_tool(field_at(upload, "tool"), &robot->arm.chain.tip);
    return call_ok(call) && arm_prepare(&robot->arm);
}

static void *load_robot(Call *call) {
    Robot *robot = budget_calloc(1, sizeof *robot);
    if (robot && read_robot(call, robot))
        return robot;
    destroy_robot(robot);
    call_out_of_memory(call);
    return NULL;
}

static const char *joint_type(const Joint *joint) {
    if (joint->prismatic)
        return "prismatic";
    return isfinite(joint->limits.lower) ? "revolute" : "continuous";
}

static void describe_robot(const void *value, Buffer *out) {
    const Robot *robot = value;
    const Chain *chain = &robot->arm.chain;
    if (*robot->base) {
        write_text(out, "base", robot->base);
        write_text(out, "tip", robot->tip);
    }
    write_array(out, "joints");
    for (size_t j = 0; j < chain->joint_count; j++) {
        write_object(out, NULL);
        write_text(out, "name", robot->joint_names[j]);
        write_text(out, "type", joint_type(&chain->joints[j]));
        write_number(out, "lower", chain->joints[j].limits.lower);
        write_number(out, "upper", chain->joints[j].limits.upper);
        write_object_end(out);
    }
    write_array_end(out);
    write_bool(out, "closed_form", closed_form_suits(&robot->arm));
}

static size_t size_robot(const void *value) {
    return sizeof(Robot) + budget_size_of(((const Robot *)value)->arm.seeds);
}

const ResourceType robot_type = {.collection = "robots",
                                 .noun = "robot",
                                 .bodies = BODY_JSON | BODY_XML,
                                 .load = load_robot,
                                 .destroy = destroy_robot,
                                 .size = size_robot,
                                 .describe = describe_robot};

const Robot *robot_of(const Field *request) {
    return call_resource(field_at(request, "robot"), &robot_type, NULL);
}
