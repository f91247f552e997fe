#include "solvers/motion/trace.h"

#include "solvers/ik/search.h"
#include "solvers/scalar.h"

/* In s, metres. */
static const double first_step = 0.01, longest_step = 0.05, shortest_step = 4e-6;
static const double difference_step = 5e-7; /* of the central difference that gives dq/ds */
static const double look_ahead = 0.002;

static const double spline_tolerance = 2e-5, chord_tolerance = 6e-5; /* m */
static const double turn_tolerance = 5e-4;                           /* rad */
static const double speed_tolerance = 1e-3; /* of a span's length, for short ones */
static const double widest_tube = 3e-4;     /* m: what the proof of a span may give away */
static const double longest_joint_step = 0.2;
static const double limit_margin = 0.4, limit_drift = 20; /* rad, and rad/m at the limit */
static const double same_slope = 2e-3;                    /* relative */

static const Effort settling = {
    .damping = 0.03, .gain = 0.5, .patience = 2, .steps = 20, .exact = true};

bool trace_settle(const IkProblem *problem, const IkTarget *target, double *joints) {
    size_t size = problem->arm->chain.joint_count * sizeof *joints;
    Frame view = ik_view(problem, target);
    Descent descent;
    descent_aim(&descent, &view, target, &settling);
    memcpy(descent.fit.joints, joints, size);
    descents_run(problem, &descent, 1);
    ik_nearest_turns(problem, joints, descent.fit.joints);
    memcpy(joints, descent.fit.joints, size);
    return descent.fit.solved;
}

/* A dq/ds that grows as a joint nears one of its limits, and leads away from it. */
static double shun_limits(Range bounds, double joint) {
    double margin = fmin(limit_margin, (bounds.upper - bounds.lower) / 4);
    double low = clamp(1 - (joint - bounds.lower) / margin, 0, 1);
    double high = clamp(1 - (bounds.upper - joint) / margin, 0, 1);
    return limit_drift * (square(low) - square(high));
}

/* Finds the knot at `s` that is nearest to the joints that it holds. A redundant arm takes the
 * least joint motion there, apart from drifting towards the goal, or else away from its limits.
 * Returns the metres by which the arm misses the path, as one with few joints may; infinity if that
 * is too much. */
static double find_knot(const ToolTrace *trace, double s, const double *drift, SplineKnot *knot) {
    const IkProblem *problem = trace->problem;
    size_t n = problem->arm->chain.joint_count;
    Frame views[2];
    Descent sides[2];
    for (size_t side = 0; side < 2; side++) {
        double offset = side ? difference_step : -difference_step;
        IkTarget target = {trace->pose(trace->path, s + offset), trace->oriented};
        views[side] = ik_view(problem, &target);
        descent_aim(&sides[side], &views[side], &target, &settling);
        for (size_t j = 0; j < n; j++)
            sides[side].fit.joints[j] =
                knot->joints[j] +
                offset *
                    (trace->goal ? drift[j] : shun_limits(problem->bounds[j], knot->joints[j]));
    }
    descents_run(problem, sides, 2);
    double *before = sides[0].fit.joints, *after = sides[1].fit.joints;
    ik_nearest_turns(problem, knot->joints, before);
    ik_nearest_turns(problem, knot->joints, after);
    for (size_t j = 0; j < n; j++) {
        knot->joints[j] = (before[j] + after[j]) / 2;
        knot->slope[j] = (after[j] - before[j]) / (2 * difference_step);
    }
    return sides[0].fit.solved && sides[1].fit.solved ? sides[0].fit.position_error : INFINITY;
}

static bool is_near(const MotionPlanner *planner, const ToolTrace *trace, const double *joints,
                    double s, double distance, double angle) {
    Frame wanted = trace->pose(trace->path, s), reached = planner_tool_pose(planner, joints);
    double tilt = vector3_distance(wanted.z, reached.z);
    double roll = trace->problem->free_tool_axis ? 0 : vector3_distance(wanted.x, reached.x);
    return vector3_distance(wanted.origin, reached.origin) <= distance &&
           (!trace->oriented || fmax(tilt, roll) <= angle);
}

/* Judges the last span, and the straight move between its ends. */
static bool span_is_true(const MotionPlanner *planner, const ToolTrace *trace, double miss) {
    const SplineSpan *span = spline_span(&planner->spline, planner->spline.count - 1);
    size_t n = planner->joint_count;
    double middle[CHAIN_MAX_JOINTS], sag[CHAIN_MAX_JOINTS], tube = 0;
    spline_sag(span, n, sag);
    for (size_t j = 0; j < n; j++) {
        const double *p = &span->points[j];
        Range bounds = trace->problem->bounds[j];
        if (fmin(p[n], p[2 * n]) < bounds.lower - 1e-10 ||
            fmax(p[n], p[2 * n]) > bounds.upper + 1e-10 ||
            fabs(p[3 * n] - p[0]) > longest_joint_step)
            return false;
        middle[j] = (p[0] + p[3 * n]) / 2;
        tube += sag[j] * planner->sweeper.levers[j];
    }
    if (tube > widest_tube || !is_near(planner, trace, middle, span->start + span->length / 2,
                                       chord_tolerance, 4 * turn_tolerance))
        return false;
    double tolerance = fmin(speed_tolerance * span->length + 2 * miss, spline_tolerance);
    for (int third = 1; third <= 2; third++) {
        SplineKnot at;
        spline_evaluate(span, n, third / 3.0, at.joints, at.slope);
        if (!is_near(planner, trace, at.joints, span->start + span->length * third / 3, tolerance,
                     turn_tolerance))
            return false;
    }
    return true;
}

