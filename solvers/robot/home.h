/* A posture to rest in, and the floor, for an arm whose files give neither. */
#pragma once

#include "solvers/robot/body.h"
#include "solvers/robot/reach.h"

/* Sets the chain's home: facing forwards, half stretched, elbow up and tool down, as nearly as the
 * arm can be while it is free of itself and of the body's floor. */
void home_choose(Chain *chain, const Reach *reach, const Body *body);

/* Whether the arm at home stays above a floor at that height. */
bool home_is_above(const Body *body, double floor);
