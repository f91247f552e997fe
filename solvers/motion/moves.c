#include "solvers/motion/moves.h"

#include "solvers/ik/branches.h"
#include "solvers/motion/blend.h"
#include "solvers/motion/route.h"
#include "solvers/motion/tool_path.h"
#include "solvers/motion/trace.h"

static const double least_length = 1e-7;   /* m: a shorter line is no move */
static const double least_distance = 1e-4; /* m: below it the tool only turns, and has no speed */
static const double same_joints = 1e-4;
static const double nearest_goal_share = 0.1; /* of the effort, before any other goal will do */

/* How much of the path's orientation the tool keeps to. */
typedef enum {
    HOLD_ORIENTATION,
    HOLD_AXIS,
    HOLD_NOTHING
} ToolHold;

static bool check_goal(MotionPlanner *planner, const double *goal) {
    for (size_t j = 0; j < planner->joint_count; j++) {
        Range bounds = planner->setup.problem.bounds[j];
        if (goal[j] < bounds.lower || goal[j] > bounds.upper) {
            planner_fail(planner, MOTION_JOINT_LIMIT, goal);
            planner->failure.joint = j;
            return false;
        }
    }
    return planner_check_posture(planner, goal, MOTION_GOAL_COLLIDES);
}

static bool move_freely(MotionPlanner *planner, const double *goal) {
    return check_goal(planner, goal) && route_find(planner, &goal, 1, 1);
}

static bool move_to_pose(MotionPlanner *planner, const IkTarget *target) {
    const IkProblem *problem = &planner->setup.problem;
    double start[CHAIN_MAX_JOINTS];
    planner_position(planner, start);
    IkQuery query = {*target, start, planner->move};
    IkFit fit;
    search_run(problem, &query, 1, SEARCH_ATTEMPTS, &fit);
    Branches branches;
    branches_find(problem, &query, &fit, &branches);
    if (!branches.count)
        return (!fit.collides ||
                planner_check_posture(planner, fit.joints, MOTION_GOAL_COLLIDES)) &&
               planner_fail(planner, MOTION_OUT_OF_REACH, fit.joints);
    const double *goals[BRANCHES_MAX];
    size_t count = 0;
    for (size_t i = 0; i < branches.count; i++) {
        trace_settle(problem, target, branches.fits[i].joints);
        if (check_goal(planner, branches.fits[i].joints))
            goals[count++] = branches.fits[i].joints;
    }
    return count && ((count > 1 && route_find(planner, goals, 1, nearest_goal_share)) ||
                     route_find(planner, goals, count, 1 - nearest_goal_share));
}

/* Ends a line to joints whose pose the tool has already. */
static bool close_gap(MotionPlanner *planner, const double *start, const double *goal) {
    size_t last = planner->waypoint_count - 1;
    if (joint_distance(start, goal, planner->joint_count) > same_joints)
        return planner_fail(planner, MOTION_OTHER_BRANCH, start);
    return move_freely(planner, goal) && blend_waypoints(planner, last, INFINITY);
}

static bool trace_move(MotionPlanner *planner, const MotionMove *move, ToolHold hold) {
    double start[CHAIN_MAX_JOINTS];
    planner_position(planner, start);
    Frame from = planner_tool_pose(planner, start), to = from;
    if (move->joints)
        to = planner_tool_pose(planner, move->joints);
    else if (move->to.oriented)
        to = move->to.pose;
    else
        to.origin = move->to.pose.origin;
    ToolPath path = tool_path_line(&from, &to);
    if (move->kind == MOVE_ARC &&
        !tool_path_arc(&from, &move->via.pose, move->via.oriented, &to, &path))
        return planner_fail(planner, MOTION_NO_CIRCLE, start);
    if (path.length < least_length)
        return !move->joints || close_gap(planner, start, move->joints);
    bool paced = isfinite(move->speed) && path.distance >= least_distance;
    IkProblem problem = planner->setup.problem;
    problem.free_tool_axis = hold == HOLD_AXIS;
    ToolTrace trace = {.pose = tool_path_pose,
                       .path = &path,
                       .to = path.length,
                       .problem = &problem,
                       .oriented = hold != HOLD_NOTHING,
                       .from_rest = move->from_rest,
                       .goal = move->joints,
                       .pace = paced ? move->speed * (path.length / path.distance) : INFINITY,
                       .turning_share = 1 - path.distance / path.length,
                       .rule = paced ? PACE_CRUISE : PACE_CEILING};
    size_t first = planner->spline.count;
    return trace_tool(planner, &trace) && planner_prove_spans(planner, first);
}

/* Notes how far the tool has turned since that waypoint. */
static void note_turn(MotionPlanner *planner, size_t first) {
    Frame start = planner_tool_pose(planner, planner_waypoint(planner, first));
    for (size_t i = first + 1; i < planner->waypoint_count; i++) {
        Frame pose = planner_tool_pose(planner, planner_waypoint(planner, i));
        double angle = vector3_length(tool_path_line(&start, &pose).turn);
        if (angle > planner->turned.angle) {
            planner->turned.angle = angle;
            planner->turned.move = planner->move;
        }
    }
}

bool move_along(MotionPlanner *planner, const MotionMove *move) {
    MotionMark mark = planner_mark(planner);
    if (move->joints && !check_goal(planner, move->joints))
        return false;
    /* Given only a position, an arm with few joints keeps as much of the orientation as it can. */
    bool may_turn = !move->joints && !move->to.oriented && planner->joint_count < POSE_AXES;
    ToolHold hold = HOLD_ORIENTATION;
    for (; !trace_move(planner, move, hold); hold++) {
        planner_rewind(planner, mark);
        if (!may_turn || hold == HOLD_NOTHING || planner->failure.cause == MOTION_PATH_COLLIDES)
            return false;
    }
    if (hold != HOLD_ORIENTATION)
        note_turn(planner, mark.waypoints - 1);
    return true;
}

bool moves_plan(MotionPlanner *planner, const MotionMove *moves, size_t count) {
    size_t unblended = 0; /* the waypoint that the spans have come to */
    double speed = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const MotionMove *move = &moves[i];
        planner->move = i;
        if (!task_report(planner->task, (double)i / (double)count))
            return planner_fail(planner, MOTION_GAVE_UP, planner_waypoint(planner, 0));
        if (move->kind != MOVE_FREE) {
            if (!move_along(planner, move))
                return false;
        } else {
            if (!(move->joints ? move_freely(planner, move->joints)
                               : move_to_pose(planner, &move->to)))
                return false;
            speed = fmin(speed, move->speed);
            if (move->passes)
                continue;
            if (!blend_waypoints(planner, unblended, speed))
                return false;
        }
        unblended = planner->waypoint_count - 1;
        speed = INFINITY;
    }
    return true;
}
