/* The moves that a motion is made of. Each starts at the planner's last waypoint. */
#pragma once

#include "solvers/motion/planner.h"

typedef enum {
    MOVE_FREE,
    MOVE_LINE,
    MOVE_ARC
} MoveKind;

typedef struct {
    MoveKind kind;
    const double *joints; /* the goal; or NULL, and it is `to` */
    IkTarget to, via;
    double speed;   /* of the tool; infinite for as fast as the limits allow */
    bool passes;    /* the corner with the next move, which like this one is free, is rounded */
    bool from_rest; /* even if it goes straight on from the last move */
} MotionMove;

bool moves_plan(MotionPlanner *planner, const MotionMove *moves, size_t count);

/* Follows a line or an arc, and proves it free. */
bool move_along(MotionPlanner *planner, const MotionMove *move);
