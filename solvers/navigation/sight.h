/* A scan placed in the world: what its beams hit, and the space that they passed through. */
#pragma once

#include "solvers/navigation/surroundings.h"

typedef struct {
    const LaserScan *scan;
    Vector2 sensor;
    Vector2 first; /* the unit vector of the first beam */
    bool is_ring;  /* the last beam lies beside the first */
    bool is_blind; /* no beam says anything */
    bool has_gaps; /* some beam says nothing */
    size_t hit_count;
    Vector2 hits[SCAN_MAX_BEAMS];
    /* How far each beam is known to be free; NaN if it says nothing, or hit the robot itself. */
    float free[SCAN_MAX_BEAMS];
} Sight;

typedef enum {
    SIGHT_FREE,
    SIGHT_HIDDEN, /* behind something, or out of range */
    SIGHT_SILENT, /* where the beams say nothing */
    SIGHT_OUTSIDE /* the field of view */
} Visibility;

/* Whether a working beam points there. */
static inline bool is_in_view(Visibility visibility) {
    return visibility == SIGHT_FREE || visibility == SIGHT_HIDDEN;
}

/* `robot` is its pose when the scan was taken. The sight borrows the scan. */
void sight_take(Sight *sight, const LaserScan *scan, PlanarPose robot, const Footprint *footprint);

/* Silent beams that could hide no post are taken to be as free as those on either side. */
Visibility sight_of(const Sight *sight, Vector2 point);

/* Metres for which the sector from `beam` to the next is free. */
double sight_free_range(const Sight *sight, size_t beam);

/* Metres that the beams go on past a point, negative if they end short of it. NaN where they say
 * nothing. */
double sight_beyond(const Sight *sight, Vector2 point);

/* Whether the beams reach a point that was hit before, so that this scan replaces it. */
bool sight_supersedes(const Sight *sight, Vector2 point);
