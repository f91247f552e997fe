/* Each target is solved from the last. That can lead into a dead end: the wrong side of a
 * singularity, or a limit that a spare joint could have avoided. So before a target is called a
 * jump, the path is traced backwards from each of that target's solutions. A trace that meets the
 * answers so far replaces them from there on. The same trace closes a lap that has drifted. */
#include "solvers/ik/path.h"

#include "base/budget.h"
#include "solvers/ik/evening.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    CHUNK = EVENING_MAX_POINTS,
    HELD = PATH_WINDOW + CHUNK,
    NEAR_ATTEMPTS = 8,
    SWERVE_ATTEMPTS = 32,
    BRANCH_DRAWS = 4,
    SETTLING_LAPS = 2,
    TRACED_PER_TARGET = 400 /* steps; keeps the time linear in the path's length */
};

/* Each step of a backward trace starts this much nearer to the forward answers, as a share of the
 * step limit, and the two meet once they are that close. With 0 the trace extrapolates its own
 * joints, which takes it straight through a singularity. */
static const double pulls[] = {0.04, 0, 0.3};
static const double longest_pull = 0.15;
/* Over what share of a lap its drift is taken back; the longest that works. */
static const double closing_shares[] = {0.5, 0.2, 0.05};

/* A start further from home is sought if the peak pace is so many times the median, and is taken if
 * it brings the peak down to this share. */
static const double tolerable_pace = 4.5, worth_a_detour = 0.75;
static const double same_target = 1e-5, same_posture = 0.02;

typedef struct {
    const IkBatch *batch;
    const Task *task;
    IkProblem near; /* the batch's problem, bounded to one step from some joints */
    size_t joint_count;
    double widest_step;
    IkTarget first;
    Steering steering;
    ArmWaypoint *window;
    size_t steps_to_trace;
    size_t lap_start; /* the latest solved target that is the first one again */
} Path;

static ArmWaypoint *waypoint_at(const Path *path, size_t index) {
    return &path->window[index % HELD];
}

static IkQuery query_at(const Path *path, size_t index, const double *start) {
    return (IkQuery){path->batch->read(path->batch->context, index), start, index};
}

/* No joint differs by more than that share of its step limit. */
static bool are_within(const Path *path, const double *a, const double *b, double share) {
    for (size_t j = 0; j < path->joint_count; j++)
        if (fabs(a[j] - b[j]) > share * path->batch->max_joint_steps[j])
            return false;
    return true;
}

/* Looks only within one step of `from`: for any solution, and only then for a free one. */
static bool step_near(Path *path, const double *from, const IkQuery *query, IkFit *fit,
                      bool *outside) {
    const IkBatch *batch = path->batch;
    for (size_t j = 0; j < path->joint_count; j++) {
        Range limits = batch->problem.bounds[j];
        double step = batch->max_joint_steps[j] * (1 - 1e-9);
        path->near.bounds[j] = (Range){clamp(from[j] - step, limits.lower, limits.upper),
                                       clamp(from[j] + step, limits.lower, limits.upper)};
    }
    path->near.checker = NULL;
    method_run(&batch->method, &path->near, query, 1, NEAR_ATTEMPTS, fit, outside);
    path->near.checker = batch->problem.checker;
    ik_check_fits(&path->near, &fit, 1);
    if (fit->collides && path->joint_count > ik_task_size(&path->near, query->target.oriented))
        method_run(&batch->method, &path->near, query, 1, SWERVE_ATTEMPTS, fit, outside);
    return fit->solved && are_within(path, from, fit->joints, 1);
}

/* `later` and `latest` are the trace's joints one and two steps further along the path. */
static bool trace_step(Path *path, size_t index, const double *later, const double *latest,
                       double pull) {
    if (!path->steps_to_trace || task_cancelled(path->task))
        return false;
    path->steps_to_trace--;
    ArmWaypoint *point = waypoint_at(path, index);
    double start[CHAIN_MAX_JOINTS];
    for (size_t j = 0; j < path->joint_count; j++) {
        double most = pull * path->batch->max_joint_steps[j];
        start[j] = pull > 0 ? clamp(point->fit.joints[j], later[j] - most, later[j] + most)
                            : 2 * later[j] - latest[j];
    }
    IkQuery query = query_at(path, index, start);
    bool outside;
    return step_near(path, later, &query, &point->trial, &outside);
}

