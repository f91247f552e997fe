#include "tests/nmpc/problems.h"

#include "solvers/scalar.h"

void random_problem(RandomProblem *drawn, Random *random, size_t horizon, double offset) {
    NmpcProblem *problem = &drawn->problem;
    *problem = (NmpcProblem){.config = nmpc_paper_config, .reference = drawn->reference};
    problem->config.horizon = horizon;
    problem->transcription = (Transcription)random_below(random, 2);

    PlanarPose pose = {.x = random_between(random, -2, 2)};
    pose.y = random_between(random, -2, 2);
    pose.theta = random_between(random, -M_PI, M_PI);
    problem->state = pose;
    problem->state.x += random_between(random, -offset, offset);
    problem->state.y += random_between(random, -offset, offset);
    problem->state.theta += 4 * random_between(random, -offset, offset);

    double speed = random_between(random, 0.05, 0.24), bend = random_between(random, -0.6, 0.6);
    for (size_t k = 0; k <= horizon; k++) {
        drawn->reference[k] = (PlanarPose){pose.x, pose.y, wrap_angle(pose.theta)};
        Control control = {speed, bend + 0.3 * sin(0.1 * (double)k)};
        if (k < horizon)
            drawn->feedforward[k] = control;
        pose = nmpc_rk4_step(pose, control, problem->config.dt);
    }
}

void random_problem_extend(RandomProblem *drawn, Random *random) {
    NmpcProblem *problem = &drawn->problem;
    problem->feedforward = drawn->feedforward;
    problem->config.weights.v_rate = random_between(random, 0, 3);
    problem->config.limits.accel_max = random_between(random, 0.1, 1);
    problem->config.limits.alpha_max = random_between(random, 0.3, 3);
    problem->has_previous = true;
    problem->previous.v = random_between(random, 0, 0.3);
    problem->previous.omega = random_between(random, -1, 1);
    problem->previous_feedforward = drawn->feedforward[0];
}

void random_controls(const NmpcProblem *problem, Random *random, Control *controls) {
    const NmpcLimits *limits = &problem->config.limits;
    for (size_t k = 0; k < problem->config.horizon; k++) {
        controls[k].v = random_between(random, limits->v_min, limits->v_max);
        controls[k].omega = random_between(random, -limits->omega_max, limits->omega_max);
    }
    nmpc_limit_all(problem, controls);
}
