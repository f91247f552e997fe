/* Each target is solved from the last. That can lead into a dead end: the wrong side of a
 * singularity, or a limit that a spare joint could have avoided. So before a target is called a
 * jump, the path is traced backwards from each of that target's solutions. A trace that meets the
 * answers so far replaces them from there on. */
#include "solvers/ik/path.h"

#include "base/budget.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    NEAR_ATTEMPTS = 8,
    BRANCH_DRAWS = 4,
    TRACED_PER_TARGET = 400 /* steps; keeps the time linear in the path's length */
};

/* How far a step of a trace leans towards the answers so far, and how near it must come to meet
 * them, as shares of the step limit. With 0 it keeps its own course, straight through a
 * singularity. */
static const double pulls[] = {0.04, 0, 0.3};
static const double longest_pull = 0.15;

typedef struct {
    IkStatus status;
    bool outside_region;
    IkFit fit, traced;
} Waypoint;

typedef struct {
    const IkBatch *batch;
    const Task *task;
    IkProblem near; /* the batch's problem, bounded to one step from some joints */
    size_t joint_count;
    Waypoint *window;
    size_t steps_to_trace;
} Path;

static Waypoint *waypoint_at(const Path *path, size_t index) {
    return &path->window[index % PATH_WINDOW];
}

static IkQuery query_at(const Path *path, size_t index, const double *start) {
    return (IkQuery){path->batch->read(path->batch->context, index), start, index};
}

static bool are_within(const Path *path, const double *a, const double *b, double distance) {
    for (size_t j = 0; j < path->joint_count; j++)
        if (fabs(a[j] - b[j]) > distance)
            return false;
    return true;
}

/* Looks only within one step of `from`. */
static bool step_near(Path *path, const double *from, const IkQuery *query, IkFit *fit,
                      bool *outside) {
    const IkBatch *batch = path->batch;
    double step = batch->max_joint_step * (1 - 1e-9);
    for (size_t j = 0; j < path->joint_count; j++) {
        Range limits = batch->problem.bounds[j];
        path->near.bounds[j] = (Range){clamp(from[j] - step, limits.lower, limits.upper),
                                       clamp(from[j] + step, limits.lower, limits.upper)};
    }
    method_run(&batch->method, &path->near, query, 1, NEAR_ATTEMPTS, fit, outside);
    return fit->solved && are_within(path, from, fit->joints, batch->max_joint_step);
}

/* `later` and `latest` are the trace's joints one and two steps further along the path. */
static bool trace_step(Path *path, size_t index, const double *later, const double *latest,
                       double pull) {
    if (!path->steps_to_trace || task_cancelled(path->task))
        return false;
    path->steps_to_trace--;
    Waypoint *point = waypoint_at(path, index);
    double start[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < path->joint_count; j++)
        start[j] = pull > 0 ? clamp(point->fit.joints[j], later[j] - pull, later[j] + pull)
                            : 2 * later[j] - latest[j];
    IkQuery query = query_at(path, index, start);
    bool outside;
    return step_near(path, later, &query, &point->traced, &outside);
}

static bool adopt_trace(const Path *path, size_t first, size_t end) {
    for (size_t index = first; index < end; index++) {
        Waypoint *point = waypoint_at(path, index);
        if (point->status == IK_SOLVED)
            point->fit = point->traced;
    }
    return true;
}

/* Tries to lead the answers before target `end` to the joints `*later`, which it leaves at the
 * earliest joints that it came to. */
static bool trace_back(Path *path, size_t end, const double **later, double pull) {
    size_t oldest = end < PATH_WINDOW ? 0 : end - PATH_WINDOW + 1;
    const double *latest = *later;
    for (size_t index = end; index-- > oldest;) {
        const Waypoint *point = waypoint_at(path, index);
        if (point->status != IK_SOLVED)
            continue;
        if (!trace_step(path, index, *later, latest, pull))
            return false;
        if (are_within(path, point->fit.joints, point->traced.joints, pull) &&
            are_within(path, point->fit.joints, *later, path->batch->max_joint_step))
            return adopt_trace(path, index + 1, end);
        latest = *later;
        *later = point->traced.joints;
    }
    /* With no joints to start from, the first answer is free to change too. */
    return !oldest && !path->batch->start && adopt_trace(path, 0, end);
}

/* Of the joints that are `stuck` within a step of a limit and can be a whole turn further from it
 * in `joints`, turns back the nearest. False if there is none. */