static bool adopt_trace(const Path *path, size_t first, size_t end) {
    for (size_t index = first; index < end; index++) {
        ArmWaypoint *point = waypoint_at(path, index);
        if (point->status == IK_SOLVED)
            point->fit = point->trial;
    }
    return true;
}

/* Tries to lead the answers from target `first` to before `end` to the joints `*later`, which it
 * leaves at the earliest joints that it came to. */
static bool trace_back(Path *path, size_t first, size_t end, const double **later, double pull) {
    size_t oldest = end - first < PATH_WINDOW ? first : end - PATH_WINDOW + 1;
    const double *latest = *later;
    for (size_t index = end; index-- > oldest;) {
        const ArmWaypoint *point = waypoint_at(path, index);
        if (point->status != IK_SOLVED)
            continue;
        if (!trace_step(path, index, *later, latest, pull))
            return false;
        if (are_within(path, point->fit.joints, point->trial.joints, pull) &&
            are_within(path, point->fit.joints, *later, 1))
            return adopt_trace(path, index + 1, end);
        latest = *later;
        *later = point->trial.joints;
    }
    /* With no joints to start from, the first answer is free to change too. */
    return !oldest && !path->batch->start && adopt_trace(path, 0, end);
}

/* Of the joints that are `stuck` within a step of a limit and can be a whole turn further from it
 * in `joints`, turns back the nearest. False if there is none. */
static bool unwind(const Path *path, const double *stuck, double *joints) {
    const IkProblem *problem = &path->batch->problem;
    double least_room = 1, turned_back = 0;
    size_t chosen = path->joint_count;
    for (size_t j = 0; j < path->joint_count; j++) {
        Range limits = problem->bounds[j];
        double room = fmin(stuck[j] - limits.lower, limits.upper - stuck[j]) /
                      path->batch->max_joint_steps[j];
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
        if (trace_back(path, 0, end, &earliest, pull))
            return true;
        if (!unwind(path, earliest, joints))
            break;
    }
    return false;
}

