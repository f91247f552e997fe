/* A made-up arm of spheres, and a judge of its motions that shares no kinematics or collision code
 * with the planner. The robot "six" leaves out the third joint of "seven". */
#pragma once

#include "solvers/geometry/frame.h"
#include "tests/support/daemon.h"

#define RIG_VELOCITY 2.0
#define RIG_START "[0.7,0.3,1.4,0,1.2,0]"

enum {
    RIG_JOINTS = 7 /* at most */
};

typedef struct {
    size_t count;
    double joints[RIG_JOINTS];
} RigPosture;

typedef struct {
    Vector3 centre, size;
} RigBox;

/* A group fixture: a daemon with both robots. */
int rig_setup(void **state);

RigPosture rig_posture(const json_t *array);
RigPosture rig_sample(const json_t *reply, const char *column, size_t index);
size_t rig_sample_count(const json_t *reply);
Frame rig_tip(const RigPosture *posture);

/* The scene as a request gives it, valid until the next call. */
const char *rig_scene(const RigBox *boxes, size_t count);

/* The least gap to the boxes, looking every milliradian along the moves between the rows. */
double rig_clearance(const json_t *rows, const RigBox *boxes, size_t count);

/* Asserts that the trajectory is planned, starts and ends at rest, keeps the limits, and has
 * velocities that agree with its positions. */
void rig_assert_runs(const json_t *reply, double velocity, double acceleration);

/* Asserts a failure, with nothing to run. */
void rig_assert_fails(const json_t *reply, const char *status, const char *cause, int move);
