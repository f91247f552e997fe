#include "solvers/follow/pursuit.h"

#include "solvers/nmpc/solver.h"
#include "solvers/scalar.h"

#define MOST_LEAD 0.6 /* m; a farther reference would outweigh facing the person */
#define GUESS_TURN_TIME 0.4

size_t pursuit_workspace_size(size_t horizon) {
    return (horizon + 1) * (sizeof(PlanarPose) + 2 * sizeof(Control)) + nmpc_solver_size(horizon);
}

/* The path of a trailer that the person pulls on a rod, no faster than the robot can go. It always
 * faces them, and cuts their corners as a person who follows would. */
static void trail_person(const Pursuit *pursuit, PlanarPose *reference, Control *feedforward) {
    const NmpcConfig *config = &pursuit->config;
    const NmpcLimits *limits = &config->limits;
    Vector2 place = {pursuit->robot.x, pursuit->robot.y};
    Vector2 facing = direction_of(pursuit->robot.theta);
    for (size_t k = 0; k <= config->horizon; k++) {
        double ahead = fmin((double)k * config->dt, FOLLOW_MAX_HORIZON);
        Vector2 offset =
            vector2_subtract(forecast_position(pursuit->person, pursuit->age + ahead), place);
        double span = k > 0 ? config->dt : 1;
        double gap = vector2_length(offset) - pursuit->distance;
        double advance = clamp(gap, limits->v_min * span, limits->v_max * span);
        if (k == 0)
            advance = clamp(advance, -MOST_LEAD, MOST_LEAD);
        facing = vector2_unit(offset, facing);
        place = vector2_step(place, advance, facing);
        reference[k] = (PlanarPose){place.x, place.y, vector2_angle(facing)};
        if (k == 0)
            continue;
        double turn_rate = wrap_angle(reference[k].theta - reference[k - 1].theta) / config->dt;
        feedforward[k - 1] = nmpc_limit(limits, (Control){advance / span, turn_rate}, NULL, span);
    }
}

/* Turns the short way to the person, so that the solver starts in that valley of the cost. */
static void guess_controls(const NmpcProblem *problem, Control *controls) {
    const NmpcConfig *config = &problem->config;
    double heading = problem->state.theta, turn_time = fmax(GUESS_TURN_TIME, config->dt);
    for (size_t k = 0; k < config->horizon; k++) {
        double error = wrap_angle(problem->reference[k].theta - heading);
        Control wanted = {problem->feedforward[k].v * clamp(1 - square(error) / 2, 0, 1),
                          problem->feedforward[k].omega + error / turn_time};
        controls[k] = nmpc_limit(&config->limits, wanted,
                                 k > 0 ? &controls[k - 1] : &problem->previous, config->dt);
        heading += controls[k].omega * config->dt;
    }
}

Control pursuit_plan(const Pursuit *pursuit, void *workspace) {
    size_t horizon = pursuit->config.horizon;
    PlanarPose *reference = workspace;
    Control *feedforward = (Control *)(reference + horizon + 1);
    Control *controls = feedforward + horizon + 1;
    NmpcSolver *solver = nmpc_solver_init(controls + horizon + 1, horizon, SOLVER_RICCATI, NULL);

    trail_person(pursuit, reference, feedforward);
    /* The feed-forward jumps with each sighting, so the first rate cost is on the command itself.
     */
    NmpcProblem problem = {.config = pursuit->config,
                           .state = pursuit->robot,
                           .reference = reference,
                           .feedforward = feedforward,
                           .has_previous = true,
                           .previous = pursuit->previous,
                           .previous_feedforward = feedforward[0],
                           .tolerance = 1e-3};
    guess_controls(&problem, controls);
    return nmpc_solve(solver, &problem, controls).status == NMPC_FAILED ? (Control){0}
                                                                        : controls[0];
}
