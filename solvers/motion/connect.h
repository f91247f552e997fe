/* RRT-Connect (Kuffner and LaValle, ICRA 2000): a tree from the start and one from the goals grow
 * towards random postures and towards each other. */
#pragma once

#include "solvers/motion/probe.h"

/* `ends` holds the start and then the goals. Returns the index there of the goal that `route` leads
 * to; or 0 once the effort is spent, the task is cancelled or memory has run out. */
size_t connect_trees(Probe *probe, const JointRoute *ends, JointRoute *route);
