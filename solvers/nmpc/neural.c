#include "solvers/nmpc/neural.h"

#include "base/budget.h"
#include "solvers/nmpc/motion.h"

void neural_model_destroy(NeuralModel *model) {
    for (int role = 0; model && role < NET_COUNT; role++)
        network_destroy(model->networks[role]);
    budget_free(model);
}

NetworkShape neural_shape(NetRole role, size_t horizon) {
    const Activation relu = ACTIVATION_RELU;
    const NetworkShape shapes[NET_COUNT] = {
        [NET_WARM_START] =
            {8, 4, {{128, relu}, {128, relu}, {64, relu}, {5 * horizon + 3, ACTIVATION_LINEAR}}},
        [NET_SELECTOR] = {9, 3, {{64, relu}, {32, relu}, {1, ACTIVATION_SIGMOID}}},
        [NET_POLICY] = {9, 4, {{128, relu}, {64, relu}, {32, relu}, {2, ACTIVATION_TANH}}},
    };
    return shapes[role];
}

static void write_as_seen(PlanarPose robot, Vector2 heading, PlanarPose pose, float seen[3]) {
    Vector2 offset = {pose.x - robot.x, pose.y - robot.y};
    seen[0] = (float)vector2_dot(heading, offset);
    seen[1] = (float)vector2_cross(heading, offset);
    seen[2] = (float)wrap_angle(pose.theta - robot.theta);
}

static size_t steps_ahead(const NmpcConfig *config, double seconds) {
    return (size_t)clamp(seconds / config->dt + 0.5, 1, (double)config->horizon);
}

void neural_inputs(NetRole role, const NmpcProblem *problem, double noise, float *inputs) {
    const NmpcConfig *config = &problem->config;
    /* The policy looks one second ahead, and the warm start over the whole horizon. */
    size_t nodes[3] = {0, steps_ahead(config, 0.3), steps_ahead(config, 1)};
    if (role == NET_WARM_START) {
        nodes[1] = (config->horizon + 1) / 2;
        nodes[2] = config->horizon;
    }
    Vector2 heading = direction_of(problem->state.theta);
    for (size_t i = 0; i < 3; i++)
        write_as_seen(problem->state, heading, problem->reference[nodes[i]], inputs + 3 * i);
    /* The last heading is left out of the warm start, and gives way to the noise here. */
    if (role == NET_SELECTOR)
        inputs[8] = (float)noise;
}

void neural_encode_control(const NmpcLimits *limits, Control control, float outputs[2]) {
    double span = limits->v_max - limits->v_min;
    outputs[0] = span > 0 ? (float)(2 * (control.v - limits->v_min) / span - 1) : 0;
    outputs[1] = (float)(control.omega / limits->omega_max);
}

Control neural_decode_control(const NmpcLimits *limits, const float outputs[2]) {
    return (Control){limits->v_min + (limits->v_max - limits->v_min) * (outputs[0] + 1) / 2,
                     limits->omega_max * outputs[1]};
}

void neural_encode_plan(const NmpcProblem *problem, const Control *controls, float *outputs) {
    const NmpcConfig *config = &problem->config;
    for (size_t k = 0; k < config->horizon; k++)
        neural_encode_control(&config->limits, controls[k], outputs + 2 * k);

    /* Poses are in units of the most that the robot can drive and turn within the horizon. */
    double seconds = (double)config->horizon * config->dt;
    double reach = seconds * fmax(config->limits.v_max, -config->limits.v_min);
    float *pose = outputs + 2 * config->horizon;
    Knot node = knot_at((PlanarPose){0});
    for (size_t k = 0; k <= config->horizon; k++, pose += 3) {
        pose[0] = (float)(node.pose.x / reach);
        pose[1] = (float)(node.pose.y / reach);
        pose[2] = (float)(node.pose.theta / (seconds * config->limits.omega_max));
        if (k < config->horizon)
            node = motion_next_node(problem, &node, controls, k);
    }
}
