/* What a collision check needs to know of an arm, its load and its surroundings. */
#pragma once

#include "solvers/robot/body.h"
#include "solvers/robot/scene.h"

enum {
    COLLISION_MAX_ATTACHED = 64
};

/* Borrows all that it points to. */
typedef struct {
    const Chain *chain; /* the body's */
    const Body *body;
    const Scene *scene;   /* or NULL */
    BodySegment attached; /* what the tip carries; it may have no parts */
    double floor;         /* -INFINITY for none */
    size_t first_floored; /* the first segment that is checked against the floor */
    float clearance;
    float attached_clearances[CHAIN_MAX_AXES]; /* from each segment */
    uint64_t mounted; /* the set of attached parts that sit against the body's wrist */
} CollisionChecker;

/* A scene, unless NULL, replaces the body's floor. `attached` are in the last axis's frame.
 * Parts of the arm that are nearer than `clearance` even at home keep half of that gap instead. */
void collision_init(CollisionChecker *checker, const Body *body, const Scene *scene,
                    const BodyPart *attached, size_t attached_count, double clearance);

/* The furthest that any point of the arm or its load moves for each unit of a joint. */
double collision_lever(const CollisionChecker *checker, size_t joint);

/* The gap that two parts of the arm must keep. */
static inline float clearance_for(float clearance, float home_gap) {
    return clearance < home_gap ? clearance : home_gap / 2;
}

/* Whether an attached part is never checked against a segment. */
static inline bool is_mounted_on(const CollisionChecker *checker, size_t part, size_t segment) {
    return segment == checker->body->wrist && checker->mounted >> part & 1;
}
