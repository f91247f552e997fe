/* The two passes of differential dynamic programming, and the workspace that they share.
 *
 * A stage applies one control. Its state is the pose and the control before, which makes rate
 * costs and acceleration limits local to it. Under Hermite-Simpson a step needs the controls at
 * both its ends, so poses run one stage late: the first stage takes no time, and one more at the
 * end repeats the last control. Positions are relative to the robot, so that map coordinates cost
 * no precision. */
#pragma once

#include "solvers/nmpc/motion.h"

/* Loops over a stage's few variables unroll whole, so that its matrices live in registers and the
 * entries that a scheme never uses cost nothing. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared here
#define EACH(i, from, to) _Pragma("GCC unroll 7") for (int i = (from); (i) < (to); (i)++)

/* A stage's variables: its state, then its controls. */
enum {
    X,
    Y,
    THETA,
    EARLIER_V,
    EARLIER_OMEGA,
    V,
    OMEGA,
    VARIABLES,
    STATES = V,
    CONTROLS = VARIABLES - STATES,
};

/* Each control has four limits. */
enum {
    LIMIT_LOW,
    LIMIT_HIGH,
    LIMIT_FALL,
    LIMIT_RISE,
    LIMITS
};

typedef struct {
    double dt;
    Vector2 place, heading; /* the reference at the stage's end */
    double position_weight;
    double feedforward[CONTROLS];

    /* The backward pass's policy: the control changes by step + gain * (change of state). */
    double step[CONTROLS], gain[CONTROLS][STATES];
    double multiplier[CONTROLS][LIMITS]; /* of the interior-point method */
} Stage;

/* What holds for one control: v or omega. */
typedef struct {
    double low, high;
    double change; /* the most from one stage to the next */
    double weight, rate_weight;
} Channel;

typedef struct {
    Transcription transcription;
    size_t horizon, count; /* count is that of the stages */
    NmpcWeights weights;
    /* The first stage has its acceleration limits folded into `low` and `high`. */
    Channel first[CONTROLS], later[CONTROLS];
    double previous_feedforward[CONTROLS];
    double fixed_cost; /* of the initial pose */

    Stage *stages;
    Knot *path, *trial; /* count + 1 each; stage k leads from knot k to knot k + 1 */
    double cost;        /* of `path` */
    const NmpcPenalty *penalty;
    PoseCost *penalties, *trial_penalties; /* at each stage's end, if there is a penalty */
    double barrier; /* the weight of the logarithmic barrier; 0 keeps limits by clamping */
} Sweep;

typedef enum {
    CURVATURE_EXACT,
    CURVATURE_GAUSS_NEWTON, /* only the terms that are never negative */
} Curvature;

static inline const Channel *sweep_channels(const Sweep *sweep, size_t stage) {
    return stage ? sweep->later : sweep->first;
}

static inline double control_part(Control control, int part) {
    return part ? control.omega : control.v;
}

typedef struct {
    double low, high;
} ControlBounds;

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline bool is_late(const Scheme *scheme) {
    return scheme == &linear_control;
}

static inline const double *earlier_feedforward(const Sweep *sweep, size_t k) {
    return k ? sweep->stages[k - 1].feedforward : sweep->previous_feedforward;
}

static inline ControlBounds allowed_range(const Channel *channel, double earlier) {
    return (ControlBounds){larger(channel->low, earlier - channel->change),
                           smaller(channel->high, earlier + channel->change)};
}

/* A control with no room between its limits takes no part in the barrier. */
static inline bool channel_is_fixed(const Channel *channel) {
    return channel->high - channel->low < 1e-9;
}

/* The range of a control's step. */
static inline ControlBounds step_range(const Sweep *sweep, size_t k, int c) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    if (sweep->barrier > 0)
        return channel_is_fixed(channel) ? (ControlBounds){0, 0}
                                         : (ControlBounds){-INFINITY, INFINITY};
    double control = control_part(sweep->path[k + 1].control, c);
    ControlBounds range = allowed_range(channel, control_part(sweep->path[k].control, c));
    return (ControlBounds){range.low - control, range.high - control};
}

/* The room left to each limit; infinite where there is none. */
static inline void channel_slacks(const Channel *channel, double earlier, double control,
                                  double slack[LIMITS]) {
    slack[LIMIT_LOW] = control - channel->low;
    slack[LIMIT_HIGH] = channel->high - control;
    slack[LIMIT_FALL] = channel->change + (control - earlier);
    slack[LIMIT_RISE] = channel->change - (control - earlier);
}

static inline double sweep_total_weight(const Sweep *sweep) {
    const NmpcWeights *w = &sweep->weights;
    return w->position + w->terminal + w->heading_cos + w->heading_sin + w->v + w->omega + 1e-100;
}

/* What tolerances are relative to: the cost or, when tracking is perfect, that of a millimetre. */
static inline double sweep_cost_scale(const Sweep *sweep) {
    return sweep->cost + 1e-6 * sweep_total_weight(sweep);
}

/* Keeps the step finite for a control that has no effect on the cost. */
static inline double sweep_least_damping(const Sweep *sweep) {
    return 1e-12 * sweep_total_weight(sweep);
}

/* Fills `path` and `cost` from N controls, which it brings within limits. With NULL, the controls
 * are those in `path`. */
void sweep_start(Sweep *sweep, const Control *controls);

/* Finds each stage's policy about `path`, with `damping` added to the controls' curvature. Returns
 * the fall in cost that the quadratic model expects, or NaN if that model has no minimum. */
double sweep_backward(Sweep *sweep, Curvature curvature, double damping);

/* Follows the policy with its steps scaled by `length`. Fills `trial` and returns its cost. */
double sweep_forward(Sweep *sweep, double length);

static inline void sweep_accept(Sweep *sweep, double cost) {
    Knot *old = sweep->path;
    sweep->path = sweep->trial;
    sweep->trial = old;
    PoseCost *old_penalties = sweep->penalties;
    sweep->penalties = sweep->trial_penalties;
    sweep->trial_penalties = old_penalties;
    sweep->cost = cost;
}
