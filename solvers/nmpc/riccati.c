#include "solvers/nmpc/riccati.h"

#include "solvers/nmpc/interior.h"

enum {
    MAX_ITERATIONS = 100,
    MAX_HALVINGS = 8,
};

/* Shares of the cost: the tightest tolerance, and a gain that is lost in rounding. */
#define LAST_STEP_GAIN 1e-7
#define NEGLIGIBLE_GAIN 1e-13

static void load_channels(Sweep *sweep, const NmpcProblem *problem) {
    const NmpcConfig *config = &problem->config;
    const NmpcLimits *limits = &config->limits;
    const NmpcWeights *weights = &config->weights;
    sweep->later[0] = (Channel){limits->v_min, limits->v_max, limits->accel_max * config->dt,
                                weights->v, weights->v_rate};
    sweep->later[1] =
        (Channel){-limits->omega_max, limits->omega_max, limits->alpha_max * config->dt,
                  weights->omega, weights->omega_rate};
    for (int c = 0; c < CONTROLS; c++) {
        Channel later = sweep->later[c], first = later;
        first.change = INFINITY;
        if (problem->has_previous) {
            double previous = control_part(problem->previous, c);
            first.low = clamp(previous - later.change, later.low, later.high);
            first.high = clamp(previous + later.change, later.low, later.high);
        } else {
            first.rate_weight = 0;
        }
        sweep->first[c] = first;
        sweep->previous_feedforward[c] =
            problem->has_previous ? control_part(problem->previous_feedforward, c) : 0;
    }
}

static void load(Sweep *sweep, const NmpcProblem *problem) {
    const NmpcConfig *config = &problem->config;
    const PlanarPose *reference = problem->reference;
    size_t late = problem->transcription == TRANSCRIPTION_HERMITE_SIMPSON;
    sweep->transcription = problem->transcription;
    sweep->horizon = config->horizon;
    sweep->count = config->horizon + late;
    sweep->weights = config->weights;
    sweep->barrier = 0;
    sweep->penalty = problem->penalty;
    sweep->penalties = problem->penalty ? problem->penalty->scratch : NULL;
    sweep->trial_penalties = problem->penalty ? sweep->penalties + config->horizon : NULL;
    load_channels(sweep, problem);

    Knot start = {.heading = direction_of(problem->state.theta)};
    if (problem->has_previous)
        start.control = problem->previous;
    sweep->path[0] = sweep->trial[0] = start;

    Vector2 heading = direction_of(reference[0].theta);
    sweep->fixed_cost = 0;
    for (size_t node = 0; node <= config->horizon; node++) {
        Vector2 place = {reference[node].x - problem->state.x,
                         reference[node].y - problem->state.y};
        if (node > 0) {
            double turn = reference[node].theta - reference[node - 1].theta;
            heading = vector2_turned(heading, direction_of(turn));
        } else if (!late) {
            sweep->fixed_cost = config->weights.position * vector2_dot(place, place) +
                                heading_cost(&config->weights, start.heading, heading);
            continue;
        }
        size_t k = node + late - 1;
        Stage *stage = &sweep->stages[k];
        stage->dt = node ? config->dt : 0;
        stage->place = place;
        stage->heading = heading;
        stage->position_weight =
            node < config->horizon ? config->weights.position : config->weights.terminal;
        bool fed = problem->feedforward && k < config->horizon;
        stage->feedforward[0] = fed ? problem->feedforward[k].v : 0;
        stage->feedforward[1] = fed ? problem->feedforward[k].omega : 0;
    }
}

/* Backtracks along the policy until the cost falls. Returns the length taken, or 0. */
static double search_line(Sweep *sweep, double expected) {
    double length = 1;
    for (int i = 0; i <= MAX_HALVINGS; i++, length /= 2) {
        double cost = sweep_forward(sweep, length);
        if (sweep->cost - cost > 1e-2 * length * expected) {
            sweep_accept(sweep, cost);
            return length;
        }
    }
    return 0;
}

