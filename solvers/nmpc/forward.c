/* The forward pass: drives the robot along the horizon and adds up the cost. */
#include "solvers/dispatch.h"
#include "solvers/nmpc/sweep.h"

/* In one step, a slack of the barrier keeps at least this share of its size. */
#define SLACK_KEPT 0.01

static inline ControlBounds interior_range(const Sweep *sweep, size_t k, int c, double earlier) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    double slack[LIMITS];
    channel_slacks(channel, control_part(sweep->path[k].control, c),
                   control_part(sweep->path[k + 1].control, c), slack);
    ControlBounds range = {channel->low + SLACK_KEPT * slack[LIMIT_LOW],
                           channel->high - SLACK_KEPT * slack[LIMIT_HIGH]};
    if (isinf(channel->change))
        return range;
    return (ControlBounds){
        larger(range.low, earlier - channel->change + SLACK_KEPT * slack[LIMIT_FALL]),
        smaller(range.high, earlier + channel->change - SLACK_KEPT * slack[LIMIT_RISE])};
}

static inline double policy_control(const Sweep *sweep, size_t k, int c, const Knot *now,
                                    double length) {
    const Knot *old = &sweep->path[k];
    const double *gain = sweep->stages[k].gain[c];
    /* The position is the last thing to be known, so it is added last. */
    return control_part(old[1].control, c) + length * sweep->stages[k].step[c] +
           gain[EARLIER_V] * (now->control.v - old->control.v) +
           gain[EARLIER_OMEGA] * (now->control.omega - old->control.omega) +
           gain[THETA] * (now->pose.theta - old->pose.theta) +
           gain[X] * (now->pose.x - old->pose.x) + gain[Y] * (now->pose.y - old->pose.y);
}

static inline double pose_cost(const Sweep *sweep, const Stage *stage, const Knot *knot) {
    return stage->position_weight *
               (square(knot->pose.x - stage->place.x) + square(knot->pose.y - stage->place.y)) +
           heading_cost(&sweep->weights, knot->heading, stage->heading);
}

/* Drives by the policy or, with a `length` of 0, by `controls` or else by those of the path. */
static inline double drive(const Sweep *sweep, const Scheme *scheme, const Control *controls,
                           double length, Knot *restrict out) {
    bool steered = length > 0;
    Knot now = sweep->path[0];
    double cost = sweep->fixed_cost;
    for (size_t k = 0; k < sweep->horizon; k++) {
        const Stage *stage = &sweep->stages[k];
        double chosen[CONTROLS], effort = 0;
        EACH(c, 0, CONTROLS) {
            const Channel *channel = &sweep_channels(sweep, k)[c];
            double earlier = control_part(now.control, c);
            double wanted =
                steered ? policy_control(sweep, k, c, &now, length)
                        : control_part(controls ? controls[k] : sweep->path[k + 1].control, c);
            ControlBounds range = steered && sweep->barrier > 0
                                      ? interior_range(sweep, k, c, earlier)
                                      : allowed_range(channel, earlier);
            chosen[c] = smaller(larger(wanted, range.low), range.high);
            double excess = chosen[c] - stage->feedforward[c];
            double rate = excess - (earlier - earlier_feedforward(sweep, k)[c]);
            effort += channel->weight * square(excess) + channel->rate_weight * square(rate);
        }
        now = motion_advance(scheme, &now, (Control){chosen[0], chosen[1]}, stage->dt);
        out[k + 1] = now;
        cost += effort + pose_cost(sweep, stage, &now);
    }
    if (is_late(scheme)) {
        const Stage *last = &sweep->stages[sweep->horizon];
        out[sweep->count] = motion_advance(scheme, &now, now.control, last->dt);
        cost += pose_cost(sweep, last, &out[sweep->count]);
    }
    return cost;
}

/* Adds the trial's penalties to `cost`, until that passes `ceiling` and is of no more use. */
static inline double with_penalties(Sweep *sweep, double cost, double ceiling) {
    const NmpcPenalty *penalty = sweep->penalty;
    for (size_t k = sweep->horizon; penalty && k > 0 && cost <= ceiling; k--) {
        const Knot *knot = &sweep->trial[k];
        penalty->evaluate(penalty->context, k, (Vector2){knot->pose.x, knot->pose.y}, knot->heading,
                          &sweep->trial_penalties[k - 1]);
        cost += sweep->trial_penalties[k - 1].value;
    }
    return cost;
}

VECTORISED void sweep_start(Sweep *sweep, const Control *controls) {
    double cost = sweep->transcription == TRANSCRIPTION_RK4
                      ? drive(sweep, &held_control, controls, 0, sweep->trial)
                      : drive(sweep, &linear_control, controls, 0, sweep->trial);
    sweep_accept(sweep, with_penalties(sweep, cost, INFINITY));
}

VECTORISED double sweep_forward(Sweep *sweep, double length) {
    double cost = sweep->transcription == TRANSCRIPTION_RK4
                      ? drive(sweep, &held_control, NULL, length, sweep->trial)
                      : drive(sweep, &linear_control, NULL, length, sweep->trial);
    return with_penalties(sweep, cost, sweep->cost);
}
