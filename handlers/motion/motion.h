/* What motion/plan and weld/plan share: the arm, its start and its limits going in, and the status,
 * waypoints and trajectory coming out. */
#pragma once

#include "handlers/robot/cell.h"
#include "solvers/motion/samples.h"

/* For call_fields. */
#define MOTION_FIELDS CELL_FIELDS " start limits dt effort"

/* The share of each limit that is left unused, so that the samples keep it as they are printed. */
#define MOTION_LIMIT_MARGIN 1e-4

typedef struct {
    Cell cell;
    MotionSetup setup;
    double start[CHAIN_MAX_JOINTS];
    double dt;
    size_t seam_count; /* 0 unless it is a weld */
} MotionRequest;

/* `start` is required unless the motion may start `from_home`. False with a problem. */
bool motion_read(const Field *request, bool from_home, bool timed, MotionRequest *motion);

/* A value that is a hair beyond a limit, as pi is beyond 3.14159, becomes the limit. */
void motion_read_joints(Field field, const Chain *chain, double *joints);

/* False, with a problem, if a motion that long has too many samples for a reply. */
bool motion_check_duration(Call *call, const MotionRequest *motion, double duration);

/* Adds the moves to a planner that stands at the start. */
typedef bool MotionBuilder(MotionPlanner *planner, const void *moves);

/* Plans, and writes the reply's members. `*planned` says which way it went. False with a problem.
 */
bool motion_run(Call *call, const MotionRequest *motion, MotionBuilder *build, const void *moves,
                bool *planned);

/* These write the members of a motion that has failed, and those of one that has been timed. The
 * first is false, with a problem, where the failure is no answer. */
bool motion_write_failure(Call *call, const MotionRequest *motion, const MotionPlanner *planner);
void motion_write_trajectory(Call *call, const MotionRequest *motion, const MotionSampler *sampler);
