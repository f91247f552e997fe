/* What a path does with the freedom that its targets leave: it stays near the posture that it began
 * in, so that a lap ends where it started, and gives way to joint limits and singularities. */
#pragma once

#include "solvers/ik/problem.h"

typedef struct {
    const IkProblem *problem;
    size_t ranks[2]; /* of the Jacobian away from singularities; without and with an orientation */
    bool is_anchored;
    double anchor[CHAIN_MAX_JOINTS];
} Steering;

void steering_init(Steering *steering, const IkProblem *problem);
void steering_anchor(Steering *steering, const double *joints);

/* Sets the joints from which to descend to the next target. They differ from `joints` by a move
 * that keeps the tip in place, and is no longer than the step to the target. False if the arm has
 * no such freedom. */
bool steering_lead(const Steering *steering, const double *joints, const IkTarget *target,
                   double *start);

/* Takes out of a small joint move, in ik_joint_units, all that would move the tip. */
void steering_project(const Steering *steering, const double *joints, bool oriented, double *move);

/* Whether some small motion of the tip takes a large one of the joints. */
bool steering_is_near_singularity(const Steering *steering, const double *joints, bool oriented);
