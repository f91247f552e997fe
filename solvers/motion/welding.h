/* The motion of a weld program: for each pass a transfer, an approach along the wire, a lead-in to
 * get up to speed, the weld, a run-out and a retraction.
 *
 * A layer of every seam is welded before the next. Each layer runs back the way that the last came,
 * with the same roll and branch where it can, so the cable never winds up. */
#pragma once

#include "solvers/motion/planner.h"
#include "solvers/motion/workpiece.h"

/* Moves are numbered layer * seam_count + seam. */
bool welding_plan(MotionPlanner *planner, const WeldProgram *program);
