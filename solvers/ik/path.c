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

/* The index of the first target that the path from these joints does not reach. */
static size_t follow(Path *path, size_t index, IkFit last) {
    while (++index < path->batch->count && !task_cancelled(path->task)) {
        IkQuery query = query_at(path, index, last.joints);
        IkFit next;
        bool outside;
        if (!step_near(path, &query, &next, &outside))
            break;
        last = next;
    }
    return index;
}

static bool is_reachable(const Path *path, size_t index) {
    IkQuery query = query_at(path, index, NULL);
    IkFit fit;
    search_run(&path->batch->problem, &query, 1, SEARCH_ATTEMPTS, &fit);
    return fit.solved;
}

/* Makes `start` the fit if the path from it leads past `*furthest`. */
static void try_start(Path *path, size_t index, const IkFit *start, size_t *furthest, IkFit *fit) {
    size_t reached = *furthest < path->batch->count ? follow(path, index, *start) : 0;
    if (reached > *furthest) {
        *furthest = reached;
        *fit = *start;
    }
}

/* With no joints to start from the choice is free, so it takes the branch that leads furthest. A
 * joint that spans more than a turn may have to start at one end, so each is tried there too. */
static void choose_branch(Path *path, const IkQuery *query, IkFit *fit) {
    const IkProblem *problem = &path->batch->problem;
    size_t furthest = follow(path, query->index, *fit);
    if (furthest == path->batch->count || !is_reachable(path, furthest))
        return;
    Branches branches;
    branches_find(problem, query, fit, &branches);
    for (size_t i = 0; i < branches.count; i++)
        try_start(path, query->index, &branches.fits[i], &furthest, fit);
    for (size_t i = 0; i < branches.count; i++) {
        for (size_t end = 0; end < 2 * path->joint_count; end++) {
            IkFit turned = branches.fits[i];
            Range limits = problem->bounds[end / 2];
            turned.joints[end / 2] += end % 2 ? 2 * M_PI : -2 * M_PI;
            if (problem->arm->chain.joints[end / 2].periodic && isfinite(limits.lower) &&
                turned.joints[end / 2] >= limits.lower && turned.joints[end / 2] <= limits.upper)
                try_start(path, query->index, &turned, &furthest, fit);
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
        choose_branch(path, query, fit);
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
