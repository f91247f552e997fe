/* The problem as the paper's sparse nonlinear program, with exact first and second derivatives.
 *
 * The variables are the N + 1 poses, the N controls and, under Hermite-Simpson, N midpoint poses:
 * 103 or 163 for N = 20. Poses are offsets from the robot's. The constraints are 3 N or 6 N defects
 * that must be zero, then the change of each control that has an acceleration limit. */
#pragma once

#include "solvers/nmpc/problem.h"

/* A sparse matrix as a list of entries, in which repeats add up. Any array may be NULL. */
typedef struct {
    int *rows, *columns;
    double *values;
    int count;
} Triplets;

/* What one evaluation writes. Outputs that are NULL are skipped; the entries are always counted,
 * and their number and order do not depend on the point. */
typedef struct {
    double objective;
    double *gradient, *constraints;
    Triplets jacobian;
    Triplets hessian; /* the lower triangle, of the Lagrangian with the two weights below */
    double objective_weight;
    const double *multipliers;
} NlpValues;

int nlp_variables(const NmpcProblem *problem);
int nlp_constraints(const NmpcProblem *problem);

void nlp_variable_bounds(const NmpcProblem *problem, double *low, double *high);
void nlp_constraint_bounds(const NmpcProblem *problem, double *low, double *high);

/* The point that the controls lead to; it satisfies the defects. */
void nlp_point(const NmpcProblem *problem, const Control *controls, double *point);
void nlp_controls(const NmpcProblem *problem, const double *point, Control *controls);

/* A NULL point stands for zeros, which is enough to learn where the entries are. */
void nlp_evaluate(const NmpcProblem *problem, const double *point, NlpValues *values);
