#include "solvers/drive/adaptive.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/unicycle.h"

/* The start is so good, and the problem so nearly quadratic, that one Newton step usually does. */
static const double solve_tolerance = 1;

/* m/s. Faster, the same weights would steer ever harder, until any lag made the robot weave. */
static const double tuned_speed = 0.22;
static const double soon = 0.25; /* s */
static const double cornering_rate_share = 0.15;
static const double moderate_error = 0.04; /* m */

typedef struct {
    NmpcSolver *solver;
    Control feedforward[];
} Adaptive;

NmpcConfig adaptive_default_config(void) {
    NmpcConfig config = nmpc_paper_config;
    config.weights = (NmpcWeights){.position = 300,
                                   .terminal = 600,
                                   .heading_cos = 2,
                                   .v = 30,
                                   .omega = 0.5,
                                   .v_rate = 100,
                                   .omega_rate = 10};
    return config;
}

static Control within_speeds(const NmpcLimits *limits, Control control) {
    return (Control){clamp(control.v, limits->v_min, limits->v_max),
                     clamp(control.omega, -limits->omega_max, limits->omega_max)};
}

/* Returns the highest speed that comes soon. The heading is turned along, which saves a sine and
 * cosine a step. */
static double fill_feedforward(Control *feedforward, const PlanarPose *reference,
                               const NmpcConfig *config) {
    Vector2 heading = direction_of(reference[0].theta);
    double rate = 1 / config->dt, fastest = 0;
    for (size_t k = 0; k < config->horizon; k++) {
        double turn = pose_turn(reference[k], reference[k + 1]);
        Vector2 half = direction_of(turn / 2), middle = vector2_turned(heading, half);
        double chord = vector2_dot(pose_offset(reference[k], reference[k + 1]), middle);
        Control needed = {3 * rate * chord / (2 + half.x), rate * turn};
        feedforward[k] = within_speeds(&config->limits, needed);
        if ((double)k * config->dt < soon)
            fastest = clamp(fabs(feedforward[k].v), fastest, INFINITY);
        heading = vector2_turned(middle, half);
    }
    return fastest;
}

/* Measures lengths in units that grow with the speed, and lets a large error pull no harder than a
 * moderate one, so that a replanned path is joined in a smooth curve. */
static void scale_weights(NmpcWeights *weights, double speed, double error) {
    double unit = speed > tuned_speed ? speed / tuned_speed : 1, factor = 1 / square(unit);
    double pull = error > unit * moderate_error ? unit * moderate_error / error : 1;
    weights->position *= factor * pull;
    weights->terminal *= factor * pull;
    weights->v *= factor;
    weights->v_rate *= factor;
}

/* Whether the reference's turn rate changes faster somewhere than the robot's can, or just has. */
static bool outruns_steering(const NmpcProblem *problem) {
    const NmpcConfig *config = &problem->config;
    const Control *feedforward = problem->feedforward;
    double most = config->limits.alpha_max * config->dt;
    if (fabs(problem->previous.omega - feedforward[0].omega) > most / 4)
        return true;
    for (size_t k = 1; k < config->horizon; k++)
        if (fabs(feedforward[k].omega - feedforward[k - 1].omega) > most)
            return true;
    return false;
}

/* The problem takes the last command to be one step old. After a longer time, the reference's own
 * change of speed would look like a breach of the acceleration limits. */
static void age_previous(NmpcProblem *problem, Control ahead, double elapsed) {
    if (elapsed <= 1.001 * problem->config.dt)
        return;
    Control change = control_minus(ahead, problem->previous_feedforward);
    Control last = control_minus(problem->previous, problem->previous_feedforward);
    Control first = problem->feedforward[0];
    double share = problem->config.dt / elapsed;
    Control before = {first.v - share * change.v, first.omega - share * change.omega};
    problem->previous_feedforward = before;
    problem->previous = (Control){before.v + last.v, before.omega + last.omega};
}

/* The departure from the feed-forward over the coming period. A caller that is quicker than the
 * plan's steps moves only part of the way to the first, so the rate of calls does not change how
 * the robot drives. A slower one gets the mean of the steps that its command must stand for. */
static Control departure(const NmpcProblem *problem, const Control *plan, double period) {
    double steps = period / problem->config.dt;
    size_t count = (size_t)clamp(steps + 0.5, 1, (double)problem->config.horizon);
    Control mean = {0, 0};
    for (size_t k = 0; k < count; k++) {
        mean.v += (plan[k].v - problem->feedforward[k].v) / (double)count;
        mean.omega += (plan[k].omega - problem->feedforward[k].omega) / (double)count;
    }
    if (steps >= 1 || !problem->has_previous)
        return mean;
    Control last = control_minus(problem->previous, problem->previous_feedforward);
    return (Control){last.v + steps * (mean.v - last.v),
                     last.omega + steps * (mean.omega - last.omega)};
}

static bool command(void *context, const ControlRequest *request, ControlAnswer *answer) {
    Adaptive *adaptive = context;
    NmpcProblem problem = {.config = *request->config,
                           .state = request->pose,
                           .reference = request->reference,
                           .feedforward = adaptive->feedforward,
                           .has_previous = request->has_previous,
                           .previous = response_motion(&request->response, request->previous),
                           .tolerance = solve_tolerance};
    const NmpcLimits *limits = &problem.config.limits;
    /* The problem is posed in the robot's real speeds. */
    problem.config.limits = limits_scaled(limits, request->response.gain);
    problem.previous_feedforward = within_speeds(limits, request->previous_feedforward);
    double fastest = fill_feedforward(adaptive->feedforward, request->reference, &problem.config);
    scale_weights(&problem.config.weights, fmax(fastest, fabs(problem.previous.v)),
                  pose_distance(request->pose, request->reference[0]));
    /* At a corner too sharp for alpha_max the plan must depart from the feed-forward, and high rate
     * weights would make it cut the corner. */
    if (outruns_steering(&problem))
        problem.config.weights.omega_rate *= cornering_rate_share;
    Control ahead = within_speeds(limits, request->feedforward);
    age_previous(&problem, ahead, request->elapsed);
    problem.state.theta -= request->response.lag * adaptive->feedforward[0].omega;

    for (size_t k = 0; k < problem.config.horizon; k++)
        answer->plan[k] = adaptive->feedforward[k];
    NmpcResult result = nmpc_solve(adaptive->solver, &problem, answer->plan);
    Control extra = departure(&problem, answer->plan, request->period);
    answer->command = response_command(&request->response,
                                       (Control){ahead.v + extra.v, ahead.omega + extra.omega});
    answer->iterations = result.iterations;
    answer->has_plan = false;
    return result.status != NMPC_FAILED;
}

static size_t own_size(size_t horizon) {
    return sizeof(Control) * (horizon + 1); /* keeps what follows aligned */
}

size_t adaptive_size(size_t horizon) {
    return own_size(horizon) + nmpc_solver_size(horizon);
}

Controller adaptive_init(void *memory, size_t horizon, SolverKind kind, const Task *task) {
    Adaptive *adaptive = memory;
    adaptive->solver = nmpc_solver_init((char *)memory + own_size(horizon), horizon, kind, task);
    return (Controller){command, adaptive, .adapts = true};
}
