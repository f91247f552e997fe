/* A goal at which the robot has no room to turn, such as one beside a wall, has to be entered along
 * a line on which its body fits. */
#pragma once

#include "solvers/navigation/perception.h"

typedef struct {
    Vector2 entrance; /* from which the robot drives straight to the goal */
    double gap;       /* m: the least on that line */
    bool entered;     /* the robot is on it */
} Berth;

/* `heading` is the one wanted at the goal, or NULL. False if the goal needs no such care, is not
 * near enough to tell, or has no line that fits. */
bool berth_find(const LocalView *view, Vector2 goal, const double *heading, Berth *berth);
