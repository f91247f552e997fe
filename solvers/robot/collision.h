/* Whether an arm touches itself, the floor or its scene, for eight postures at once.
 *
 * "Free" is always safe: meshes are covered by spheres that stand out by about 2 mm, boxes,
 * cylinders and spheres are exact, and rounding counts against the arm. Nothing here allocates,
 * and any number of threads may share a checker. */
#pragma once

#include "solvers/robot/checker.h"
#include "solvers/robot/postures.h"

/* Two links, or a link and "floor" or an object. */
typedef struct {
    const char *first, *second;
    bool tip_alone; /* it follows from the tip's pose, whatever the joints */
} Collision;

/* Of the set `lanes`, those that are not proved free. A posture alone is then in collision; a move
 * may only be too long to prove, and its halves may pass. `collisions`, unless NULL, gets the cause
 * for each such lane. It is fastest when the other lanes hold postures like these. */
unsigned collision_lanes(const CollisionChecker *checker, const Postures *postures, unsigned lanes,
                         Collision collisions[FLOAT_LANES]);

/* Whether any of all eight lanes is not proved free. It stops at the first. */
bool collision_any(const CollisionChecker *checker, const Postures *postures);

/* As collision_lanes, for one to eight joint vectors. */
unsigned collision_each(const CollisionChecker *checker, const double *const *joints, size_t count,
                        Collision collisions[FLOAT_LANES]);

/* `collision` may be NULL. */
bool collision_at(const CollisionChecker *checker, const double *joints, Collision *collision);
