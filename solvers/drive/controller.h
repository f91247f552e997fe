/* What a loop asks of a controller: one command that tracks a reference close by. */
#pragma once

#include "solvers/nmpc/problem.h"

/* How the robot answers commands. */
typedef struct {
    Control gain;   /* it moves at these times each */
    double veer;    /* rad that it turns unasked for each metre commanded, as with unequal wheels */
    double lag;     /* s by which its direction of travel trails its heading */
    Vector2 offset; /* m from its turning centre to the pose's origin, forwards and to the left */
} BaseResponse;

/* A motion is the turn rate, and the forward speed of the pose's origin. */
static inline Control response_motion(const BaseResponse *response, Control command) {
    double omega = response->gain.omega * command.omega + response->veer * command.v;
    return (Control){response->gain.v * command.v - response->offset.y * omega, omega};
}

static inline Control response_command(const BaseResponse *response, Control motion) {
    double v = (motion.v + response->offset.y * motion.omega) / response->gain.v;
    return (Control){v, (motion.omega - response->veer * v) / response->gain.omega};
}

typedef struct {
    const NmpcConfig *config;
    PlanarPose pose;             /* as measured, or as filtered for a controller that `adapts` */
    const PlanarPose *reference; /* N + 1, the first for now */
    double noise;                /* m: the sensor's standard deviation, as told or estimated */

    /* The rest serves a controller that `adapts`. */
    BaseResponse response;
    double elapsed, period; /* s since the last call and, probably, until the next */
    Control feedforward;    /* what the reference needs of the robot over that period */
    bool has_previous;
    Control previous, previous_feedforward; /* the last command, and the last call's feed-forward */
} ControlRequest;

typedef struct {
    Control command; /* the loop brings it within limits */
    int iterations;
    bool fallback; /* a network handed this step to the solver */

    /* Room for N controls, in and out. A controller that leaves `has_plan` true finds them here at
     * its next call, moved on by the time that has passed and rounded to floats. */
    Control *plan;
    bool has_plan;
} ControlAnswer;

/* It keeps nothing between calls but the plan: `context` holds only scratch space and constants,
 * and belongs to one thread at a time. */
typedef struct {
    /* False if the solve failed; the loop then brakes. */
    bool (*command)(void *context, const ControlRequest *request, ControlAnswer *answer);
    void *context;
    /* False for the paper's controllers. They get the measured pose and, on a shape or timed
     * points, the plain reference however far off the robot is. */
    bool adapts;
} Controller;
