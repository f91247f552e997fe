/* Says why a motion could not be planned: for programs in members, and for people in `reason`. */
#include "handlers/motion/motion.h"

#include "handlers/robot/pose.h"

typedef struct {
    const char *status, *cause;
} FailureNames;

static const FailureNames failure_names[] = {
    [MOTION_START_COLLIDES] = {"collision", "start"},
    [MOTION_GOAL_COLLIDES] = {"collision", "goal"},
    [MOTION_PATH_COLLIDES] = {"collision", "path"},
    [MOTION_SAMPLES_COLLIDE] = {"collision", "dt"},
    [MOTION_OUT_OF_REACH] = {"unreachable", "reach"},
    [MOTION_JOINT_LIMIT] = {"unreachable", "joint_limit"},
    [MOTION_SINGULAR] = {"unreachable", "singularity"},
    [MOTION_OTHER_BRANCH] = {"unreachable", "branch"},
    [MOTION_TOO_FAST] = {"unreachable", "speed"},
    [MOTION_NO_ROUTE] = {"not_found", "search"},
};

static void describe(Buffer *text, const MotionRequest *motion, const MotionFailure *failure) {
    const Robot *robot = motion->cell.robot;
    Collision pair = failure->collision;
    const PaceShortfall *shortfall = &failure->shortfall;
    switch (failure->cause) {
    case MOTION_START_COLLIDES:
        buffer_printf(text, "at the start, '%s' meets '%s'", pair.first, pair.second);
        break;
    case MOTION_GOAL_COLLIDES:
        buffer_printf(text, "at the goal, '%s' meets '%s'", pair.first, pair.second);
        break;
    case MOTION_PATH_COLLIDES:
        buffer_printf(text, "'%s' meets '%s'", pair.first, pair.second);
        break;
    case MOTION_SAMPLES_COLLIDE:
        buffer_printf(text, "going straight between samples, '%s' meets '%s'; lower dt", pair.first,
                      pair.second);
        break;
    case MOTION_OUT_OF_REACH:
        buffer_append_text(text, "the pose is out of reach within the joint limits");
        break;
    case MOTION_JOINT_LIMIT:
        buffer_printf(text, "'%s' would leave its limits, %.6g to %.6g",
                      robot->joint_names[failure->joint],
                      motion->setup.problem.bounds[failure->joint].lower,
                      motion->setup.problem.bounds[failure->joint].upper);
        break;
    case MOTION_SINGULAR:
        buffer_append_text(text, "the arm meets a singularity, past which its joints would jump");
        break;
    case MOTION_OTHER_BRANCH:
        buffer_append_text(text, "the tool reaches the pose of to.joints, but with other joints; "
                                 "give the pose instead, or make a free move");
        break;
    case MOTION_TOO_FAST:
        if (shortfall->run_up)
            buffer_printf(text, "the acceleration limits leave no room to reach %.4g m/s",
                          failure->pace);
        else
            buffer_printf(text, "the %s limit of '%s' allows %.4g m/s, and %.4g m/s is asked for",
                          shortfall->acceleration ? "acceleration" : "velocity",
                          robot->joint_names[shortfall->joint], shortfall->pace, failure->pace);
        break;
    default:
        buffer_append_text(text, "no free way there was found; there may be none, or raise effort");
    }
}

static void write_place(Buffer *out, Buffer *text, const MotionRequest *motion,
                        const MotionFailure *failure) {
    write_integer(
        out, "move",
        (int64_t)(motion->seam_count ? failure->move % motion->seam_count : failure->move));
    if (motion->seam_count) {
        size_t seam = failure->move % motion->seam_count,
               layer = failure->move / motion->seam_count;
        write_integer(out, "seam", (int64_t)seam);
        write_integer(out, "layer", (int64_t)layer);
        buffer_printf(text, "seams[%zu], layer %zu", seam, layer);
    } else {
        buffer_printf(text, "moves[%zu]", failure->move);
    }
    if (isfinite(failure->distance)) {
        write_number(out, "distance", fmax(failure->distance, 0));
        buffer_printf(text, ", %.1f mm along", 1000 * fmax(failure->distance, 0));
    }
    buffer_append_text(text, ": ");
}

bool motion_write_failure(Call *call, const MotionRequest *motion, const MotionPlanner *planner) {
    const MotionFailure *failure = &planner->failure;
    if (failure->cause == MOTION_GAVE_UP)
        return call_gave_up(call);
    if (failure->cause == MOTION_TOO_LONG)
        return call_fail(call, STATUS_TOO_LARGE,
                         "the motion has over %d waypoints; plan it in parts", MOTION_MAX_SPANS);
    if (failure->cause == MOTION_NO_CIRCLE) {
        Field moves = field_at(&call->root, "moves"), move = field_item(&moves, failure->move);
        return field_fail(
            field_at(&move, "via"),
            "lies on one line with the arc's start and end, so no circle goes through "
            "them; a whole circle takes two arcs");
    }
    Buffer *out = &call->reply, text = {0};
    write_text(out, "status", failure_names[failure->cause].status);
    write_text(out, "cause", failure_names[failure->cause].cause);
    write_place(out, &text, motion, failure);
    describe(&text, motion, failure);
    write_text(out, "reason", buffer_text(&text));
    buffer_free(&text);
    if (failure->collision.first)
        collision_write(out, failure->collision);
    if (failure->cause == MOTION_TOO_FAST)
        write_number(out, "max_speed", failure->shortfall.pace);
    write_numbers(out, "closest_joints", failure->joints, planner->joint_count);
    vector_write(out, "position", planner_tool_pose(planner, failure->joints).origin);
    return true;
}
