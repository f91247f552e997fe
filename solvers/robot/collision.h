/* Whether an arm touches itself, the floor or its scene, for eight postures at once.
 *
 * "Free" is always safe: meshes are covered by spheres that stand out by about 2 mm, boxes,
 * cylinders and spheres are exact, and rounding counts against the arm. Nothing here allocates,
 * and any number of threads may share a checker. */
#pragma once

#include "solvers/robot/body.h"
#include "solvers/robot/scene.h"

enum {
    COLLISION_MAX_ATTACHED = 64
};

/* Borrows all that it points to. */
typedef struct {
    const Chain *chain;
    const Body *body;
    const Scene *scene;   /* or NULL */
    BodySegment attached; /* what the tip carries; it may have no parts */
    double floor;         /* -INFINITY for none */
    size_t first_floored; /* the first segment that is checked against the floor */
    float clearance;
    float attached_clearances[CHAIN_MAX_AXES]; /* from each segment */
    uint64_t mounted; /* the set of attached parts that sit against the last segment but one */
} CollisionChecker;

/* Two links, or a link and "floor" or an object. */
typedef struct {
    const char *first, *second;
    bool tip_alone; /* it follows from the tip's pose, whatever the joints */
} Collision;

/* In each lane, the postures  joints + t * half_move + e  for all |t| <= 1 and |e[j]| <= slack[j].
 * Each array has an item for each joint. Prismatic joints must stay within their limits. */
typedef struct {
    const Floats *joints;
    const Floats *half_move; /* or NULL */
    const Floats *slack;     /* or NULL; only with half_move */
} Postures;

/* A scene, unless NULL, replaces the body's floor. `attached` are in the last axis's frame.
 * Parts of the arm that are nearer than `clearance` even at home keep half of that gap instead. */
void collision_init(CollisionChecker *checker, const Chain *chain, const Body *body,
                    const Scene *scene, const BodyPart *attached, size_t attached_count,
                    double clearance);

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

/* A lower bound, within `most` / 64, on how much more clearance the posture has than is asked for.
 * From 0 to `most`. */
double collision_room(const CollisionChecker *checker, const double *joints, double most);

/* The furthest that any point of the arm or its load moves for each unit of a joint. */
double collision_lever(const CollisionChecker *checker, size_t joint);
