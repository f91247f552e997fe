/* The robot resource: a chain with the names that its upload gave it. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/ik/problem.h"

enum {
    ROBOT_NAME_SIZE = 256
};

typedef struct {
    Arm arm;
    char joint_names[CHAIN_MAX_JOINTS][ROBOT_NAME_SIZE];
    char base[ROBOT_NAME_SIZE], tip[ROBOT_NAME_SIZE]; /* links of a URDF; "" for a DH table */
} Robot;

/* The robot that the request's `robot` names. As call_resource. */
const Robot *robot_of(const Field *request);

/* These add an upload's chain to an empty robot; false with a problem. */
bool dh_read(const Field *upload, Robot *robot);
bool urdf_read(const Field *upload, Robot *robot);

/* Returns the joint's index; or CHAIN_MAX_JOINTS, with a problem, if there is no room for it. */
size_t robot_add_joint(Call *call, Robot *robot, const char *name, Range limits, bool prismatic);
