/* The robot resource: an arm with the names that its upload gave it. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/ik/problem.h"

enum {
    ROBOT_NAME_SIZE = 256,
    ROBOT_MAX_TIPS = 64
};

typedef struct {
    Arm arm;
    bool has_geometry; /* its links have all their collision shapes */
    char joint_names[CHAIN_MAX_JOINTS][ROBOT_NAME_SIZE];
    char base[ROBOT_NAME_SIZE], tip[ROBOT_NAME_SIZE]; /* links of a URDF; "" for a DH table */
    const char *tips[ROBOT_MAX_TIPS];                 /* the first that could be the tip */
    size_t tip_count;
    Arena arena; /* holds the body and the names */
} Robot;

/* The robot that the request's `robot` names. As call_resource. */
const Robot *robot_of(const Field *request);

/* A ResourceType's `describe`. */
void robot_describe(const void *value, Buffer *out);