static bool touches_a_limit(const Sweep *sweep) {
    for (size_t k = 0; k < sweep->horizon; k++) {
        for (int c = 0; c < CONTROLS; c++) {
            ControlBounds room = step_range(sweep, k, c);
            if (smaller(-room.low, room.high) < 1e-9)
                return true;
        }
    }
    return false;
}

/* Whether a full Newton step has left less than about `tolerance` squared of the cost to gain.
 * Away from the limits, the model's error tells: what is left is its square over the gain. At a
 * limit the active set may still change, so there the step itself must have been small. */
static bool was_last_step(const Sweep *sweep, double expected, double gained, double tolerance,
                          double scale) {
    double error = fabs(gained - expected);
    return error <= 0.01 * expected &&
           (expected <= tolerance * scale ||
            (square(error) <= square(tolerance) * scale * expected && !touches_a_limit(sweep)));
}

static NmpcStatus descend(Sweep *sweep, double tolerance, int *iterations) {
    double least_damping = sweep_least_damping(sweep);
    int short_steps = 0;
    while (*iterations < MAX_ITERATIONS) {
        ++*iterations;
        double expected = sweep_backward(sweep, CURVATURE_EXACT, least_damping);
        bool exact = expected >= 0;
        if (!exact)
            expected = sweep_backward(sweep, CURVATURE_GAUSS_NEWTON, least_damping);
        double before = sweep->cost, scale = sweep_cost_scale(sweep);
        if (fabs(expected) <= NEGLIGIBLE_GAIN * scale)
            return NMPC_CONVERGED;

        double length = expected > 0 ? search_line(sweep, expected) : 0;
        if (length == 0 || (length < 0.2 && ++short_steps > 5))
            return NMPC_STALLED;
        if (exact && length == 1 &&
            was_last_step(sweep, expected, before - sweep->cost, tolerance, scale))
            return NMPC_CONVERGED;
    }
    return NMPC_MAX_ITERATIONS;
}

static void store(const Sweep *sweep, Control *controls) {
    for (size_t k = 0; k < sweep->horizon; k++)
        controls[k] = sweep->path[k + 1].control;
}

NmpcResult riccati_solve(Sweep *sweep, const NmpcProblem *problem, Control *controls) {
    load(sweep, problem);
    sweep_start(sweep, controls);
    NmpcResult result = {.status = NMPC_FAILED};
    if (isfinite(sweep->cost))
        result.status =
            descend(sweep, fmax(problem->tolerance, LAST_STEP_GAIN), &result.iterations);
    result.cost = sweep->cost;
    store(sweep, controls);
    if (result.status == NMPC_CONVERGED || result.status == NMPC_FAILED)
        return result;

    NmpcStatus status = interior_descend(sweep, &result.iterations);
    /* The barrier stops a hair short of the limits, so it may lose to a stall at the optimum. */
    if (status == NMPC_CONVERGED && sweep->cost <= result.cost + 1e-8 * sweep_cost_scale(sweep))
        result.status = status;
    if (sweep->cost < result.cost) {
        result.cost = sweep->cost;
        store(sweep, controls);
    }
    return result;
}

NmpcResult riccati_improve(Sweep *sweep, const NmpcProblem *problem, int most_steps,
                           Control *controls) {
    load(sweep, problem);
    sweep_start(sweep, controls);
    NmpcResult result = {.status = isfinite(sweep->cost) ? NMPC_MAX_ITERATIONS : NMPC_FAILED};
    while (result.status == NMPC_MAX_ITERATIONS && result.iterations < most_steps) {
        result.iterations++;
        double expected = sweep_backward(sweep, CURVATURE_GAUSS_NEWTON, sweep_least_damping(sweep));
        if (fabs(expected) <= problem->tolerance * sweep_cost_scale(sweep))
            result.status = NMPC_CONVERGED;
        else if (!(expected > 0) || search_line(sweep, expected) == 0)
            result.status = NMPC_STALLED;
    }
    result.cost = sweep->cost;
    store(sweep, controls);
    return result;
}
