#include "solvers/nmpc/problem.h"

#include "solvers/nmpc/motion.h"

#include <string.h>

const NmpcConfig nmpc_paper_config = {
    .horizon = 20,
    .dt = 0.1,
    .limits = {.v_max = 0.22, .omega_max = 1.5, .accel_max = INFINITY, .alpha_max = INFINITY},
    .weights = {.position = 50,
                .terminal = 100,
                .heading_cos = 10,
                .heading_sin = 5,
                .v = 0.1,
                .omega = 0.5,
                .omega_rate = 5},
};

PlanarPose nmpc_rk4_step(PlanarPose pose, Control control, double dt) {
    Knot from = knot_at(pose);
    return motion_advance(&held_control, &from, control, dt).pose;
}

void nmpc_predict(const NmpcProblem *problem, const Control *controls, PlanarPose *states) {
    PlanarPose start = problem->state;
    Knot node = knot_at((PlanarPose){0, 0, start.theta});
    states[0] = start;
    for (size_t k = 0; k < problem->config.horizon; k++) {
        node = motion_next_node(problem, &node, controls, k);
        states[k + 1] = (PlanarPose){start.x + node.pose.x, start.y + node.pose.y, node.pose.theta};
    }
}

static double node_cost(const NmpcProblem *problem, const Knot *node, size_t k) {
    const NmpcWeights *weights = &problem->config.weights;
    PlanarPose wanted = problem->reference[k];
    Vector2 place = {wanted.x - problem->state.x, wanted.y - problem->state.y};
    double weight = k < problem->config.horizon ? weights->position : weights->terminal;
    return weight * (square(node->pose.x - place.x) + square(node->pose.y - place.y)) +
           heading_cost(weights, node->heading, direction_of(wanted.theta));
}

double nmpc_cost(const NmpcProblem *problem, const Control *controls) {
    const NmpcWeights *weights = &problem->config.weights;
    Knot node = knot_at((PlanarPose){0, 0, problem->state.theta});
    Control before = control_minus(problem->previous, problem->previous_feedforward);
    double cost = node_cost(problem, &node, 0);
    for (size_t k = 0; k < problem->config.horizon; k++) {
        Control excess = controls[k];
        if (problem->feedforward)
            excess = control_minus(excess, problem->feedforward[k]);
        cost += weights->v * square(excess.v) + weights->omega * square(excess.omega);
        if (k > 0 || problem->has_previous)
            cost += weights->v_rate * square(excess.v - before.v) +
                    weights->omega_rate * square(excess.omega - before.omega);
        before = excess;
        node = motion_next_node(problem, &node, controls, k);
        cost += node_cost(problem, &node, k + 1);
    }
    return cost;
}

Control nmpc_limit(const NmpcLimits *limits, Control wanted, const Control *previous, double dt) {
    if (previous) {
        double faster = limits->accel_max * dt, sharper = limits->alpha_max * dt;
        wanted.v = clamp(wanted.v, previous->v - faster, previous->v + faster);
        wanted.omega = clamp(wanted.omega, previous->omega - sharper, previous->omega + sharper);
    }
    return (Control){clamp(wanted.v, limits->v_min, limits->v_max),
                     clamp(wanted.omega, -limits->omega_max, limits->omega_max)};
}

void nmpc_limit_all(const NmpcProblem *problem, Control *controls) {
    const NmpcConfig *config = &problem->config;
    const Control *previous = problem->has_previous ? &problem->previous : NULL;
    for (size_t k = 0; k < config->horizon; k++) {
        controls[k] = nmpc_limit(&config->limits, controls[k], previous, config->dt);
        previous = &controls[k];
    }
}

void nmpc_shift(Control *controls, size_t horizon) {
    memmove(controls, controls + 1, (horizon - 1) * sizeof *controls);
}
