/* The paper's five controllers. They minimise its J from the measured pose, with no filter. */
#pragma once

#include "solvers/nmpc/controllers.h"

size_t paper_size(size_t horizon);
Controller paper_init(void *memory, const ControllerChoice *choice, const Task *task);

/* The RK4 problem of one step. The paper leaves the first control free of the last command; they
 * are tied only where an acceleration limit requires it. */
NmpcProblem paper_problem(const ControlRequest *request);
