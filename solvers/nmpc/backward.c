/* The backward pass: carries a quadratic model of the cost from the last stage to the first. */
#include "solvers/dispatch.h"
#include "solvers/nmpc/feedback.h"

/* How the pose at a stage's end changes with the variables from THETA on. */
typedef struct {
    Vector2 move[VARIABLES];
    Mix turn;
} Jacobian;

static inline void add_pose_cost(Quadratic *value, const Sweep *sweep, const Stage *stage,
                                 const Knot *knot, Curvature curvature) {
    double weight = 2 * stage->position_weight;
    Vector2 error = {vector2_dot(stage->heading, knot->heading),
                     vector2_cross(stage->heading, knot->heading)};
    double bend = heading_curvature(&sweep->weights, error);
    value->slope[X] += weight * (knot->pose.x - stage->place.x);
    value->slope[Y] += weight * (knot->pose.y - stage->place.y);
    value->slope[THETA] += heading_slope(&sweep->weights, error);
    value->curvature[X][X] += weight;
    value->curvature[Y][Y] += weight;
    value->curvature[THETA][THETA] += curvature == CURVATURE_EXACT ? bend : larger(bend, 0);
}

static inline void add_penalty(Quadratic *value, const PoseCost *penalty) {
    EACH(i, X, THETA + 1) {
        value->slope[i] += penalty->slope[i];
        EACH(j, i, THETA + 1) {
            value->curvature[i][j] += penalty->curvature[i][j];
        }
    }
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
    Vector2 heading[SAMPLES];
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
        Vector2 sum = {0, 0};
        EACH(s, 0, SAMPLES) {
            Vector2 heading = moves->heading[s];
            double longer = distance_share(scheme, s, i), turn = turn_share(scheme, s, i);
            if (longer != 0)
                sum = (Vector2){sum.x + longer * heading.x, sum.y + longer * heading.y};
            double aside = turn * moves->distance[s];
            if (turn != 0)
                sum = (Vector2){sum.x - aside * heading.y, sum.y + aside * heading.x};
        }
        jacobian.move[i] = (Vector2){sum.x * time_factor(moves, i), sum.y * time_factor(moves, i)};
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
static inline void add_motion_curvature(const Scheme *scheme, const Moves *moves, Vector2 pull,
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
                    sum -= twice * (moves->distance[s] * vector2_dot(moves->heading[s], pull));
                if (once != 0)
                    sum += once * vector2_cross(moves->heading[s], pull);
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

static inline double backward(const Sweep *sweep, const Scheme *scheme, Curvature curvature,
                              double damping) {
    Quadratic value = {0};
    double expected = 0;
    for (size_t k = sweep->count; k-- > 0;) {
        Stage *stage = &sweep->stages[k];
        add_pose_cost(&value, sweep, stage, &sweep->path[k + 1], curvature);
        if (sweep->penalty)
            add_penalty(&value, &sweep->penalties[k]);

        Moves moves = moves_of(scheme, &sweep->path[k], stage->dt);
        Jacobian jacobian = jacobian_of(scheme, &moves);
        Quadratic model;
        pull_back_value(scheme, &jacobian, &value, &model);
        if (curvature == CURVATURE_EXACT)
            add_motion_curvature(scheme, &moves, (Vector2){value.slope[X], value.slope[Y]}, &model);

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
