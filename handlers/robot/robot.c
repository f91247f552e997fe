#include "handlers/robot/robot.h"

#include "base/budget.h"
#include "handlers/operations.h"
#include "handlers/resources/resource.h"
#include "handlers/robot/draft.h"
#include "handlers/robot/pose.h"

static void destroy_robot(void *value) {
    Robot *robot = value;
    if (robot) {
        arm_release(&robot->arm);
        arena_free(&robot->arena);
    }
    budget_free(robot);
}

static const char *fields_of(BodyType type) {
    if (type == BODY_JSON)
        return "dh convention links ignore_pairs tool home floor";
    return type == BODY_XML ? "base tip tool home floor" : "urdf srdf base tip tool home floor";
}

static bool read_robot(Call *call, Robot *robot) {
    const Field *upload = call_fields(call, fields_of(call->body_type));
    RobotDraft draft = {call, robot, &robot->arm.chain,
                        .parts = call_alloc(call, BODY_MAX_PARTS, sizeof(PlacedPart))};
    robot->arena.limit = CALL_MEMORY_LIMIT;
    chain_init(&robot->arm.chain);
    if (call_ok(call) && (call->body_type == BODY_JSON ? dh_read : urdf_read)(upload, &draft))
        pose_read_tool(field_at(upload, "tool"), &robot->arm.chain.tip);
    bool finished = call_ok(call) && robot_finish(upload, &draft);
    buffer_free(&draft.exempt);
    return finished;
}

static void *load_robot(Call *call) {
    Robot *robot = budget_calloc(1, sizeof *robot);
    if (robot && read_robot(call, robot))
        return robot;
    destroy_robot(robot);
    call_out_of_memory(call);
    return NULL;
}

static size_t size_robot(const void *value) {
    const Robot *robot = value;
    return sizeof *robot + robot->arena.used + budget_size_of(robot->arm.seeds);
}

const ResourceType robot_type = {.collection = "robots",
                                 .noun = "robot",
                                 .bodies = BODY_JSON | BODY_XML | BODY_ARCHIVE,
                                 .load = load_robot,
                                 .destroy = destroy_robot,
                                 .size = size_robot,
                                 .describe = robot_describe};

const Robot *robot_of(const Field *request) {
    return call_resource(field_at(request, "robot"), &robot_type, NULL);
}
