/* One stage of the backward pass: from a quadratic model of the cost to the best policy within the
 * limits, and the value of the state under it. Inline, so that the model stays in registers. */
#pragma once

#include "solvers/nmpc/sweep.h"

/* A quadratic model of the cost from here on. Only the upper triangle is kept. The value of a
 * state uses the first STATES variables. */
typedef struct {
    double slope[VARIABLES], curvature[VARIABLES][VARIABLES];
} Quadratic;

static inline double entry(const Quadratic *model, int i, int j) {
    return i <= j ? model->curvature[i][j] : model->curvature[j][i];
}

/* Whether the limit that stops a step is on acceleration, and so moves with the earlier control. */
static inline bool follows_earlier(const Sweep *sweep, size_t k, int c, bool upper) {
    const Channel *channel = &sweep_channels(sweep, k)[c];
    double earlier = control_part(sweep->path[k].control, c);
    return upper ? earlier + channel->change < channel->high
                 : earlier - channel->change > channel->low;
}

static inline bool within(double value, ControlBounds range) {
    return value > range.low && value < range.high;
}

static inline double model_change(const Quadratic *model, const double step[CONTROLS]) {
    return step[0] * (model->slope[V] + model->curvature[V][V] / 2 * step[0] +
                      model->curvature[V][OMEGA] * step[1]) +
           step[1] * (model->slope[OMEGA] + model->curvature[OMEGA][OMEGA] / 2 * step[1]);
}

/* Minimises the model over the box of steps, when the minimum lies on an edge. `target` is where
 * each control would go without limits. False if no edge holds a minimum. */
static inline bool step_on_edge(const Quadratic *model, const ControlBounds range[CONTROLS],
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
                                 const ControlBounds range[CONTROLS], Stage *stage) {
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
    const ControlBounds range[CONTROLS] = {step_range(sweep, k, 0), step_range(sweep, k, 1)};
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
