/* One step of the unicycle under either transcription.
 *
 * The heading does not depend on the position, so both reduce to Simpson's rule: the robot moves
 * along its headings at the start, middle and end of the step. They differ only in how the speed
 * and the turn at those three samples mix the controls at the step's two ends. */
#pragma once

#include "solvers/nmpc/problem.h"
#include "solvers/scalar.h"

typedef struct {
    double earlier, later;
} Mix;

enum {
    SAMPLE_START,
    SAMPLE_MIDDLE,
    SAMPLE_END,
    SAMPLES
};

/* Per unit of time: the distance covered along each sample's heading, and the turn up to it. */
typedef struct {
    Mix distance[SAMPLES], turn[SAMPLES];
} Scheme;

static const Scheme held_control = {
    .distance = {{0, 1.0 / 6}, {0, 2.0 / 3}, {0, 1.0 / 6}},
    .turn = {{0, 0}, {0, 0.5}, {0, 1}},
};

static const Scheme linear_control = {
    .distance = {{1.0 / 6, 0}, {1.0 / 3, 1.0 / 3}, {0, 1.0 / 6}},
    .turn = {{0, 0}, {0.375, 0.125}, {0.5, 0.5}},
};

/* The robot at the end of a step. */
typedef struct {
    PlanarPose pose;
    Control control;         /* the later of the step's two */
    Vector2 heading, middle; /* unit vectors: now, and half a step ago */
} Knot;

static inline Control control_minus(Control a, Control b) {
    return (Control){a.v - b.v, a.omega - b.omega};
}

/* With a constant scheme the tests fold away, which a product with zero would not. */
static inline double mix(Mix share, double earlier, double later) {
    if (share.earlier == 0)
        return share.later == 0 ? 0 : share.later * later;
    return share.later == 0 ? share.earlier * earlier
                            : share.earlier * earlier + share.later * later;
}

static inline Knot knot_at(PlanarPose pose) {
    return (Knot){.pose = pose, .heading = direction_of(pose.theta)};
}

static inline Knot motion_advance(const Scheme *scheme, const Knot *from, Control control,
                                  double dt) {
    Mix first = scheme->turn[SAMPLE_MIDDLE], whole = scheme->turn[SAMPLE_END];
    Mix second = {whole.earlier - first.earlier, whole.later - first.later};
    double earlier = dt * from->control.omega, later = dt * control.omega;

    Knot to = {.pose = from->pose, .control = control};
    to.pose.theta += mix(whole, earlier, later);
    to.middle = vector2_turned(from->heading, direction_of(mix(first, earlier, later)));
    to.heading = vector2_turned(to.middle, direction_of(mix(second, earlier, later)));
    const Vector2 headings[SAMPLES] = {from->heading, to.middle, to.heading};
    for (int i = 0; i < SAMPLES; i++) {
        double distance = mix(scheme->distance[i], dt * from->control.v, dt * control.v);
        to.pose.x += distance * headings[i].x;
        to.pose.y += distance * headings[i].y;
    }
    return to;
}

/* From node k of the problem to the next. */
static inline Knot motion_next_node(const NmpcProblem *problem, const Knot *node,
                                    const Control *controls, size_t k) {
    const NmpcConfig *config = &problem->config;
    if (problem->transcription == TRANSCRIPTION_RK4)
        return motion_advance(&held_control, node, controls[k], config->dt);
    Knot from = *node;
    from.control = controls[k];
    Control later = controls[k + 1 < config->horizon ? k + 1 : k];
    return motion_advance(&linear_control, &from, later, config->dt);
}

/* H(e). Half the squared chord is 1 - cos e without its cancellation. */
static inline double heading_cost(const NmpcWeights *weights, Vector2 heading, Vector2 wanted) {
    double chord = square(heading.x - wanted.x) + square(heading.y - wanted.y);
    return weights->heading_cos / 2 * chord +
           weights->heading_sin * square(vector2_cross(wanted, heading));
}

/* H'(e) and H''(e), from (cos e, sin e). */
static inline double heading_slope(const NmpcWeights *weights, Vector2 error) {
    return error.y * (weights->heading_cos + 2 * weights->heading_sin * error.x);
}

static inline double heading_curvature(const NmpcWeights *weights, Vector2 error) {
    return weights->heading_cos * error.x +
           2 * weights->heading_sin * (square(error.x) - square(error.y));
}
