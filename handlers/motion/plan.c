/* motion/plan: free moves, lines and arcs in sequence. */
#include "handlers/motion/motion.h"
#include "handlers/operations.h"
#include "handlers/robot/pose.h"
#include "solvers/motion/moves.h"

enum {
    MAX_MOVES = 10000
};

static const double move_cost_us = 300;

typedef struct {
    MotionRequest motion;
    MotionMove *moves;
    size_t count;
} PlanJob;

static void read_goal(Field to, const Chain *chain, MotionMove *move) {
    Field joints = field_at(&to, "joints");
    if (!field_given(joints)) {
        if (field_object(to, "joints position quaternion_xyzw rpy"))
            move->to = pose_read(to);
        return;
    }
    double *goal = call_alloc(to.call, chain->joint_count, sizeof *goal);
    if (goal && field_object(to, "joints"))
        motion_read_joints(joints, chain, goal);
    move->joints = goal;
}

static MotionMove read_move(Field field, const Chain *chain) {
    static const char *const kinds[] = {
        [MOVE_FREE] = "free", [MOVE_LINE] = "line", [MOVE_ARC] = "arc"};
    field_object(field, "to path via speed stop");
    MotionMove move = {.kind = (MoveKind)field_choice_or(field_at(&field, "path"), MOVE_FREE, kinds,
                                                         COUNT_OF(kinds)),
                       .speed = field_number_or(field_at(&field, "speed"), INFINITY, 1e-5, 100),
                       .passes = !field_bool_or(field_at(&field, "stop"), true)};
    read_goal(field_at(&field, "to"), chain, &move);
    Field via = field_at(&field, "via");
    if (move.kind == MOVE_ARC)
        move.via = pose_read(via);
    else if (field_given(via))
        field_fail(via, "is only for a move whose path is arc");
    return move;
}

static void *prepare(Call *call) {
    const Field *request = call_fields(call, MOTION_FIELDS " moves timed");
    PlanJob *job = call_alloc(call, 1, sizeof *job);
    if (!job ||
        !motion_read(request, false, field_bool_or(field_at(request, "timed"), true), &job->motion))
        return NULL;
    Field moves = field_at(request, "moves");
    job->count = field_batch(moves, MAX_MOVES);
    job->moves = call_alloc(call, job->count, sizeof *job->moves);
    for (size_t i = 0; i < job->count && call_ok(call); i++)
        job->moves[i] = read_move(field_item(&moves, i), &job->motion.cell.robot->arm.chain);
    for (size_t i = 0; i < job->count && call_ok(call); i++) {
        Field move = field_item(&moves, i);
        if (job->moves[i].passes && (i + 1 == job->count || job->moves[i].kind != MOVE_FREE ||
                                     job->moves[i + 1].kind != MOVE_FREE))
            field_fail(field_at(&move, "stop"), "can be false only between two free moves");
        if (i + 1 < job->count)
            job->moves[i + 1].from_rest = field_bool_or(field_at(&move, "stop"), false);
    }
    return call_estimate(call, job,
                         (double)job->count * move_cost_us * fmax(job->motion.setup.effort, 1));
}

static bool build(MotionPlanner *planner, const void *prepared) {
    const PlanJob *job = prepared;
    return moves_plan(planner, job->moves, job->count);
}

static bool run(Call *call, void *prepared) {
    const PlanJob *job = prepared;
    bool planned;
    return motion_run(call, &job->motion, build, job, &planned);
}

const Handler motion_plan_handler = {prepare, run};
