/* Work goes in rounds, each one list of descents for the targets that are still open. When few are
 * left, a round holds several attempts at each, to fill the lanes. The earliest attempt that
 * succeeds wins, so the answer is the one that trying them in turn would give. */
#include "solvers/ik/search.h"

#include "solvers/dispatch.h"
#include "solvers/ik/nearest.h"
#include "solvers/random.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    NEARBY_ATTEMPTS = 4, /* the caller's start, then ever wider round it */
    HASTY_ATTEMPTS = 24,
    GLANCES = 12, /* starts that are compared for a target beyond reach */
    ROUND_SIZE = 8
};

/* Stays on the branch of its start. */
static const Effort careful = {.damping = 0.5, .gain = 0.95, .patience = 5, .steps = 100};
/* A fresh start is cheaper than nursing a bad one. */
static const Effort hasty = {.damping = 0.03, .gain = 0.7, .patience = 2, .steps = 40};
/* For answers on a limit or at a singularity, where progress is slow. */
static const Effort patient = {.damping = 0.03, .gain = 0.9, .patience = 4, .steps = 100};
/* Settles on the closest pose. */
static const Effort thorough = {
    .damping = 0.5, .gain = 0.9999, .patience = 8, .steps = 200, .eases = true};

typedef struct {
    const IkQuery *query;
    IkFit *fit;
    Frame view;
    SeedKey key;
    bool keyed, beyond_reach;
} OpenTarget;

void search_random_start(const IkProblem *problem, size_t index, size_t attempt, double *joints) {
    const Chain *chain = &problem->arm->chain;
    Random random = random_stream(problem->seed, (uint64_t)index << 16 | attempt);
    /* Some late starts overshoot the range, so that joints begin on their limits. */
    double overshoot = attempt >= HASTY_ATTEMPTS && attempt % 2 ? 0.5 : 0;
    for (size_t j = 0; j < chain->joint_count; j++) {
        Range range = range_to_sample(&chain->joints[j], problem->bounds[j]);
        double width = range.upper - range.lower;
        double share = random_between(&random, -overshoot, 1 + overshoot);
        joints[j] = range.lower + width * (width < 2 * M_PI ? clamp(share, 0, 1) : share);
    }
}

static void start_nearby(const IkProblem *problem, const IkQuery *query, size_t attempt,
                         double *joints) {
    const Chain *chain = &problem->arm->chain;
    memcpy(joints, query->start, chain->joint_count * sizeof *joints);
    if (!attempt)
        return;
    Random random = random_stream(problem->seed, (uint64_t)query->index << 16 | attempt);
    for (size_t j = 0; j < chain->joint_count; j++) {
        double unit = ik_joint_unit(problem, j);
        joints[j] += random_between(&random, -0.1, 0.1) * unit * square((double)attempt);
    }
}

static const Effort *choose_start(const IkProblem *problem, const OpenTarget *open, size_t attempt,
                                  double *joints) {
    const IkQuery *query = open->query;
    if (query->start && attempt < NEARBY_ATTEMPTS) {
        start_nearby(problem, query, attempt, joints);
        return attempt ? &patient : &careful;
    }
    size_t rank = query->start ? attempt - NEARBY_ATTEMPTS : attempt;
    if (!open->keyed || rank >= SEEDS_PER_CELL ||
        !seeds_get(problem->arm->seeds, &open->key, rank, problem->bounds, joints))
        search_random_start(problem, query->index, attempt, joints);
    return attempt < HASTY_ATTEMPTS ? &hasty : &patient;
}

static void open_target(const IkProblem *problem, const IkQuery *query, IkFit *fit,
                        OpenTarget *open) {
    open->query = query;
    open->fit = fit;
    open->view = ik_view(problem, &query->target);
    Frame wrist = ik_wrist(problem, &open->view);
    open->beyond_reach = ik_beyond_reach(problem, &query->target, &wrist);
    open->keyed = problem->arm->seeds != NULL;
    if (open->keyed)
        open->key = seeds_locate(problem->arm->seeds, &wrist);
    fit->solved = fit->collides = false;
    fit->cost = INFINITY;
}

static void keep_better(IkFit *best, const IkFit *fit, size_t joint_count) {
    if (!best->solved && (fit->solved || fit->cost < best->cost))
        memcpy(best, fit, offsetof(IkFit, joints) + joint_count * sizeof(double));
}

/* Makes `width` attempts at each open target, and returns how many targets stay open. */
static size_t run_round(const IkProblem *problem, OpenTarget **open, size_t count, size_t first,
                        size_t width, Descent *descents) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < width; k++) {
            Descent *descent = &descents[i * width + k];
            const Effort *effort = choose_start(problem, open[i], first + k, descent->fit.joints);
            descent_aim(descent, &open[i]->view, &open[i]->query->target,
                        open[i]->beyond_reach ? &effort_none : effort);
        }
    }
    descents_run(problem, descents, count * width);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < width; k++)
            keep_better(open[i]->fit, &descents[i * width + k].fit,
                        problem->arm->chain.joint_count);
        open[left] = open[i];
        left += !open[i]->fit->solved;
    }
    return left;
}

static void settle(const IkProblem *problem, OpenTarget **open, size_t count, Descent *descents) {
    size_t joint_count = problem->arm->chain.joint_count;
    for (size_t i = 0; i < count; i++) {
        descent_aim(&descents[i], &open[i]->view, &open[i]->query->target, &thorough);
        memcpy(descents[i].fit.joints, open[i]->fit->joints, joint_count * sizeof(double));
    }
    descents_run(problem, descents, count);
    for (size_t i = 0; i < count; i++)
        keep_better(open[i]->fit, &descents[i].fit, joint_count);
}

static void pursue(const IkProblem *problem, OpenTarget **open, size_t count, size_t attempts) {
    Descent descents[SEARCH_MAX_TARGETS];
    for (size_t made = 0, width; count && made < attempts; made += width) {
        size_t room = made < HASTY_ATTEMPTS ? ROUND_SIZE : 4 * ROUND_SIZE;
        width = made && count < room ? room / count : 1;
        width = width < attempts - made ? width : attempts - made;
        count = run_round(problem, open, count, made, width, descents);
    }
    if (count)
        settle(problem, open, count, descents);
}

VECTORISED void search_any(const IkProblem *problem, const IkQuery *queries, size_t count,
                           size_t attempts, IkFit *fits) {
    OpenTarget targets[SEARCH_MAX_TARGETS], *open[SEARCH_MAX_TARGETS];
    size_t near = 0, far = count;
    for (size_t i = 0; i < count; i++) {
        open_target(problem, &queries[i], &fits[i], &targets[i]);
        open[targets[i].beyond_reach ? --far : near++] = &targets[i];
    }
    pursue(problem, open, near, attempts);
    pursue(problem, open + near, count - near, GLANCES);
}

void search_run(const IkProblem *problem, const IkQuery *queries, size_t count, size_t attempts,
                IkFit *fits) {
    (problem->checker ? nearest_run : search_any)(problem, queries, count, attempts, fits);
}