static bool unwind(const Path *path, const double *stuck, double *joints) {
    const IkProblem *problem = &path->batch->problem;
    double least_room = path->batch->max_joint_step, turned_back = 0;
    size_t chosen = path->joint_count;
    for (size_t j = 0; j < path->joint_count; j++) {
        Range limits = problem->bounds[j];
        double room = fmin(stuck[j] - limits.lower, limits.upper - stuck[j]);
        double turned = joints[j] - copysign(2 * M_PI, stuck[j] - range_middle(limits));
        if (problem->arm->chain.joints[j].periodic && room < least_room && turned >= limits.lower &&
            turned <= limits.upper) {
            least_room = room;
            turned_back = turned;
            chosen = j;
        }
    }
    if (chosen < path->joint_count)
        joints[chosen] = turned_back;
    return chosen < path->joint_count;
}

/* May move the joints by whole turns. */
static bool lead_to(Path *path, size_t end, double *joints, double pull) {
    for (size_t turns = 0; turns <= path->joint_count; turns++) {
        const double *earliest = joints;
        if (trace_back(path, end, &earliest, pull))
            return true;
        if (!unwind(path, earliest, joints))
            break;
    }
    return false;
}

static bool lead_to_any(Path *path, size_t end, const Branches *branches, IkFit *fit) {
    for (size_t p = 0; p < sizeof pulls / sizeof *pulls; p++) {
        double pull = fmin(pulls[p] * path->batch->max_joint_step, longest_pull);
        for (size_t i = 0; i < branches->count; i++) {
            IkFit branch = branches->fits[i];
            if (lead_to(path, end, branch.joints, pull)) {
                *fit = branch;
                return true;
            }
        }
    }
    return false;
}

/* A full list of branches is only a sample of endless solutions, so further ones are drawn. */
static bool avoid_jump(Path *path, const IkQuery *query, IkFit *fit) {
    IkProblem problem = path->batch->problem;
    Branches branches = {.count = BRANCHES_MAX};
    for (int draw = 0; draw < BRANCH_DRAWS && branches.count == BRANCHES_MAX; draw++) {
        branches_find(&problem, query, fit, &branches);
        if (lead_to_any(path, query->index, &branches, fit))
            return true;
        problem.seed++;
    }
    return false;
}

static IkStatus solve_next(Path *path, const IkQuery *query, Waypoint *point) {
    const IkBatch *batch = path->batch;
    IkFit *fit = &point->fit;
    if (query->start && step_near(path, query->start, query, fit, &point->outside_region))
        return IK_SOLVED;
    method_run(&batch->method, &batch->problem, query, 1, SEARCH_ATTEMPTS, fit,
               &point->outside_region);
    if (!fit->solved)
        return IK_NOT_FOUND;
    return !query->start || are_within(path, query->start, fit->joints, batch->max_joint_step)
               ? IK_SOLVED
               : IK_JUMP;
}

static void write_waypoint(const Path *path, size_t index) {
    const Waypoint *point = waypoint_at(path, index);
    IkAnswer answer = {point->status, &point->fit, NULL, point->outside_region};
    path->batch->write(path->batch->context, index, &answer);
}

static bool follow(Path *path) {
    const IkBatch *batch = path->batch;
    double solved_joints[CHAIN_MAX_JOINTS];
    const double *last = batch->start;
    bool may_trace = false; /* once for each run of jumps */
    for (size_t index = 0; index < batch->count; index++) {
        if (!task_report(path->task, (double)index / (double)batch->count))
            return false;
        if (index >= PATH_WINDOW)
            write_waypoint(path, index - PATH_WINDOW);
        path->steps_to_trace += TRACED_PER_TARGET;
        IkQuery query = query_at(path, index, last);
        Waypoint *point = waypoint_at(path, index);
        point->status = solve_next(path, &query, point);
        if (point->status == IK_JUMP && may_trace && avoid_jump(path, &query, &point->fit))
            point->status = IK_SOLVED;
        if (point->status != IK_NOT_FOUND)
            may_trace = point->status == IK_SOLVED && batch->method.kind == IK_AUTO;
        if (point->status == IK_SOLVED)
            last = memcpy(solved_joints, point->fit.joints, path->joint_count * sizeof *last);
    }
    return !task_cancelled(path->task);
}

bool path_solve(const IkBatch *batch, const Task *task) {
    size_t held = batch->count < PATH_WINDOW ? batch->count : PATH_WINDOW;
    Path path = {.batch = batch,
                 .task = task,
                 .near = batch->problem,
                 .joint_count = batch->problem.arm->chain.joint_count,
                 .window = budget_malloc(held * sizeof(Waypoint))};
    bool finished = path.window && follow(&path);
    for (size_t index = batch->count - held; finished && index < batch->count; index++)
        write_waypoint(&path, index);
    budget_free(path.window);
    return finished;
}
