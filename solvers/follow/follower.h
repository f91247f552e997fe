/* Drives a differential-drive robot after one person, a control period at a time.
 *
 * Each step brings what is known of the person up to date, predicts their path, and has the NMPC
 * solver track the poses that trail it. Rules that do not depend on the prediction or the solver
 * then bound the command. */
#pragma once

#include "solvers/drive/history.h"
#include "solvers/drive/watchdog.h"
#include "solvers/follow/leader.h"
#include "solvers/follow/people.h"
#include "solvers/follow/predictor.h"

#define FOLLOW_MAX_DELAY 2.0 /* s */

typedef enum {
    FOLLOW_FOLLOWING,
    FOLLOW_WAITING, /* at the wanted distance, or for a sighting */
    FOLLOW_LOST,
    FOLLOW_HALTED, /* for a reason that tracking shares */
} FollowStatus;

/* All that passes from step to step. Start from zero. */
typedef struct {
    bool started;
    bool holding; /* near enough: it only turns */
    double t;
    float period;    /* between steps, in seconds; 0 until known */
    Control command; /* the last */
    History history; /* empty without a delay */
    Watchdog watchdog;
    uint64_t target; /* the last id that was asked for */
    Leader leader;
} Follower;

typedef struct {
    const FollowModel *model;
    TrackerSettings tracker;
    NmpcConfig config; /* v_min is not above 0 */
    double distance;
    bool predicts; /* false aims at where the person is now */
    double delay;  /* s from the pose's measurement until the command takes effect */
} FollowSettings;

typedef struct {
    double t; /* not before the last step's */
    PlanarPose robot;
    Control velocity; /* as measured, or zeros */
    People people;
    bool reacquire, pause, resume;
} FollowInput;

typedef struct {
    FollowStatus status;
    DriveStatus halt; /* with FOLLOW_HALTED */
    Control command;
    double valid_for;
    SightingFate sighting;
    bool located; /* the rest is known */
    double range, bearing, person_speed;
    bool outpaced;
} FollowOutput;

/* The paper's TurtleBot limits, with weights for following. */
NmpcConfig follower_default_config(void);

/* `workspace` has follower_workspace_size bytes, aligned for doubles, and keeps nothing. */
size_t follower_workspace_size(size_t horizon);
FollowOutput follower_step(Follower *follower, const FollowSettings *settings,
                           const FollowInput *input, void *workspace);

#define FOLLOWER_LAYOUT 2

/* Reading needs a zeroed follower, and takes any version up to FOLLOWER_LAYOUT. */
void follower_lay_out(Codec *codec, Follower *follower);
