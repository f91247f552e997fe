#include "handlers/robot/joint_rows.h"

#include "handlers/robot/pose.h"

enum {
    MAX_JOINT_VECTORS = 250000
};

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

bool joint_rows_read(Field list, const Robot *robot, JointRows *rows) {
    const Chain *chain = &robot->arm.chain;
    size_t count = field_batch(list, MAX_JOINT_VECTORS), width = chain->joint_count;
    if (json_is_number(field_item(&list, 0).json))
        field_fail(list, "must be a list of joint vectors, as in [[0, 0.5, ...]]");
    double *values = call_alloc(list.call, count, width * sizeof *values);
    bool warned = false;
    for (size_t i = 0; i < count && call_ok(list.call); i++)
        if (joints_read(field_item(&list, i), chain, &values[i * width]))
            warned = warned || warn_of_limits(list.call, robot, &values[i * width], i);
    *rows = (JointRows){values, count, width};
    return call_ok(list.call);
}
