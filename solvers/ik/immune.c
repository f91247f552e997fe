#include "solvers/ik/immune.h"

#include "solvers/dispatch.h"
#include "solvers/ik/ais.h"
#include "solvers/ik/lanes.h"
#include "solvers/scalar.h"

_Static_assert((int)CHAIN_MAX_JOINTS <= (int)AIS_MAX_DIMENSIONS, "an antibody holds every joint");

typedef struct {
    const IkProblem *problem;
    LaneFrame view;
    /* Of the squared errors in position, in the tip's z, and in its x and y. */
    double position_weight, axis_weight, roll_weight;
} Antigen;

static Lanes squared_distance(LaneVector a, Vector3 b) {
    LaneVector apart = {a.x - b.x, a.y - b.y, a.z - b.z};
    return lanes_dot(apart, apart);
}

/* sqrt(|p - p*|^2 + 0.3^2 |R - R*|^2 / 2), with lengths in the arm's own. */
VECTORISED static void cost_poses(void *context, const double *points, size_t count,
                                  double *costs) {
    const Antigen *antigen = context;
    const Chain *chain = &antigen->problem->arm->chain;
    Lanes joints[CHAIN_MAX_JOINTS];
    for (size_t first = 0; first < count; first += LANE_COUNT) {
        const double *rows[LANE_COUNT];
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            rows[lane] =
                points + (first + lane < count ? first + lane : first) * chain->joint_count;
        for (size_t j = 0; j < chain->joint_count; j++)
            joints[j] = (Lanes){rows[0][j], rows[1][j], rows[2][j], rows[3][j]};
        LaneFrame tip = lanes_forward(chain, &antigen->view, &antigen->problem->tip, joints, NULL);
        Lanes cost =
            lanes_sqrt(antigen->position_weight * lanes_dot(tip.origin, tip.origin) +
                       antigen->axis_weight * squared_distance(tip.z, (Vector3){0, 0, 1}) +
                       antigen->roll_weight * (squared_distance(tip.x, (Vector3){1, 0, 0}) +
                                               squared_distance(tip.y, (Vector3){0, 1, 0})));
        for (size_t lane = 0; lane < LANE_COUNT && first + lane < count; lane++)
            costs[first + lane] = cost[lane];
    }
}

IkFit immune_solve(const IkProblem *problem, const IkQuery *query, size_t generations) {
    const Chain *chain = &problem->arm->chain;
    Antigen antigen = {.problem = problem, .position_weight = square(0.3 / ik_lever(problem))};
    if (query->target.oriented) {
        antigen.roll_weight = problem->free_tool_axis ? 0 : square(0.3) / 2;
        antigen.axis_weight = square(0.3) - antigen.roll_weight;
    }
    Frame view = ik_view(problem, &query->target);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        lanes_set_frame(&antigen.view, lane, &view);

    double lower[CHAIN_MAX_JOINTS], upper[CHAIN_MAX_JOINTS], best[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range range = range_to_sample(&chain->joints[j], problem->bounds[j]);
        lower[j] = range.lower;
        upper[j] = range.upper;
    }
    Objective objective = {chain->joint_count, lower, upper, cost_poses, &antigen};
    double tightest = fmin(problem->tolerance.position, problem->tolerance.rotation);
    AisOptions options = {generations, fmin(1e-9, tightest / 10), NULL};
    IkFit start;
    if (query->start) {
        start = descent_judge(problem, &query->target, query->start);
        options.start = start.joints;
    }
    Random random = random_stream(problem->seed, query->index);
    ais_minimise(&objective, &options, &random, best);
    return descent_judge(problem, &query->target, best);
}
