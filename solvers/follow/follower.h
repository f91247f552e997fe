/* Drives a differential-drive robot after one person, a control period at a time.
 *
 * Each step brings what is known of the person up to date, predicts their path, and has the NMPC
 * solver track the poses that trail it. Rules that do not depend on the prediction or the solver
 * then bound the command. */
#pragma once

#include "solvers/drive/filter.h"
#include "solvers/drive/history.h"
#include "solvers/drive/watchdog.h"
#include "solvers/follow/crowd.h"
#include "solvers/follow/detour.h"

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
    bool settled; /* as near as its wheels' dead band lets it get: it does not even turn */
    double t;
    float period;    /* between steps, in seconds; 0 until known */
    Control command; /* the last */
    History history; /* empty without a delay */
    Watchdog watchdog;
    uint64_t target; /* the last id that was asked for */
    Leader leader;

    bool navigates;    /* the last step had surroundings, and the rest holds */
    PoseFilter filter; /* learns how the base answers commands, which decides where it can stop */
    Crowd crowd;
    Detour detour;
} Follower;

typedef struct {
    double t; /* not before the last step's */
    PlanarPose robot;
    Control velocity; /* as measured, or zeros */
    People people;
    bool reacquire, pause, resume;
    /* Both or neither. The step adds up to follower_spare_discs to the surroundings. */
    Surroundings *surroundings;
    Navigator *navigator;
} FollowInput;

typedef struct {
    FollowStatus status;
    DriveStatus halt; /* with FOLLOW_HALTED */
    Control command;
    double valid_for;
    SightingFate sighting;
    ScanHealth scan;
    bool located; /* the rest is known */
    double range, bearing, person_speed;
    bool outpaced;
} FollowOutput;

/* The paper's TurtleBot limits, with weights for following. */
NmpcConfig follower_default_config(void);

static inline size_t follower_spare_discs(const People *people) {
    return people->other_count + CROWD_CAPACITY + 1;
}

/* `workspace` has follower_workspace_size bytes, aligned for doubles, and keeps nothing. */
size_t follower_workspace_size(size_t horizon);
FollowOutput follower_step(Follower *follower, const FollowSettings *settings,
                           const FollowInput *input, void *workspace);

#define FOLLOWER_LAYOUT 3

/* Reading needs a zeroed follower, and takes any version up to FOLLOWER_LAYOUT. */
void follower_lay_out(Codec *codec, Follower *follower);
