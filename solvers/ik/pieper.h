/* Pieper's solution for three revolute axes that must put a point in its place. */
#pragma once

#include "solvers/robot/chain.h"

enum {
    PIEPER_MAX_ARMS = 8
};

/* Angles are whole turns about an axis: its own angle plus its joint's motion. */
typedef struct {
    size_t count;
    bool singular; /* one of the axes can take any angle */
    double angles[PIEPER_MAX_ARMS][3];
} PieperArms;

/* `hold` is the point in the third axis's frame, and `centre` its place in the first's. `size` is
 * the arm's. Answers may repeat, and may miss slightly. */
PieperArms pieper_solve(const Axis axes[3], double size, Vector3 hold, Vector3 centre);
