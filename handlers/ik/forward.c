/* POST /v1/ik/forward */
#include "handlers/ik/pose.h"
#include "handlers/ik/robot.h"
#include "handlers/operations.h"

enum {
    MAX_JOINT_VECTORS = 250000
};

typedef struct {
    const Robot *robot;
    Frame tool;
    bool origins;
    size_t count;
    double *joints; /* a row for each posture */
} Forward;

static void write_pose(Buffer *out, const Forward *forward, const double *joints) {
    const Chain *chain = &forward->robot->arm.chain;
    Frame frames[CHAIN_MAX_AXES];
    Frame tip = chain_forward(chain, joints, frames), pose = frame_compose(&tip, &forward->tool);
    write_object(out, NULL);
    pose_write(out, &pose);
    if (forward->origins) {
        write_array(out, "origins");
        for (size_t i = 0; i < chain->axis_count; i++)
            vector_write(out, NULL, frames[i].origin);
        write_array_end(out);
    }
    write_object_end(out);
}

/* True if it warned. */
static bool warn_of_limits(Call *call, const Robot *robot, const double *joints, size_t index) {
    for (size_t j = 0; j < robot->arm.chain.joint_count; j++) {
        Range limits = robot->arm.chain.joints[j].limits;
        if (joints[j] < limits.lower || joints[j] > limits.upper) {
            call_warn(call,
                      "joints[%zu] is the first outside the limits: '%.80s' is %g, not %g to %g",
                      index, robot->joint_names[j], joints[j], limits.lower, limits.upper);
            return true;
        }
    }
    return false;
}

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "robot joints tool origins");
    Forward forward = {.robot = robot_of(request), .tool = FRAME_IDENTITY};
    forward.origins = field_bool_or(field_at(request, "origins"), false);
    pose_read_tool(field_at(request, "tool"), &forward.tool);
    Field list = field_at(request, "joints");
    forward.count = field_batch(list, MAX_JOINT_VECTORS);
    if (json_is_number(field_item(&list, 0).json))
        field_fail(list, "must be a list of joint vectors, as in [[0, 0.5, ...]]");
    if (!forward.robot || !call_ok(call))
        return NULL;
    const Chain *chain = &forward.robot->arm.chain;
    forward.joints = call_alloc(call, forward.count, chain->joint_count * sizeof(double));
    for (size_t i = 0; i < forward.count && call_ok(call); i++)
        joints_read(field_item(&list, i), chain, &forward.joints[i * chain->joint_count]);
    return call_estimate(call, call_copy(call, &forward, sizeof forward),
                         (double)(forward.count * chain->axis_count) *
                             (forward.origins ? 0.3 : 0.15));
}

static bool run(Call *call, void *job) {
    const Forward *forward = job;
    bool warned = false;
    write_array(&call->reply, "poses");
    for (size_t i = 0; i < forward->count; i++) {
        if (i % 1024 == 0 && !task_report(&call->task, (double)i / (double)forward->count))
            return false;
        const double *joints = &forward->joints[i * forward->robot->arm.chain.joint_count];
        write_pose(&call->reply, forward, joints);
        warned = warned || warn_of_limits(call, forward->robot, joints, i);
    }
    write_array_end(&call->reply);
    return true;
}

const Handler ik_forward_handler = {prepare, run};
