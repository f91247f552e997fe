#include "solvers/nmpc/interior.h"

enum {
    MAX_ITERATIONS = 200,
    MAX_HALVINGS = 12,
};

/* The barrier's weight times the number of stages bounds the duality gap. These are the first and
 * the last gap, as shares of the cost. */
#define FIRST_GAP 1e-2
#define LAST_GAP 1e-10

/* After a step shorter than this, the model is damped. */
#define SHORT_STEP 0.1

/* Blends the controls with a sequence that touches no limit. */
static void move_inside(Sweep *sweep, double share) {
    double centre[CONTROLS];
    for (int c = 0; c < CONTROLS; c++)
        centre[c] = (sweep->first[c].low + sweep->first[c].high) / 2;
    for (size_t k = 0; k < sweep->horizon; k++) {
        Control *control = &sweep->path[k + 1].control;
        control->v += share * (centre[0] - control->v);
        control->omega += share * (centre[1] - control->omega);
        for (int c = 0; c < CONTROLS; c++) {
            const Channel *channel = &sweep->later[c];
            centre[c] = clamp((channel->low + channel->high) / 2, centre[c] - channel->change / 2,
                              centre[c] + channel->change / 2);
        }
    }
    sweep_start(sweep, NULL);
}

/* False for a control that has no barrier. */
static bool slacks_on(const Sweep *sweep, const Knot *path, size_t k, int c, double slack[LIMITS]) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    channel_slacks(channel, control_part(path[k].control, c), control_part(path[k + 1].control, c),
                   slack);
    return !channel_is_fixed(channel);
}

/* How much the barrier term rises from the path to the trial. */
static double barrier_rise(const Sweep *sweep) {
    double sum = 0;
    for (size_t k = 0; k < sweep->horizon; k++) {
        double ratio = 1;
        for (int c = 0; c < CONTROLS; c++) {
            double old[LIMITS], slack[LIMITS];
            if (!slacks_on(sweep, sweep->path, k, c, old))
                continue;
            slacks_on(sweep, sweep->trial, k, c, slack);
            for (int i = 0; i < LIMITS; i++)
                if (isfinite(old[i]))
                    ratio *= slack[i] > 0 ? slack[i] / old[i] : 0;
        }
        sum -= log(ratio);
    }
    return sweep->barrier * sum;
}

/* Takes Newton's step on multiplier * slack = barrier, for the move from `before` to the path.
 * Without `before`, solves that equation outright. */
static void update_multipliers(Sweep *sweep, const Knot *before) {
    for (size_t k = 0; k < sweep->horizon; k++) {
        for (int c = 0; c < CONTROLS; c++) {
            double *multiplier = sweep->stages[k].multiplier[c];
            double old[LIMITS], slack[LIMITS];
            if (!slacks_on(sweep, sweep->path, k, c, slack))
                continue;
            slacks_on(sweep, before ? before : sweep->path, k, c, old);
            for (int i = 0; i < LIMITS; i++) {
                double central = sweep->barrier / slack[i];
                if (before && isfinite(slack[i])) {
                    double stepped =
                        (sweep->barrier - multiplier[i] * (slack[i] - old[i])) / old[i];
                    multiplier[i] = clamp(stepped, central / 100, central * 100);
                } else {
                    multiplier[i] = central;
                }
            }
        }
    }
}

/* Returns the length taken, or 0. */
static double search_line(Sweep *sweep, double expected) {
    double length = 1, rounding = 1e-14 * sweep_cost_scale(sweep);
    for (int i = 0; i <= MAX_HALVINGS; i++, length /= 2) {
        double cost = sweep_forward(sweep, length);
        if (sweep->cost - cost - barrier_rise(sweep) > 1e-4 * length * expected - rounding) {
            sweep_accept(sweep, cost);
            update_multipliers(sweep, sweep->trial);
            return length;
        }
    }
    return 0;
}

NmpcStatus interior_descend(Sweep *sweep, int *iterations) {
    double stages = (double)sweep->horizon, least = sweep_least_damping(sweep), damping = least;
    sweep->barrier = FIRST_GAP * sweep_cost_scale(sweep) / stages;
    move_inside(sweep, 1e-2);
    update_multipliers(sweep, NULL);
    for (int i = 0; i < MAX_ITERATIONS; i++) {
        ++*iterations;
        double expected = sweep_backward(sweep, CURVATURE_EXACT, damping);
        bool newton = expected >= 0 && damping == least;
        if (!(expected >= 0))
            expected = sweep_backward(sweep, CURVATURE_GAUSS_NEWTON, damping);
        double length = expected >= 0 ? search_line(sweep, expected) : 0;

        /* Any other model than Newton's may understate what is left to gain. */
        if (expected <= (newton ? 1 : 1e-2) * stages * sweep->barrier && damping == least) {
            double last = LAST_GAP * sweep_cost_scale(sweep) / stages;
            if (sweep->barrier <= 2 * last)
                return NMPC_CONVERGED;
            sweep->barrier = fmax(sweep->barrier / 20, last);
        } else if (length < SHORT_STEP) {
            damping = fmax(10 * damping, 1e9 * least);
            if (damping > 1e24 * least)
                return NMPC_STALLED;
        } else if (length == 1) {
            damping = damping > 1e9 * least ? damping / 10 : least;
        }
    }
    return NMPC_MAX_ITERATIONS;
}
