/* Drives a differential-drive robot after one person, a control period at a time.
 *
 * Each step decides whether the sighting is the same person, predicts their path, and has the NMPC
 * solver track the poses that trail it. Rules that do not depend on the prediction or the solver
 * then bound the command. */
#pragma once

#include "solvers/follow/predictor.h"

#include <stdint.h>

typedef enum {
    FOLLOW_FOLLOWING,
    FOLLOW_WAITING, /* at the wanted distance, or for a sighting */
    FOLLOW_LOST,
} FollowStatus;

typedef enum {
    PHASE_NEW, /* no step yet */
    PHASE_SEARCHING,
    PHASE_PURSUING,
    PHASE_HOLDING, /* near enough: it only turns */
    PHASE_LOST,
} FollowPhase;

/* All that passes from step to step; it has no padding. Start from {0}. */
typedef struct {
    Tracker tracker;
    double t;
    Control command;
    float stranger_x, stranger_y; /* the last sighting refused, from the last accepted; or zeros */
    float period;                 /* between steps, in seconds; 0 until known */
    uint32_t phase;
} Follower;

typedef struct {
    const FollowModel *model;
    TrackerSettings tracker;
    NmpcConfig config; /* v_min is not above 0 */
    double distance;
    bool predicts; /* false aims at where the person is now */
} FollowSettings;

typedef struct {
    double t; /* not before the last step's */
    PlanarPose robot;
    const Vector2 *seen; /* or NULL */
    bool reacquire;
} FollowInput;

typedef struct {
    FollowStatus status;
    Control command;
    double valid_for;
    bool located; /* the next three are known */
    double range, bearing, person_speed;
    bool refused_sighting, outpaced;
} FollowOutput;

/* The paper's TurtleBot limits, with weights for following. */
NmpcConfig follower_default_config(void);

bool follower_is_sound(const Follower *follower);

/* `workspace` has follower_workspace_size bytes, aligned for doubles, and keeps nothing. */
size_t follower_workspace_size(size_t horizon);
FollowOutput follower_step(Follower *follower, const FollowSettings *settings,
                           const FollowInput *input, void *workspace);
