#include "solvers/motion/route.h"

#include "solvers/motion/connect.h"
#include "solvers/motion/shorten.h"
#include "solvers/scalar.h"

enum {
    CHECKS_PER_EFFORT = 1000000,
    CPU_US_PER_EFFORT = 600000,
    MENDING_TRIES = 16,
    MENDING_DEPTH = 3
};

static const float first_gap = 0.08F, least_gap = 0.002F; /* m */
static const double mending_step = 0.1;

static void narrow(const MotionPlanner *planner, const double *joints, float *point) {
    for (size_t j = 0; j < planner->joint_count; j++)
        point[j] = (float)joints[j];
}

static void widen(const MotionPlanner *planner, const float *point, double *joints) {
    const Range *bounds = planner->setup.problem.bounds;
    for (size_t j = 0; j < planner->joint_count; j++)
        joints[j] = clamp(point[j], bounds[j].lower, bounds[j].upper);
}

/* Half a turn beyond the ends takes in every posture of a joint that turns. */
static void bound_search(const MotionPlanner *planner, const JointRoute *ends, Probe *probe) {
    for (size_t j = 0; j < planner->joint_count; j++) {
        Range used = {INFINITY, -INFINITY}, bounds = planner->setup.problem.bounds[j];
        for (size_t i = 0; i < ends->count; i++)
            used =
                (Range){fmin(used.lower, ends->points[i][j]), fmax(used.upper, ends->points[i][j])};
        probe->lower[j] = (float)fmax(bounds.lower, used.lower - M_PI);
        probe->upper[j] = (float)fmin(bounds.upper, used.upper + M_PI);
        probe->ends_lower[j] = (float)used.lower;
        probe->ends_upper[j] = (float)used.upper;
        probe->levers[j] = (float)planner->sweeper.levers[j] + 1e-3F;
    }
}

/* Adds `to` as a waypoint once the move there is proved. Where it grazes something, it goes by way
 * of a posture beside the contact. */
static bool add_proved(MotionPlanner *planner, Probe *probe, const double *to, int depth) {
    double from[CHAIN_MAX_JOINTS], joints[CHAIN_MAX_JOINTS];
    planner_position(planner, from);
    SweepContact contact;
    if (sweep_move(&planner->sweeper, from, to, &contact))
        return planner_add_waypoint(planner, to);
    float ends[2][CHAIN_MAX_JOINTS] = {0}, beside[CHAIN_MAX_JOINTS] = {0};
    narrow(planner, from, ends[0]);
    narrow(planner, to, ends[1]);
    for (int tries = 0; depth > 0 && tries < MENDING_TRIES; tries++) {
        probe_between(probe, ends[0], ends[1], (float)contact.fraction, beside);
        for (size_t j = 0; j < planner->joint_count; j++)
            beside[j] = (float)clamp(
                beside[j] + random_between(&probe->random, -mending_step, mending_step),
                probe->lower[j], probe->upper[j]);
        if (probe_move(probe, ends[0], beside) && probe_move(probe, ends[1], beside)) {
            widen(planner, beside, joints);
            return add_proved(planner, probe, joints, depth - 1) &&
                   add_proved(planner, probe, to, depth - 1);
        }
    }
    return false;
}

static bool add_route(MotionPlanner *planner, Probe *probe, const JointRoute *route,
                      const double *goal) {
    for (size_t i = 1; i + 1 < route->count; i++) {
        double joints[CHAIN_MAX_JOINTS];
        widen(planner, route->points[i], joints);
        if (!add_proved(planner, probe, joints, MENDING_DEPTH))
            return false;
    }
    return add_proved(planner, probe, goal, MENDING_DEPTH);
}

bool route_find(MotionPlanner *planner, const double *const *goals, size_t goal_count,
                double share) {
    double start[CHAIN_MAX_JOINTS];
    planner_position(planner, start);
    if (joint_distance(start, goals[0], planner->joint_count) == 0)
        return true;
    if (!planner->sweeper.checker)
        return planner_add_waypoint(planner, goals[0]);
    double effort = share * planner->setup.effort;
    Probe probe = {.sweeper = &planner->sweeper,
                   .problem = &planner->setup.problem,
                   .joint_count = planner->joint_count,
                   .gap = first_gap,
                   .last_check = planner->sweeper.checks + (uint64_t)(effort * CHECKS_PER_EFFORT),
                   .patience_us = (int64_t)(effort * CPU_US_PER_EFFORT),
                   .random = random_stream(planner->setup.problem.seed, planner->move)};
    JointRoute ends, route;
    ends.count = 1 + goal_count;
    for (size_t i = 0; i < ends.count; i++)
        narrow(planner, i ? goals[i - 1] : start, ends.points[i]);
    bound_search(planner, &ends, &probe);
    for (size_t i = 0; i < goal_count; i++)
        if (probe_move(&probe, ends.points[0], ends.points[1 + i]) &&
            sweep_move(&planner->sweeper, start, goals[i], NULL))
            return planner_add_waypoint(planner, goals[i]);

    MotionMark mark = planner_mark(planner);
    for (size_t goal; (goal = connect_trees(&probe, &ends, &route));) {
        route_shorten(&probe, &route);
        if (add_route(planner, &probe, &route, goals[goal - 1]))
            return true;
        planner_rewind(planner, mark);
        probe.gap = fmaxf(probe.gap / 2, least_gap);
        probe_poll(&probe);
    }
    return planner_fail(planner, MOTION_NO_ROUTE, goals[0]);
}
