/* The follower among obstacles. While the person's trail is free, the usual pursuit drives. When it
 * is not, the navigator passes what stands on it or, failing that, finds its own way to them. */
#pragma once

#include "solvers/follow/approach.h"
#include "solvers/navigation/navigator.h"

#define DETOUR_RETRY_TIME 0.5 /* s of being obstructed before the other way is tried */

/* Start from zero. */
typedef struct {
    bool seeks;           /* the person, and not their trail */
    float obstructed_for; /* s */
} Detour;

/* Adds the person to the discs, which have room, so that the laser's hits on their legs are not
 * taken for a wall. */
void detour_add_person(Surroundings *surroundings, const Approach *now);

/* `aim` is the distance to keep. The navigator has observed this step. `trail` is the leader's,
 * and is dropped when the robot has got to them by another way. */
Guidance detour_guide(Detour *detour, Navigator *navigator, Trail *trail, const Approach *now,
                      double aim);

/* Called in place of detour_guide at a step in which the robot has no need to go anywhere. */
void detour_rest(Detour *detour, Navigator *navigator);
