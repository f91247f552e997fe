#include "solvers/nmpc/sweep.h"

#include "solvers/dispatch.h"

/* Loops over a stage's few variables unroll whole, so that its matrices live in registers and the
 * entries that a scheme never uses cost nothing. */
#define EACH(i, from, to) _Pragma("GCC unroll 7") for (int i = (from); (i) < (to); (i)++)

enum {
    X,
    Y,
    THETA,
    EARLIER_V,
    EARLIER_OMEGA,
    V,
    OMEGA,
    VARIABLES
};

/* In one step, a slack of the barrier keeps at least this share of its size. */
#define SLACK_KEPT 0.01

/* A quadratic model of the cost from here on. Only the upper triangle is kept. The value of a
 * state uses the first STATES variables. */
typedef struct {
    double slope[VARIABLES], curvature[VARIABLES][VARIABLES];
} Quadratic;

/* How the pose at a stage's end changes with the variables from THETA on. */
typedef struct {
    Vector move[VARIABLES];
    Mix turn;
} Jacobian;

typedef struct {
    double low, high;
} Range;

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline double entry(const Quadratic *model, int i, int j) {
    return i <= j ? model->curvature[i][j] : model->curvature[j][i];
}

static inline bool is_late(const Scheme *scheme) {
    return scheme == &linear_control;
}

static inline const double *earlier_feedforward(const Sweep *sweep, size_t k) {
    return k ? sweep->stages[k - 1].feedforward : sweep->previous_feedforward;
}

static inline Range allowed_range(const Channel *channel, double earlier) {
    return (Range){larger(channel->low, earlier - channel->change),
                   smaller(channel->high, earlier + channel->change)};
}

/* The forward pass. */

