/* Arms and targets for the kinematics tests. */
#pragma once

#include "solvers/ik/search.h"
#include "solvers/random.h"
#include "tests/support/check.h"

/* Standard DH. */
typedef struct {
    double a, alpha, d, lower, upper;
    bool prismatic;
} Row;

/* Release each with arm_release. */
Arm arm_from_rows(const Row *rows, size_t count);
Arm puma560(void);
Arm ur5(void);
Arm panda(void);
/* Half of its lengths are zero, and with `square` its twists are right angles, as in real arms. */
Arm random_arm(Random *random, size_t joints, bool square);

/* The middle of the boxes on which the paper's tables are tried. */
extern const double puma_centre[6];

void random_joints(const IkProblem *problem, Random *random, double *joints);
IkQuery query_for(const IkProblem *problem, const double *joints, size_t index);
IkFit search_one(const IkProblem *problem, const IkQuery *query);

/* The tip as the target sees it, by the scalar forward pass, which the solvers do not use. */
Frame miss_of(const IkProblem *problem, const IkTarget *target, const double *joints);
/* Within the bounds and 1e-6 of the target. */
void assert_reaches(const IkProblem *problem, const IkTarget *target, const double *joints);

/* The largest difference, whole turns aside. */
double angle_distance(const double *a, const double *b, size_t count);

size_t numbers_of(const json_t *array, double *values);
Frame pose_of(const json_t *pose);
void assert_same_pose(const Frame *a, const Frame *b, double tolerance);
