/* The optimal control problem of a differential-drive robot. Metres, seconds and radians.
 *
 * With d_k the distance from pose k to reference k, e_k the heading error, (p_k, w_k) control k
 * less its feed-forward, and H(e) = heading_cos (1 - cos e) + heading_sin sin^2 e, it minimises
 *
 *     sum over k < N of  position d_k^2 + H(e_k) + v p_k^2 + omega w_k^2
 *                        + v_rate (p_k - p_k-1)^2 + omega_rate (w_k - w_k-1)^2
 *     + terminal d_N^2 + H(e_N)
 *
 * over N controls within the limits. The rate terms and acceleration limits apply at k = 0 only
 * when there is a previous control. Without feed-forward and v_rate, this is the paper's J. */
#pragma once

#include "solvers/geometry/planar_pose.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    NMPC_MAX_HORIZON = 500
};

typedef struct {
    double v, omega;
} Control;

typedef struct {
    double v_min, v_max, omega_max;
    double accel_max, alpha_max; /* m/s^2 and rad/s^2, above 0; INFINITY for none */
    /* The solver ignores these; a control loop keeps them (drive/limits.h). 0 for none. */
    double decel_max, lateral_accel_max; /* m/s^2; without the first, accel_max bounds braking */
    double wheel_track, wheel_speed_max; /* m and m/s; the second needs the first */
} NmpcLimits;

/* None is negative. */
typedef struct {
    double position, terminal, heading_cos, heading_sin;
    double v, omega, v_rate, omega_rate;
} NmpcWeights;

typedef struct {
    size_t horizon; /* N, from 1 to NMPC_MAX_HORIZON */
    double dt;
    NmpcLimits limits;
    NmpcWeights weights;
} NmpcConfig;

/* The paper's values, for a TurtleBot3 Burger. */
extern const NmpcConfig nmpc_paper_config;

typedef enum {
    TRANSCRIPTION_RK4,             /* each control is held for its step */
    TRANSCRIPTION_HERMITE_SIMPSON, /* controls are linear between nodes; the last is held */
} Transcription;

/* A cost with its derivatives by x, y and theta. The curvature is positive semidefinite, and only
 * its upper triangle is read. */
typedef struct {
    double value, slope[3], curvature[3][3];
} PoseCost;

/* A further cost on poses 1 to N, such as for nearing an obstacle. Only the Riccati solver takes
 * one, under RK4. */
typedef struct {
    /* For the pose of that node, whose place is given from the problem's state. */
    void (*evaluate)(void *context, size_t node, Vector2 place, Vector2 heading, PoseCost *cost);
    void *context;
    PoseCost *scratch; /* room for 2 N */
} NmpcPenalty;

typedef struct {
    NmpcConfig config;
    Transcription transcription;
    PlanarPose state;
    const PlanarPose *reference; /* N + 1, the first for now; headings may be any turn apart */
    const Control *feedforward;  /* N, or NULL for zeros */
    bool has_previous;
    Control previous, previous_feedforward; /* step -1; `previous` may be outside the limits */
    /* The Riccati solver stops when about the square of this share of the cost is left to gain.
     * 0 stands for 1e-7. */
    double tolerance;
    const NmpcPenalty *penalty; /* or NULL */
} NmpcProblem;

/* One classical Runge-Kutta step with the control held. The heading is not wrapped. */
PlanarPose nmpc_rk4_step(PlanarPose pose, Control control, double dt);

/* Writes the N + 1 poses that the controls lead through, starting with the state. */
void nmpc_predict(const NmpcProblem *problem, const Control *controls, PlanarPose *states);

double nmpc_cost(const NmpcProblem *problem, const Control *controls);

/* The allowed control nearest to `wanted`, `dt` after `previous` (which may be NULL). Where the
 * two kinds of limit conflict, those on speed win. */
Control nmpc_limit(const NmpcLimits *limits, Control wanted, const Control *previous, double dt);

/* Applies nmpc_limit to each of the N controls in turn. */
void nmpc_limit_all(const NmpcProblem *problem, Control *controls);

/* Turns a solution into the next step's guess: drops the first control and repeats the last. */
void nmpc_shift(Control *controls, size_t horizon);