static inline Range interior_range(const Sweep *sweep, size_t k, int c, double earlier) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    double slack[LIMITS];
    channel_slacks(channel, control_part(sweep->path[k].control, c),
                   control_part(sweep->path[k + 1].control, c), slack);
    Range range = {channel->low + SLACK_KEPT * slack[LIMIT_LOW],
                   channel->high - SLACK_KEPT * slack[LIMIT_HIGH]};
    if (isinf(channel->change))
        return range;
    return (Range){larger(range.low, earlier - channel->change + SLACK_KEPT * slack[LIMIT_FALL]),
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
            Range range = steered && sweep->barrier > 0 ? interior_range(sweep, k, c, earlier)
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

VECTORISED void sweep_start(Sweep *sweep, const Control *controls) {
    sweep_accept(sweep, sweep->transcription == TRANSCRIPTION_RK4
                            ? drive(sweep, &held_control, controls, 0, sweep->trial)
                            : drive(sweep, &linear_control, controls, 0, sweep->trial));
}

VECTORISED double sweep_forward(Sweep *sweep, double length) {
    return sweep->transcription == TRANSCRIPTION_RK4
               ? drive(sweep, &held_control, NULL, length, sweep->trial)
               : drive(sweep, &linear_control, NULL, length, sweep->trial);
}

/* The backward pass. */

static inline void add_pose_cost(Quadratic *value, const Sweep *sweep, const Stage *stage,
                                 const Knot *knot, Curvature curvature) {
    double weight = 2 * stage->position_weight;
    Vector error = {vector_dot(stage->heading, knot->heading),
                    vector_cross(stage->heading, knot->heading)};
    double bend = heading_curvature(&sweep->weights, error);
    value->slope[X] += weight * (knot->pose.x - stage->place.x);
    value->slope[Y] += weight * (knot->pose.y - stage->place.y);
    value->slope[THETA] += heading_slope(&sweep->weights, error);
    value->curvature[X][X] += weight;
    value->curvature[Y][Y] += weight;
    value->curvature[THETA][THETA] += curvature == CURVATURE_EXACT ? bend : larger(bend, 0);
}

/* How a variable enters a sample's distance or its heading; 0 if it does not. */
static inline double distance_share(const Scheme *scheme, int sample, int variable) {
    Mix share = scheme->distance[sample];
    return variable == EARLIER_V ? share.earlier : variable == V ? share.later : 0;
}

static inline double turn_share(const Scheme *scheme, int sample, int variable) {
    Mix share = scheme->turn[sample];
    return variable == EARLIER_OMEGA ? share.earlier
           : variable == OMEGA       ? share.later
                                     : variable == THETA;
}

static inline bool moves_pose(const Scheme *scheme, int variable) {
    return is_late(scheme) || (variable != EARLIER_V && variable != EARLIER_OMEGA);
}

/* The three straight moves that make up a stage. */
typedef struct {
    Vector heading[SAMPLES];
    double distance[SAMPLES];
    double dt;
} Moves;

static inline Moves moves_of(const Scheme *scheme, const Knot *from, double dt) {
    Moves moves = {.heading = {from->heading, from[1].middle, from[1].heading}, .dt = dt};
    EACH(s, 0, SAMPLES) {
        moves.distance[s] = mix(scheme->distance[s], dt * from->control.v, dt * from[1].control.v);
    }
    return moves;
}

static inline double time_factor(const Moves *moves, int variable) {
    return variable == THETA ? 1 : moves->dt;
}

static inline Jacobian jacobian_of(const Scheme *scheme, const Moves *moves) {
    Mix whole = scheme->turn[SAMPLE_END];
    Jacobian jacobian = {.turn = {moves->dt * whole.earlier, moves->dt * whole.later}};
    EACH(i, THETA, VARIABLES) {
        Vector sum = {0, 0};
        EACH(s, 0, SAMPLES) {
            Vector heading = moves->heading[s];
            double longer = distance_share(scheme, s, i), turn = turn_share(scheme, s, i);
            if (longer != 0)
                sum = (Vector){sum.x + longer * heading.x, sum.y + longer * heading.y};
            double aside = turn * moves->distance[s];
            if (turn != 0)
                sum = (Vector){sum.x - aside * heading.y, sum.y + aside * heading.x};
        }
        jacobian.move[i] = (Vector){sum.x * time_factor(moves, i), sum.y * time_factor(moves, i)};
    }
    return jacobian;
}

/* The chain rule: from derivatives by the next state to the one by a variable of this stage. */
static inline double pull_back(const Scheme *scheme, const Jacobian *jacobian,
                               const double next[STATES], int variable) {
    if (variable < THETA)
        return next[variable];
    if (!moves_pose(scheme, variable))
        return 0;
    double direct = variable == THETA           ? next[THETA]
                    : variable == EARLIER_OMEGA ? jacobian->turn.earlier * next[THETA]
                    : variable == V             ? next[EARLIER_V]
                    : variable == OMEGA ? next[EARLIER_OMEGA] + jacobian->turn.later * next[THETA]
                                        : 0;
    return direct + jacobian->move[variable].x * next[X] + jacobian->move[variable].y * next[Y];
}

static inline void pull_back_value(const Scheme *scheme, const Jacobian *jacobian,
                                   const Quadratic *value, Quadratic *model) {
    EACH(j, 0, VARIABLES) {
        double column[STATES];
        EACH(i, 0, STATES) {
            double row[STATES];
            EACH(m, 0, STATES) {
                row[m] = entry(value, i, m);
            }
            column[i] = pull_back(scheme, jacobian, row, j);
        }
        model->slope[j] = pull_back(scheme, jacobian, value->slope, j);
        EACH(i, 0, j + 1) {
            model->curvature[i][j] =
                moves_pose(scheme, j) ? pull_back(scheme, jacobian, column, i) : 0;
        }
    }
}

/* The second derivatives of the motion, weighted by the value's slope in position. */
static inline void add_motion_curvature(const Scheme *scheme, const Moves *moves, Vector pull,
                                        Quadratic *model) {
    EACH(i, THETA, VARIABLES) {
        EACH(j, i, VARIABLES) {
            double sum = 0;
            bool any = false;
            EACH(s, 0, SAMPLES) {
                double twice = turn_share(scheme, s, i) * turn_share(scheme, s, j);
                double once = turn_share(scheme, s, i) * distance_share(scheme, s, j) +
                              distance_share(scheme, s, i) * turn_share(scheme, s, j);
                if (twice != 0)
                    sum -= twice * (moves->distance[s] * vector_dot(moves->heading[s], pull));
                if (once != 0)
                    sum += once * vector_cross(moves->heading[s], pull);
                any |= twice != 0 || once != 0;
            }
            if (any)
                model->curvature[i][j] += sum * (time_factor(moves, i) * time_factor(moves, j));
        }
    }
}

/* The slope and curvature of a cost on one control, and of one on its change. */
typedef struct {
    double slope, curvature, rate_slope, rate_curvature;
} Effort;

static inline void add_barrier(Effort *effort, const Channel *channel, double barrier,
                               const double multiplier[LIMITS], double earlier, double control) {
    double slack[LIMITS], inverse[LIMITS];
    channel_slacks(channel, earlier, control, slack);
    for (int i = 0; i < LIMITS; i++)
        inverse[i] = 1 / slack[i];
    effort->slope += barrier * (inverse[LIMIT_HIGH] - inverse[LIMIT_LOW]);
    effort->rate_slope += barrier * (inverse[LIMIT_RISE] - inverse[LIMIT_FALL]);
    effort->curvature +=
        multiplier[LIMIT_HIGH] * inverse[LIMIT_HIGH] + multiplier[LIMIT_LOW] * inverse[LIMIT_LOW];
    effort->rate_curvature +=
        multiplier[LIMIT_RISE] * inverse[LIMIT_RISE] + multiplier[LIMIT_FALL] * inverse[LIMIT_FALL];
}

static inline void add_control_cost(Quadratic *model, const Sweep *sweep, size_t k,
                                    double damping) {
    const Stage *stage = &sweep->stages[k];
    EACH(c, 0, CONTROLS) {
        const Channel *channel = &sweep_channels(sweep, k)[c];
        double earlier = control_part(sweep->path[k].control, c);
        double control = control_part(sweep->path[k + 1].control, c);
        double excess = control - stage->feedforward[c];
        double rate = excess - (earlier - earlier_feedforward(sweep, k)[c]);
        Effort effort = {2 * channel->weight * excess, 2 * channel->weight + damping,
                         2 * channel->rate_weight * rate, 2 * channel->rate_weight};
        if (sweep->barrier > 0 && !channel_is_fixed(channel))
            add_barrier(&effort, channel, sweep->barrier, stage->multiplier[c], earlier, control);
        model->slope[V + c] += effort.slope + effort.rate_slope;
        model->slope[EARLIER_V + c] -= effort.rate_slope;
        model->curvature[V + c][V + c] += effort.curvature + effort.rate_curvature;
        model->curvature[EARLIER_V + c][EARLIER_V + c] += effort.rate_curvature;
        model->curvature[EARLIER_V + c][V + c] -= effort.rate_curvature;
    }
}

/* The range of a control's step. */
static inline Range step_range(const Sweep *sweep, size_t k, int c) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    if (sweep->barrier > 0)
        return channel_is_fixed(channel) ? (Range){0, 0} : (Range){-INFINITY, INFINITY};
    double control = control_part(sweep->path[k + 1].control, c);
    Range range = allowed_range(channel, control_part(sweep->path[k].control, c));
    return (Range){range.low - control, range.high - control};
}

