/* The seams of a weld/plan request. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/motion/seam.h"

#define SEAM_MAX_STANDOFF 0.5

/* Reads `seams`, and moves them by `frame` into the robot's. A standoff that neither the seam nor
 * the request gives is NaN. They live as long as the call; NULL with a problem. */
Seam *seams_read(const Field *request, size_t *count);