static bool lead_to_any(Path *path, size_t end, const Branches *branches, IkFit *fit) {
    for (size_t p = 0; p < sizeof pulls / sizeof *pulls; p++) {
        double pull = fmin(pulls[p], longest_pull / path->widest_step);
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

static IkStatus solve_next(Path *path, const IkQuery *query, ArmWaypoint *point) {
    const IkBatch *batch = path->batch;
    IkFit *fit = &point->fit;
    double steered[CHAIN_MAX_JOINTS];
    IkQuery nearby = *query;
    if (path->steering.is_anchored && batch->method.kind == IK_AUTO &&
        steering_lead(&path->steering, query->start, &query->target, steered))
        nearby.start = steered;
    if (query->start && step_near(path, query->start, &nearby, fit, &point->outside_region))
        return IK_SOLVED;
    method_run(&batch->method, &batch->problem, query, 1, SEARCH_ATTEMPTS, fit,
               &point->outside_region);
    if (!fit->solved)
        return ik_status_of(fit);
    return !query->start || are_within(path, query->start, fit->joints, 1) ? IK_SOLVED : IK_JUMP;
}

static bool are_one_target(const IkTarget *a, const IkTarget *b) {
    return vector3_distance(a->pose.origin, b->pose.origin) +
               vector3_distance(a->pose.x, b->pose.x) + vector3_distance(a->pose.z, b->pose.z) <
           same_target;
}

/* Bends the lap that ends at this target, so that it ends in the posture that it began in. */
static void close_lap(Path *path, size_t end) {
    size_t length = end - path->lap_start;
    ArmWaypoint *point = waypoint_at(path, end);
    const ArmWaypoint *start = waypoint_at(path, path->lap_start);
    if (length < 3 || length >= PATH_WINDOW || start->status != IK_SOLVED ||
        path->steering.ranks[point->target.oriented] >= path->joint_count)
        return;
    double wanted[CHAIN_MAX_JOINTS], drift = 0;
    memcpy(wanted, start->fit.joints, sizeof wanted);
    ik_nearest_turns(&path->batch->problem, point->fit.joints, wanted);
    for (size_t j = 0; j < path->joint_count; j++)
        drift = fmax(drift, fabs(wanted[j] - point->fit.joints[j]));
    IkQuery query = query_at(path, end, wanted);
    IkFit closed;
    bool outside;
    if (drift <= same_posture || !step_near(path, wanted, &query, &closed, &outside))
        return;
    for (size_t i = 0; i < sizeof closing_shares / sizeof *closing_shares; i++) {
        double pull = fmin(drift / (closing_shares[i] * (double)length), longest_pull);
        const double *later = closed.joints;
        if (trace_back(path, path->lap_start + 1, end, &later, fmin(pull / path->widest_step, 1))) {
            point->fit = closed;
            return;
        }
    }
}

/* Solves one target into its waypoint. `last` is the last solved joints, or NULL. */
static ArmWaypoint *advance(Path *path, size_t index, const double *last, bool may_trace) {
    IkQuery query = query_at(path, index, last);
    ArmWaypoint *point = waypoint_at(path, index);
    path->steps_to_trace += TRACED_PER_TARGET;
    point->target = query.target;
    point->is_pinned = are_one_target(&query.target, &path->first);
    point->status = solve_next(path, &query, point);
    bool rerouted = point->status == IK_JUMP && may_trace && avoid_jump(path, &query, &point->fit);
    point->status = rerouted ? IK_SOLVED : point->status;
    if (!index)
        path->lap_start = 0;
    if (point->is_pinned && point->status == IK_SOLVED && path->batch->method.kind == IK_AUTO) {
        close_lap(path, index);
        path->lap_start = index;
    }
    if (point->status == IK_SOLVED && (rerouted || !path->steering.is_anchored))
        steering_anchor(&path->steering, point->fit.joints);
    return point;
}

typedef struct {
    size_t reached; /* targets before the first that fails */
    bool closes;    /* its first lap, if it has laps, ends in the posture that it began in */
    Pace pace;
} Rehearsal;

static size_t run_from(Path *path, const double *start, size_t count) {
    size_t reached = 0;
    for (; reached < count && !task_cancelled(path->task); reached++) {
        const ArmWaypoint *point = advance(path, reached, start, false);
        if (point->status != IK_SOLVED)
            break;
        start = point->fit.joints;
    }
    return reached;
}

/* Where the path begins to repeat its first targets, among `count` that are solved; or 0. */
static size_t second_lap(const Path *path, size_t count) {
    const ArmWaypoint *points = path->window;
    for (size_t i = 3; i + 1 < count; i++)
        if (points[i].is_pinned && are_one_target(&points[1].target, &points[i + 1].target) &&
            !points[i / 2].is_pinned)
            return i;
    return 0;
}

/* A dry run from one start. The posture settles during the first lap, so a path of laps is run
 * again from where that one ended. */
static Rehearsal rehearse(Path *path, const double *start, size_t count) {
    const IkProblem *problem = &path->batch->problem;
    path->steering.is_anchored = false;
    size_t reached = run_from(path, start, count);
    size_t lap = path->steering.ranks[path->window->target.oriented] < path->joint_count
                     ? second_lap(path, reached)
                     : 0;
    bool closes = !lap;
    for (int again = 0; !closes && again < SETTLING_LAPS && reached > lap; again++) {
        IkFit settled = path->window[lap].fit;
        ik_nearest_turns(problem, path->steering.anchor, settled.joints);
        reached = run_from(path, settled.joints, count);
        IkFit after = path->window[lap].fit;
        ik_nearest_turns(problem, settled.joints, after.joints);
        closes = are_within(path, settled.joints, after.joints, same_posture / path->widest_step);
    }
    return (Rehearsal){reached, closes, evening_pace(problem, path->window, reached)};
}

static bool is_good(Rehearsal rehearsal, size_t count) {
    return rehearsal.reached == count && rehearsal.closes &&
           rehearsal.pace.peak <= tolerable_pace * rehearsal.pace.median;
}

static bool is_better(Rehearsal next, Rehearsal best) {
    if (next.reached != best.reached)
        return next.reached > best.reached;
    return next.closes != best.closes ? next.closes
                                      : next.pace.peak < worth_a_detour * best.pace.peak;
}

/* With no joints to start from, the path is rehearsed from the first target's solutions, the
 * nearest to home first, until one leads all the way without a spike. Returns how many waypoints
 * are solved, from the best of them. */
static size_t choose_start(Path *path) {
    const IkBatch *batch = path->batch;
    size_t count = batch->count < CHUNK ? batch->count : CHUNK;
    if (!run_from(path, NULL, 1))
        return 0;
    IkFit chosen = path->window->fit;
    Rehearsal best = rehearse(path, chosen.joints, count);
    if (!is_good(best, count) && best.reached == count) {
        evening_run(batch, &path->steering, path->window, count, path->task);
        best.pace = evening_pace(&batch->problem, path->window, count);
    }
    if (is_good(best, count))
        return count;
    IkQuery query = query_at(path, 0, NULL);
    Branches branches;
    branches_find(&batch->problem, &query, &chosen, &branches);
    for (size_t i = 0; i < branches.count && !is_good(best, count); i++) {
        Rehearsal next = rehearse(path, branches.fits[i].joints, count);
        if (is_better(next, best)) {
            best = next;
            chosen = branches.fits[i];
        }
    }
    return rehearse(path, chosen.joints, count).reached;
}

/* The chunk that starts at `first` will change no more. */
static void write_chunk(Path *path, size_t first) {
    const IkBatch *batch = path->batch;
    size_t count = batch->count - first < CHUNK ? batch->count - first : CHUNK;
    ArmWaypoint *points = waypoint_at(path, first);
    if (batch->method.kind == IK_AUTO)
        evening_run(batch, &path->steering, points, count, path->task);
    for (size_t i = 0; i < count; i++) {
        const ArmWaypoint *point = &points[i];
        IkAnswer answer = {point->status, &point->fit, NULL, point->outside_region, false};
        answer.near_singularity = point->status == IK_SOLVED &&
                                  steering_is_near_singularity(&path->steering, point->fit.joints,
                                                               point->target.oriented);
        batch->write(batch->context, first + i, &answer);
    }
}

static bool follow(Path *path) {
    const IkBatch *batch = path->batch;
    bool is_auto = batch->method.kind == IK_AUTO;
    size_t index = is_auto && !batch->start ? choose_start(path) : 0, written = 0;
    double solved_joints[CHAIN_MAX_JOINTS];
    const double *last = index ? path->window[index - 1].fit.joints : batch->start;
    bool may_trace = index > 0; /* once for each run of jumps */
    path->steps_to_trace = index * TRACED_PER_TARGET;
    if (index)
        last = memcpy(solved_joints, last, path->joint_count * sizeof *last);
    for (; index < batch->count; index++) {
        if (!task_report(path->task, (double)index / (double)batch->count))
            return false;
        if (index == written + HELD) {
            write_chunk(path, written);
            written += CHUNK;
        }
        const ArmWaypoint *point = advance(path, index, last, may_trace);
        if (point->status == IK_SOLVED || point->status == IK_JUMP)
            may_trace = point->status == IK_SOLVED && is_auto;
        if (point->status == IK_SOLVED)
            last = memcpy(solved_joints, point->fit.joints, path->joint_count * sizeof *last);
    }
    for (; written < batch->count && !task_cancelled(path->task); written += CHUNK)
        write_chunk(path, written);
    return !task_cancelled(path->task);
}

bool path_solve(const IkBatch *batch, const Task *task) {
    size_t held = batch->count < HELD ? batch->count : HELD;
    Path path = {.batch = batch,
                 .task = task,
                 .first = batch->read(batch->context, 0),
                 .near = batch->problem,
                 .joint_count = batch->problem.arm->chain.joint_count,
                 .window = budget_malloc(held * sizeof(ArmWaypoint))};
    for (size_t j = 0; j < path.joint_count; j++)
        path.widest_step = fmax(path.widest_step, batch->max_joint_steps[j]);
    steering_init(&path.steering, &batch->problem);
    bool finished = path.window && follow(&path);
    budget_free(path.window);
    return finished;
}