/* Whether the limit that stops a step is on acceleration, and so moves with the earlier control. */
static inline bool follows_earlier(const Sweep *sweep, size_t k, int c, bool upper) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    double earlier = control_part(sweep->path[k].control, c);
    return upper ? earlier + channel->change < channel->high
                 : earlier - channel->change > channel->low;
}

static inline bool within(double value, Range range) {
    return value > range.low && value < range.high;
}

static inline double model_change(const Quadratic *model, const double step[CONTROLS]) {
    return step[0] * (model->slope[V] + model->curvature[V][V] / 2 * step[0] +
                      model->curvature[V][OMEGA] * step[1]) +
           step[1] * (model->slope[OMEGA] + model->curvature[OMEGA][OMEGA] / 2 * step[1]);
}

/* Minimises the model over the box of steps, when the minimum lies on an edge. `target` is where
 * each control would go without limits. False if no edge holds a minimum. */
static inline bool step_on_edge(const Quadratic *model, const Range range[CONTROLS],
                                const double target[CONTROLS], double step[CONTROLS]) {
    double best = INFINITY;
    EACH(held, 0, CONTROLS) {
        int other = 1 - held;
        if (within(target[held], range[held]))
            continue;
        double edge[CONTROLS];
        edge[held] = target[held] <= range[held].low ? range[held].low : range[held].high;
        double slope = model->slope[V + other] + model->curvature[V][OMEGA] * edge[held];
        double curvature = model->curvature[V + other][V + other];
        if (curvature > 0)
            edge[other] = smaller(larger(-slope / curvature, range[other].low), range[other].high);
        else if (!within(target[other], range[other]))
            edge[other] = 0;
        else
            continue;
        double change = model_change(model, edge);
        if (change < best) {
            best = change;
            step[0] = edge[0];
            step[1] = edge[1];
        }
    }
    return best < INFINITY;
}

/* The value of the state under any policy, optimal or not. */
static inline void value_under_policy(const Quadratic *model, const Stage *stage,
                                      Quadratic *value) {
    double residual[CONTROLS][STATES + 1];
    EACH(c, 0, CONTROLS) {
        double by_v = entry(model, V, V + c), by_omega = entry(model, OMEGA, V + c);
        EACH(j, 0, STATES) {
            residual[c][j] = model->curvature[j][V + c] + by_v * stage->gain[0][j] +
                             by_omega * stage->gain[1][j];
        }
        residual[c][STATES] =
            model->slope[V + c] + by_v * stage->step[0] + by_omega * stage->step[1];
    }
    /* A free control has no residual, and a held one has gain only on its earlier self. */
    EACH(i, 0, STATES) {
        double by_v = model->curvature[i][V], by_omega = model->curvature[i][OMEGA];
        value->slope[i] = model->slope[i] + by_v * stage->step[0] + by_omega * stage->step[1];
        if (i >= EARLIER_V)
            value->slope[i] += stage->gain[i - EARLIER_V][i] * residual[i - EARLIER_V][STATES];
        EACH(j, i, STATES) {
            value->curvature[i][j] =
                model->curvature[i][j] + by_v * stage->gain[0][j] + by_omega * stage->gain[1][j];
            if (i >= EARLIER_V)
                value->curvature[i][j] +=
                    stage->gain[i - EARLIER_V][i] * residual[i - EARLIER_V][j];
        }
    }
}

