/* A stance is a way to weld a pass: a roll of the torch about its wire, and a branch of the arm.
 *
 * They are handed out best first. A good one is near to where the arm is, and along the whole pass
 * is free, moves the joints little and evenly, and keeps them from their limits. That is judged at
 * a few stations, and only for as many stances as it takes to know the best. */
#pragma once

#include "solvers/motion/planner.h"
#include "solvers/motion/seam.h"

typedef struct {
    TorchRoll roll;
    double joints[CHAIN_MAX_JOINTS]; /* at the start of the pass */
    double cost;                     /* a lower bound, until it is `surveyed` */
    bool surveyed;
} Stance;

typedef struct {
    const MotionPlanner *planner;
    const SeamPass *pass;
    Buffer stances;
    bool widened; /* it has every branch, and not only the one that the arm is nearest to */
} StanceQueue;

/* The planner's problem, for a torch that rolls by this rule. */
IkProblem stance_problem(const MotionPlanner *planner, RollRule rule);

/* False, with a failure, if the start of the pass is out of reach. Release it in any case. */
bool stances_find(StanceQueue *queue, MotionPlanner *planner, const SeamPass *pass);
void stances_release(StanceQueue *queue);

/* False when none is left. */
bool stances_take(StanceQueue *queue, Stance *stance);
