#include "solvers/motion/planner.h"

#include "solvers/scalar.h"

#include <sys/param.h>

enum {
    SPANS_PER_SWEEP = 32
};

bool planner_start(MotionPlanner *planner, const MotionSetup *setup, const double *start,
                   const Task *task) {
    size_t joint_count = setup->problem.arm->chain.joint_count;
    *planner = (MotionPlanner){.setup = *setup,
                               .task = task,
                               .joint_count = joint_count,
                               .spline = {.joint_count = joint_count}};
    sweeper_init(&planner->sweeper, setup->problem.checker, task);
    return planner_add_waypoint(planner, start) &&
           planner_check_posture(planner, start, MOTION_START_COLLIDES);
}

void planner_release(MotionPlanner *planner) {
    buffer_free(&planner->waypoints);
    buffer_free(&planner->spline.spans);
    buffer_free(&planner->timing.cells);
    workpiece_destroy(planner->workpiece);
    planner->workpiece = NULL;
}

void planner_position(const MotionPlanner *planner, double *joints) {
    memcpy(joints, planner_waypoint(planner, planner->waypoint_count - 1),
           planner->joint_count * sizeof *joints);
}

bool planner_add_waypoint(MotionPlanner *planner, const double *joints) {
    buffer_append(&planner->waypoints, joints, planner->joint_count * sizeof *joints);
    planner->waypoint_count += !planner->waypoints.failed;
    return !planner->waypoints.failed || planner_fail(planner, MOTION_GAVE_UP, joints);
}

bool planner_add_span(MotionPlanner *planner, const SplineSpan *like, const SplineKnot *from,
                      const SplineKnot *to) {
    if (planner->spline.count >= MOTION_MAX_SPANS)
        return planner_fail(planner, MOTION_TOO_LONG, from->joints);
    SplineSpan *span = spline_append(&planner->spline, like, from, to);
    if (!span)
        return planner_fail(planner, MOTION_GAVE_UP, from->joints);
    span->move = planner->move;
    return true;
}

bool planner_append(MotionPlanner *planner, const MotionPlanner *other) {
    const double *start = planner_waypoint(other, 0);
    if (planner->spline.count + other->spline.count > MOTION_MAX_SPANS)
        return planner_fail(planner, MOTION_TOO_LONG, start);
    buffer_append(&planner->waypoints, planner_waypoint(other, 1),
                  other->waypoints.size - other->joint_count * sizeof(double));
    buffer_append(&planner->spline.spans, other->spline.spans.data, other->spline.spans.size);
    if (planner->waypoints.failed || planner->spline.spans.failed)
        return planner_fail(planner, MOTION_GAVE_UP, start);
    planner->waypoint_count += other->waypoint_count - 1;
    planner->spline.count += other->spline.count;
    return true;
}

MotionMark planner_mark(const MotionPlanner *planner) {
    return (MotionMark){planner->waypoint_count, planner->spline.count};
}

void planner_rewind(MotionPlanner *planner, MotionMark mark) {
    planner->waypoint_count = mark.waypoints;
    planner->waypoints.size = mark.waypoints * planner->joint_count * sizeof(double);
    spline_truncate(&planner->spline, mark.spans);
    spline_rest(&planner->spline);
}

Frame planner_tool_pose(const MotionPlanner *planner, const double *joints) {
    const IkProblem *problem = &planner->setup.problem;
    Frame frames[CHAIN_MAX_AXES];
    chain_forward(&problem->arm->chain, joints, frames);
    return frame_compose(&frames[problem->arm->chain.axis_count - 1], &problem->tip);
}

bool planner_fail(MotionPlanner *planner, MotionCause cause, const double *joints) {
    MotionFailure failure = {.cause = task_cancelled(planner->task) ? MOTION_GAVE_UP : cause,
                             .move = planner->move,
                             .distance = NAN};
    memcpy(failure.joints, joints, planner->joint_count * sizeof *joints);
    planner->failure = failure;
    return false;
}

bool planner_fail_in_span(MotionPlanner *planner, MotionCause cause, size_t index,
                          double fraction) {
    const SplineSpan *span = spline_span(&planner->spline, index);
    SplineKnot knot;
    spline_evaluate(span, planner->joint_count, fraction, knot.joints, knot.slope);
    planner_fail(planner, cause, knot.joints);
    planner->failure.move = span->move;
    planner->failure.distance = (span->start + fraction * span->length) * (1 - span->turning_share);
    planner->failure.pace = span->pace * (1 - span->turning_share);
    return false;
}

bool planner_check_posture(MotionPlanner *planner, const double *joints, MotionCause cause) {
    Collision collision;
    if (!planner->sweeper.checker || !collision_at(planner->sweeper.checker, joints, &collision))
        return true;
    planner_fail(planner, cause, joints);
    planner->failure.collision = collision;
    return false;
}

bool planner_prove_spans(MotionPlanner *planner, size_t first) {
    size_t n = planner->joint_count;
    for (; planner->sweeper.checker && first < planner->spline.count; first += SPANS_PER_SWEEP) {
        SweepMove moves[SPANS_PER_SWEEP];
        double sags[SPANS_PER_SWEEP][CHAIN_MAX_JOINTS];
        size_t count = MIN(SPANS_PER_SWEEP, planner->spline.count - first);
        for (size_t i = 0; i < count; i++) {
            const SplineSpan *span = spline_span(&planner->spline, first + i);
            spline_sag(span, n, sags[i]);
            moves[i] = (SweepMove){span->points, span->points + 3 * n, sags[i]};
        }
        SweepContact contact;
        if (!sweep_moves(&planner->sweeper, moves, count, &contact)) {
            planner_fail_in_span(planner, MOTION_PATH_COLLIDES, first + contact.move,
                                 contact.fraction);
            planner->failure.collision = contact.collision;
            return false;
        }
    }
    return true;
}

bool planner_time_spans(MotionPlanner *planner, size_t first) {
    PaceShortfall shortfall;
    if (timing_find(&planner->timing, &planner->spline, first, &planner->setup.limits, &shortfall))
        return true;
    if (planner->timing.cells.failed)
        return planner_fail(planner, MOTION_GAVE_UP, planner_waypoint(planner, 0));
    planner_fail_in_span(planner, MOTION_TOO_FAST, shortfall.span, shortfall.fraction);
    shortfall.pace *= 1 - spline_span(&planner->spline, shortfall.span)->turning_share;
    planner->failure.shortfall = shortfall;
    return false;
}

double joint_distance(const double *a, const double *b, size_t joint_count) {
    double squares = 0;
    for (size_t j = 0; j < joint_count; j++)
        squares += square(a[j] - b[j]);
    return sqrt(squares);
}