static inline void hold_control(Stage *stage, int c, bool follows) {
    EACH(j, 0, STATES) {
        stage->gain[c][j] = j == EARLIER_V + c && follows;
    }
}

/* Sets the gains of a stage in which at least one control stops at a limit. */
static inline void limited_gains(const Quadratic *model, const Sweep *sweep, size_t k,
                                 const Range range[CONTROLS], Stage *stage) {
    EACH(c, 0, CONTROLS) {
        if (!within(stage->step[c], range[c]))
            hold_control(stage, c, follows_earlier(sweep, k, c, stage->step[c] >= range[c].high));
    }
    EACH(c, 0, CONTROLS) {
        if (!within(stage->step[c], range[c]))
            continue;
        double inverse = -1 / model->curvature[V + c][V + c];
        EACH(j, 0, STATES) {
            stage->gain[c][j] = inverse * (model->curvature[j][V + c] +
                                           model->curvature[V][OMEGA] * stage->gain[1 - c][j]);
        }
    }
}

/* Minimises the model over the two controls. False if it has no minimum. */
static inline bool choose_policy(const Quadratic *model, const Sweep *sweep, size_t k,
                                 Stage *restrict stage) {
    double vv = model->curvature[V][V], ww = model->curvature[OMEGA][OMEGA];
    double vw = model->curvature[V][OMEGA], determinant = vv * ww - vw * vw;
    const Range range[CONTROLS] = {step_range(sweep, k, 0), step_range(sweep, k, 1)};
    double target[CONTROLS];
    if (vv > 0 && determinant > 0) {
        double inverse = 1 / determinant;
        target[0] = inverse * (vw * model->slope[OMEGA] - ww * model->slope[V]);
        target[1] = inverse * (vw * model->slope[V] - vv * model->slope[OMEGA]);
        if (within(target[0], range[0]) && within(target[1], range[1])) {
            stage->step[0] = target[0];
            stage->step[1] = target[1];
            EACH(j, 0, STATES) {
                double by_v = model->curvature[j][V], by_omega = model->curvature[j][OMEGA];
                stage->gain[0][j] = inverse * (vw * by_omega - ww * by_v);
                stage->gain[1][j] = inverse * (vw * by_v - vv * by_omega);
            }
            return true;
        }
    } else {
        /* Not convex, which does no harm along a control that is pressed against its limit. */
        EACH(c, 0, CONTROLS) {
            double pressed = model->slope[V + c] > 0 ? range[c].low : range[c].high;
            target[c] = fabs(pressed) < 1e-14 ? pressed : (range[c].low + range[c].high) / 2;
            if (isinf(pressed))
                target[c] = 0;
        }
    }
    if (!step_on_edge(model, range, target, stage->step))
        return false;
    limited_gains(model, sweep, k, range, stage);
    return true;
}

static inline double backward(const Sweep *sweep, const Scheme *scheme, Curvature curvature,
                              double damping) {
    Quadratic value = {0};
    double expected = 0;
    for (size_t k = sweep->count; k-- > 0;) {
        Stage *stage = &sweep->stages[k];
        add_pose_cost(&value, sweep, stage, &sweep->path[k + 1], curvature);

        Moves moves = moves_of(scheme, &sweep->path[k], stage->dt);
        Jacobian jacobian = jacobian_of(scheme, &moves);
        Quadratic model;
        pull_back_value(scheme, &jacobian, &value, &model);
        if (curvature == CURVATURE_EXACT)
            add_motion_curvature(scheme, &moves, (Vector){value.slope[X], value.slope[Y]}, &model);

        if (is_late(scheme) && k == sweep->horizon) {
            EACH(c, 0, CONTROLS) {
                stage->step[c] = 0;
                hold_control(stage, c, true);
            }
        } else {
            add_control_cost(&model, sweep, k, damping);
            if (!choose_policy(&model, sweep, k, stage))
                return NAN;
        }
        expected -= model_change(&model, stage->step);
        value_under_policy(&model, stage, &value);
    }
    return expected;
}

VECTORISED double sweep_backward(Sweep *sweep, Curvature curvature, double damping) {
    return sweep->transcription == TRANSCRIPTION_RK4
               ? backward(sweep, &held_control, curvature, damping)
               : backward(sweep, &linear_control, curvature, damping);
}
