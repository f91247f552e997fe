/* What is known of the one who is followed: which sightings are theirs and when they were made,
 * where they are going and have walked, and whether they are lost. */
#pragma once

#include "solvers/follow/feed.h"
#include "solvers/follow/latency.h"
#include "solvers/follow/trail.h"

#define LONGEST_CORNER 4.0 /* s for which a corner may excuse their absence */

typedef enum {
    LEADER_AWAITED, /* not seen yet */
    LEADER_TRACKED,
    LEADER_LOST,
} LeaderState;

/* Start from zero. */
typedef struct {
    uint8_t state;
    Feed feed;
    PoseLog poses; /* empty until a sighting comes in the robot's frame */
    LatencyEstimate estimate;

    /* The rest holds while they are tracked. */
    Tracker tracker;
    Trail trail;
    double heard;      /* when their last sighting came */
    float lateness;    /* s by which that sighting was late */
    float latency;     /* s by which the tracker's clock is thought to be late */
    float excused;     /* s since then in which a corner hid them */
    float stranger[2]; /* the last sighting refused, from the last accepted; or zeros */
} Leader;

typedef struct {
    double t, elapsed, period; /* now, since the last call, and between calls */
    PlanarPose robot;
    const Sighting *sighting; /* or NULL */
    TrackerSettings tracker;
    bool relative; /* sightings, of anyone, come in the robot's frame */
    bool reacquire;
    bool driving;   /* the robot was last told to move */
    bool was_stale; /* an input was frozen at the last call, so their absence proves nothing */
} LeaderInput;

typedef enum {
    SIGHTING_NONE, /* or no news */
    SIGHTING_TAKEN,
    SIGHTING_REFUSED, /* somebody else's */
    SIGHTING_TOO_OLD,
} SightingFate;

/* Call it at every step. */
SightingFate leader_observe(Leader *leader, const LeaderInput *input);

/* When and where a sighting that comes at `t` was made, whoever it is of. */
double leader_time_made(const Leader *leader, const Sighting *sighting, double t);
Vector2 leader_place(const Leader *leader, const Sighting *sighting, double t);

/* Seconds since their last sighting was made. */
static inline double leader_age(const Leader *leader, double t) {
    return t - leader->tracker.t + leader->latency;
}

/* Seconds since it came, less those in which a corner hid them. */
static inline double leader_unseen(const Leader *leader, double t) {
    return t - leader->heard - leader->excused;
}

/* Whether the next sighting should have come by now. */
bool leader_is_overdue(const Leader *leader, double t);

static inline double leader_noise(const Leader *leader) {
    return sqrt((double)leader->tracker.variance);
}

/* Whether somebody else was seen in their place, and where. */
bool leader_stranger(const Leader *leader, Vector2 *place);
