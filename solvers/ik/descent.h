/* Levenberg-Marquardt descents within joint bounds, many at once in vector lanes. Every method's
 * answer passes through here, so this is the one place that decides what counts as solved. */
#pragma once

#include "solvers/ik/problem.h"

typedef struct {
    double damping; /* for each unit of squared error; more keeps nearer to the start */
    double gain;    /* a step counts as progress if it leaves this share of the cost, or less */
    int patience;   /* steps in a row without progress before it gives up */
    int steps;      /* at most; with 0 it only judges the start */
    bool eases;     /* each good step halves the damping, with no floor */
    int pulls;      /* steps at the start in which spare freedom goes towards the reference */
    bool exact;     /* goes on past the tolerance, as far as rounding allows */
} Effort;

extern const Effort effort_none;

typedef struct {
    const Frame *view; /* from ik_view */
    bool oriented;
    const Effort *effort;
    const double *reference; /* only for an effort with pulls */
    IkFit fit; /* its joints go in as the start, which need not be within the bounds */
} Descent;

static inline void descent_aim(Descent *descent, const Frame *view, const IkTarget *target,
                               const Effort *effort) {
    descent->view = view;
    descent->oriented = target->oriented;
    descent->effort = effort;
}

/* A descent's result does not depend on the others. */
void descents_run(const IkProblem *problem, Descent *descents, size_t count);

/* Brings joints within the bounds, by whole turns where it can, and judges them as they are. */
IkFit descent_judge(const IkProblem *problem, const IkTarget *target, const double *joints);