static size_t joint_at_limit(const IkProblem *problem, const double *joints) {
    size_t j = 0;
    while (j < problem->arm->chain.joint_count &&
           fmin(joints[j] - problem->bounds[j].lower, problem->bounds[j].upper - joints[j]) > 1e-3)
        j++;
    return j;
}

static bool explain_dead_end(MotionPlanner *planner, const ToolTrace *trace, double s,
                             const double *joints) {
    IkProblem anywhere = *trace->problem;
    anywhere.checker = NULL;
    IkQuery ahead = {
        .target = {trace->pose(trace->path, fmin(s + look_ahead, trace->to)), trace->oriented}};
    IkFit fit;
    search_run(&anywhere, &ahead, 1, SEARCH_ATTEMPTS / 10, &fit);
    size_t joint = joint_at_limit(trace->problem, joints);
    MotionCause cause = fit.solved ? MOTION_SINGULAR : MOTION_OUT_OF_REACH;
    if (joint < planner->joint_count)
        cause = MOTION_JOINT_LIMIT;
    else if (trace->goal && trace->to - s < 4 * shortest_step)
        cause = MOTION_OTHER_BRANCH;
    planner_fail(planner, cause, joints);
    planner->failure.distance = s * (1 - trace->turning_share);
    planner->failure.joint = joint;
    return false;
}

static void join_last_span(MotionPlanner *planner, const ToolTrace *trace, SplineKnot *knot) {
    if (!planner->spline.count || trace->from_rest)
        return;
    size_t n = planner->joint_count;
    SplineSpan *last = spline_span(&planner->spline, planner->spline.count - 1);
    SplineKnot end;
    spline_evaluate(last, n, 1, end.joints, end.slope);
    double speed = joint_distance(end.slope, (double[CHAIN_MAX_JOINTS]){0}, n);
    if (trace->continues ||
        (last->rule == PACE_CRUISE && trace->rule == PACE_CRUISE && last->pace == trace->pace &&
         joint_distance(end.slope, knot->slope, n) <= same_slope * speed)) {
        memcpy(knot->slope, end.slope, n * sizeof *end.slope);
        last->rests = false;
    }
}

/* The dq/ds that would lead straight to the goal. */
static void find_drift(const ToolTrace *trace, const SplineKnot *knot, double s, double *drift) {
    for (size_t j = 0; trace->goal && j < trace->problem->arm->chain.joint_count; j++)
        drift[j] = (trace->goal[j] - knot->joints[j]) / (trace->to - s);
}

bool trace_tool(MotionPlanner *planner, const ToolTrace *trace) {
    size_t n = planner->joint_count;
    double s = trace->from, step = first_step, drift[CHAIN_MAX_JOINTS] = {0};
    SplineKnot here = {0}, next = {0};
    planner_position(planner, here.joints);
    find_drift(trace, &here, s, drift);
    if (!trace->continues)
        find_knot(trace, s, drift, &here);
    planner_position(planner, here.joints);
    join_last_span(planner, trace, &here);
    while (s < trace->to) {
        if (task_cancelled(planner->task))
            return planner_fail(planner, MOTION_GAVE_UP, here.joints);
        double steps = ceil((trace->to - s) / step), length = (trace->to - s) / steps;
        double end = steps > 1 ? s + length : trace->to;
        for (size_t j = 0; j < n; j++)
            next.joints[j] = here.joints[j] + length * here.slope[j];
        find_drift(trace, &here, s, drift);
        double miss = find_knot(trace, end, drift, &next);
        /* From a distant guess, a redundant arm's slope is not quite the one that the next trace
         * would start with. */
        if (steps == 1 && n > POSE_AXES && trace->rule == PACE_CRUISE)
            miss = find_knot(trace, end, drift, &next);
        bool solved = isfinite(miss);
        if (steps == 1 && trace->goal)
            memcpy(next.joints, trace->goal, n * sizeof *next.joints);
        SplineSpan like = {.start = s,
                           .length = length,
                           .pace = trace->pace,
                           .turning_share = trace->turning_share,
                           .rule = trace->rule};
        if (solved && !planner_add_span(planner, &like, &here, &next))
            return false;
        if (solved && span_is_true(planner, trace, miss)) {
            if (!planner_add_waypoint(planner, next.joints))
                return false;
            here = next;
            s = end;
            step = fmin(1.2 * length, longest_step);
            continue;
        }
        spline_truncate(&planner->spline, planner->spline.count - solved);
        step = 0.6 * length;
        if (step < shortest_step)
            return explain_dead_end(planner, trace, s, here.joints);
    }
    spline_rest(&planner->spline);
    return true;
}
