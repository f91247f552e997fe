/* What the search for a route and its shortening share: postures in single precision, and a quick
 * test of a straight move at samples along it. The test may miss a contact; a proof comes later. */
#pragma once

#include "solvers/ik/problem.h"
#include "solvers/motion/sweep.h"
#include "solvers/random.h"

enum {
    ROUTE_MAX_POINTS = 128
};

typedef struct {
    size_t count;
    float points[ROUTE_MAX_POINTS][CHAIN_MAX_JOINTS];
} JointRoute;

typedef struct {
    Sweeper *sweeper;
    const IkProblem *problem;
    size_t joint_count;
    float lower[CHAIN_MAX_JOINTS],
        upper[CHAIN_MAX_JOINTS]; /* the box to search, within the limits */
    float ends_lower[CHAIN_MAX_JOINTS], ends_upper[CHAIN_MAX_JOINTS]; /* the box round the ends */
    float levers[CHAIN_MAX_JOINTS];   /* as the sweeper's, but never zero */
    float gap;                        /* metres that the arm may travel between samples */
    uint64_t last_check;              /* of the sweeper's, with which the effort is spent */
    int64_t patience_us, deadline_us; /* of CPU time; the second is set by the first poll */
    Random random;
} Probe;

static inline bool probe_is_spent(const Probe *probe) {
    return probe->sweeper->checks >= probe->last_check;
}

/* Spends the effort if the task is cancelled, or if checks are so slow that patience ends first. */
void probe_poll(Probe *probe);

/* `from` itself is not tested. */
bool probe_move(Probe *probe, const float *from, const float *to);

static inline float probe_distance(const Probe *probe, const float *a, const float *b) {
    float squares = 0;
    for (size_t j = 0; j < probe->joint_count; j++)
        squares += (a[j] - b[j]) * (a[j] - b[j]);
    return sqrtf(squares);
}

/* `point` may be one of the others. */
static inline void probe_between(const Probe *probe, const float *a, const float *b, float fraction,
                                 float *point) {
    for (size_t j = 0; j < probe->joint_count; j++)
        point[j] = a[j] + fraction * (b[j] - a[j]);
}
