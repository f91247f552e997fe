#include "solvers/ik/path.h"

#include "solvers/scalar.h"

#include <string.h>

enum {
    NEAR_ATTEMPTS = 8
};

typedef struct {
    const IkBatch *batch;
    const Task *task;
    IkProblem near; /* the batch's problem, bounded to one step from the last joints */
    size_t joint_count;
} Path;

static IkQuery query_at(const Path *path, size_t index, const double *last) {
    return (IkQuery){path->batch->read(path->batch->context, index), last, index};
}

static bool is_one_step(const Path *path, const double *from, const double *to) {
    for (size_t j = 0; j < path->joint_count; j++)
        if (fabs(to[j] - from[j]) > path->batch->max_joint_step)
            return false;
    return true;
}

/* Looks only within one step of the query's start. */
static bool step_near(Path *path, const IkQuery *query, IkFit *fit, bool *outside) {
    const IkBatch *batch = path->batch;
    double step = batch->max_joint_step * (1 - 1e-9);
    for (size_t j = 0; j < path->joint_count; j++) {
        Range limits = batch->problem.bounds[j];
        path->near.bounds[j] = (Range){clamp(query->start[j] - step, limits.lower, limits.upper),
                                       clamp(query->start[j] + step, limits.lower, limits.upper)};
    }
    method_run(&batch->method, &path->near, query, 1, NEAR_ATTEMPTS, fit, outside);
    return fit->solved && is_one_step(path, query->start, fit->joints);
}

/* Tries the path out. Returns the index of the first target that it does not reach from
 * `last`, and leaves there the joints that it came to. */
static size_t rehearse(Path *path, size_t index, IkFit *last) {
    while (++index < path->batch->count && !task_cancelled(path->task)) {
        IkQuery query = query_at(path, index, last->joints);
        IkFit next;
        bool outside;
        if (!step_near(path, &query, &next, &outside))
            break;
        *last = next;
    }
    return index;
}

static bool is_reachable(const Path *path, size_t index) {
    IkQuery query = query_at(path, index, NULL);
    IkFit fit;
    search_run(&path->batch->problem, &query, 1, SEARCH_ATTEMPTS, &fit);
    return fit.solved;
}

/* Of the joints that ended within a step of a limit and can start a whole turn further from it,
 * turns back the nearest. False if there is none. */
static bool unwind(const Path *path, const double *end, double *start) {
    const IkProblem *problem = &path->batch->problem;
    double least_room = path->batch->max_joint_step, turned_back = 0;
    size_t chosen = path->joint_count;
    for (size_t j = 0; j < path->joint_count; j++) {
        Range limits = problem->bounds[j];
        double room = fmin(end[j] - limits.lower, limits.upper - end[j]);
        double turned = start[j] - copysign(2 * M_PI, end[j] - range_middle(limits));
        if (problem->arm->chain.joints[j].periodic && room < least_room && turned >= limits.lower &&
            turned <= limits.upper) {
            least_room = room;
            turned_back = turned;
            chosen = j;
        }
    }
    if (chosen < path->joint_count)
        start[chosen] = turned_back;
    return chosen < path->joint_count;
}

/* With no joints to start from the choice is free, so it takes the branch and the turns that lead
 * furthest. */
static void choose_start(Path *path, const IkQuery *query, IkFit *fit) {
    IkFit end = *fit;
    size_t furthest = rehearse(path, query->index, &end), count = path->batch->count;
    if (furthest == count || !is_reachable(path, furthest))
        return;
    Branches branches;
    branches_find(&path->batch->problem, query, fit, &branches);
    for (IkFit *start = branches.fits; start < branches.fits + branches.count; start++) {
        for (size_t turns = 0; turns <= path->joint_count && furthest < count; turns++) {
            end = *start;
            size_t reached = rehearse(path, query->index, &end);
            if (reached > furthest) {
                furthest = reached;
                *fit = *start;
            }
            if (!unwind(path, end.joints, start->joints))
                break;
        }
    }
}

static IkStatus solve_next(Path *path, const IkQuery *query, IkFit *fit, bool *outside) {
    const IkBatch *batch = path->batch;
    if (query->start && step_near(path, query, fit, outside))
        return IK_SOLVED;
    method_run(&batch->method, &batch->problem, query, 1, SEARCH_ATTEMPTS, fit, outside);
    if (!fit->solved)
        return IK_NOT_FOUND;
    if (query->start)
        return is_one_step(path, query->start, fit->joints) ? IK_SOLVED : IK_JUMP;
    if (batch->method.kind == IK_AUTO)
        choose_start(path, query, fit);
    return IK_SOLVED;
}

bool path_solve(const IkBatch *batch, const Task *task) {
    Path path = {batch, task, batch->problem, batch->problem.arm->chain.joint_count};
    double solved_joints[CHAIN_MAX_JOINTS];
    const double *last = batch->start;
    for (size_t index = 0; index < batch->count; index++) {
        if (!task_report(task, (double)index / (double)batch->count))
            return false;
        IkQuery query = query_at(&path, index, last);
        IkFit fit;
        IkAnswer answer = {.fit = &fit};
        answer.status = solve_next(&path, &query, &fit, &answer.outside_region);
        batch->write(batch->context, index, &answer);
        if (answer.status == IK_SOLVED)
            last = memcpy(solved_joints, fit.joints, path.joint_count * sizeof *last);
    }
    return true;
}
