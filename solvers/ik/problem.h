/* What every inverse-kinematics method works on, and what it answers. */
#pragma once

#include "solvers/ik/seeds.h"
#include "solvers/robot/collision.h"

#include <stdint.h>

/* A chain with what is worked out once for it. */
typedef struct {
    Chain chain;
    Body body; /* its memory is the owner's */
    Reach reach;
    bool closed_form; /* it suits the arm */
    SeedTable *seeds; /* NULL where the chain suits none */
} Arm;

/* Once the chain has its home, and the reach is measured. False when memory runs out. */
bool arm_prepare(Arm *arm);
void arm_release(Arm *arm);

enum {
    POSE_AXES = 6 /* along x, y and z, then about them */
};

/* An answer must meet them all; those that do not apply are infinite. */
typedef struct {
    double position, rotation;
    double axes[POSE_AXES]; /* in the target's frame */
} Tolerance;

typedef struct {
    const Arm *arm;
    Frame tip;                      /* the chain's, with the request's tool */
    Range bounds[CHAIN_MAX_JOINTS]; /* within the limits */
    Tolerance tolerance;
    bool free_tool_axis;  /* the turn about the tip's z does not matter */
    double turn_rounding; /* radians that an answer may lose when it is moved by whole turns */
    uint64_t seed;
    const CollisionChecker *checker; /* or NULL, to take any posture */
} IkProblem;

typedef struct {
    Frame pose;
    bool oriented; /* otherwise the rotation is the identity, and does not matter */
} IkTarget;

/* Joints within the bounds, and how they fare in a forward pass. */
typedef struct {
    bool solved;
    bool collides; /* it reaches the target, and is not solved only because of `collision` */
    Collision collision;
    double cost; /* orders the attempts at one target; lower is better */
    double position_error, rotation_error;
    double joints[CHAIN_MAX_JOINTS];
} IkFit;

Tolerance tolerance_of(double position, double rotation);

/* The arm's own tip and limits, and a tolerance of 1e-6. */
void ik_problem_init(IkProblem *problem, const Arm *arm);

/* The lever at which a rotation counts as much as a shift. */
double ik_lever(const IkProblem *problem);

/* How far a joint moves to count as much as a radian. */
static inline double ik_joint_unit(const IkProblem *problem, size_t j) {
    return problem->arm->chain.joints[j].prismatic ? ik_lever(problem) : 1;
}

/* The first axis's frame as the target sees it. The forward pass from there ends at the error. */
static inline Frame ik_view(const IkProblem *problem, const IkTarget *target) {
    return frame_between(&target->pose, &problem->arm->chain.base);
}

/* The wrist that the target asks for, as seeds_locate takes it. */
Frame ik_wrist(const IkProblem *problem, const Frame *view);

/* True only if no joint values can reach the target. */
bool ik_beyond_reach(const IkProblem *problem, const IkTarget *target, const Frame *wrist);

/* The posture that answers are to be near: `start`, or else home. */
static inline const double *ik_reference(const IkProblem *problem, const double *start) {
    return start ? start : problem->arm->chain.home;
}

/* Marks those of the solved fits that collide, if the problem has a checker. */
void ik_check_fits(const IkProblem *problem, IkFit *const *fits, size_t count);

/* How many of the pose's six freedoms a target fixes. */
static inline size_t ik_task_size(const IkProblem *problem, bool oriented) {
    return oriented ? POSE_AXES - problem->free_tool_axis : 3;
}

/* What ik_nearest_turns may lose to rounding, if the reference is wound up far. */
double ik_turn_rounding(const IkProblem *problem, const double *reference);

/* Shifts joints by whole turns, within the bounds, to lie nearest to `reference`. */
void ik_nearest_turns(const IkProblem *problem, const double *reference, double *joints);
