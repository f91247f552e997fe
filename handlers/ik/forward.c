/* POST /v1/ik/forward */
#include "handlers/operations.h"
#include "handlers/robot/joint_rows.h"
#include "handlers/robot/pose.h"

typedef struct {
    const Robot *robot;
    Frame tool;
    bool origins;
    JointRows rows;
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

static void *prepare(Call *call) {
    const Field *request = call_fields(call, "robot joints tool origins");
    Forward forward = {.robot = robot_of(request), .tool = FRAME_IDENTITY};
    forward.origins = field_bool_or(field_at(request, "origins"), false);
    pose_read_tool(field_at(request, "tool"), &forward.tool);
    if (!forward.robot ||
        !joint_rows_read(field_at(request, "joints"), forward.robot, &forward.rows))
        return NULL;
    const Chain *chain = &forward.robot->arm.chain;
    return call_estimate(call, call_copy(call, &forward, sizeof forward),
                         (double)(forward.rows.count * chain->axis_count) *
                             (forward.origins ? 0.3 : 0.15));
}

static bool run(Call *call, void *job) {
    const Forward *forward = job;
    write_array(&call->reply, "poses");
    for (size_t i = 0; i < forward->rows.count; i++) {
        if (i % 1024 == 0 && !task_report(&call->task, (double)i / (double)forward->rows.count))
            return false;
        write_pose(&call->reply, forward, joint_row(&forward->rows, i));
    }
    write_array_end(&call->reply);
    return true;
}

const Handler ik_forward_handler = {prepare, run};
