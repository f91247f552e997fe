/* The default controller. It adds the reference's own motion as feed-forward and charges only for
 * departures from it, ties those to the last command, and plans for the robot as the filter has
 * learned it. It starts each solve from the feed-forward, so it carries no plan between calls. */
#pragma once

#include "solvers/drive/controller.h"
#include "solvers/nmpc/solver.h"

/* The paper's horizon and limits, with this controller's weights. */
NmpcConfig adaptive_default_config(void);

size_t adaptive_size(size_t horizon);

/* Sets it up in adaptive_size bytes of the caller's memory. There is nothing to destroy. */
Controller adaptive_init(void *memory, size_t horizon, SolverKind kind, const Task *task);
