/* The people who are not followed. A tracker gives only their positions, so their velocities are
 * estimated here, and they are remembered for a moment when they drop out of its view. */
#pragma once

#include "solvers/follow/leader.h"
#include "solvers/follow/people.h"
#include "solvers/navigation/surroundings.h"

#define CROWD_PATIENCE 2.0 /* s for which someone unseen is remembered */

enum {
    CROWD_CAPACITY = 12 /* the nearest; any others are taken to stand */
};

typedef struct {
    uint32_t id;
    uint32_t fingerprint; /* of the position as it was given */
    Vector2 seen;
    TrackFilter filter;
    float radius;
    float age; /* s since that sighting came */
} Passerby;

/* Start from zero. */
typedef struct {
    uint8_t count;
    float lateness; /* s by which their sightings come late */
    Passerby members[CROWD_CAPACITY];
} Crowd;

/* Takes in a step's people, which the leader has seen already, and writes a disc for everyone.
 * `discs` has room for the others and CROWD_CAPACITY more; returns how many there are. */
size_t crowd_observe(Crowd *crowd, const People *people, const Leader *leader,
                     const LeaderInput *input, MovingDisc *discs);
