/* The stages of follower_step, which only it calls. `now` is the person as this step knows them. */
#pragma once

#include "solvers/follow/follower.h"

/* One call's view of the loop. */
typedef struct {
    const FollowSettings *settings;
    const FollowInput *input;
    const Sighting *sighting; /* or NULL */
    void *workspace;
    WatchdogInput watched;
    LeaderInput observed;
    RobotMotion motion; /* with surroundings */
    double ramp;        /* s over which this command may differ from the last */
} FollowStep;

static inline void step_obstruct(FollowOutput *output) {
    output->status = FOLLOW_HALTED;
    output->halt = DRIVE_OBSTRUCTED;
}

/* Holds, pursues or makes a detour, within the limits. Sets the command and the status. */
void step_pursue(Follower *follower, const FollowStep *step, const Approach *now,
                 FollowOutput *output);

/* These two need surroundings. The first gives the navigator this step's view, and takes NULL for
 * `now` while nobody is tracked. The second puts the command to the braking check. */
ScanHealth step_look_round(Follower *follower, FollowStep *step, const Approach *now);
void step_check_braking(const FollowStep *step, FollowOutput *output);
