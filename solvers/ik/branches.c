#include "solvers/ik/branches.h"

#include "solvers/ik/closed_form.h"
#include "solvers/scalar.h"

#include <string.h>

enum {
    STARTS_PER_ROUND = 32,
    ROUNDS = 10
};

/* Solutions that differ by less in every joint are one. Descents end less sharply than formulas. */
static const double closed_form_gap = 5e-5, numerical_gap = 1e-2;

static const Effort polish = {
    .damping = 0.5, .gain = 0.5, .patience = 2, .steps = 30, .exact = true};
static const Effort explore = {
    .damping = 0.03, .gain = 0.9, .patience = 4, .steps = 100, .exact = true};

static bool are_alike(const Chain *chain, const double *a, const double *b, double gap) {
    for (size_t j = 0; j < chain->joint_count; j++)
        if (fabs(chain->joints[j].periodic ? wrap_angle(a[j] - b[j]) : a[j] - b[j]) > gap)
            return false;
    return true;
}

static void add_distinct(const Chain *chain, const IkFit *fit, double gap, Branches *branches) {
    if (!fit->solved || branches->count == BRANCHES_MAX)
        return;
    for (size_t i = 0; i < branches->count; i++)
        if (are_alike(chain, fit->joints, branches->fits[i].joints, gap))
            return;
    branches->fits[branches->count++] = *fit;
}

/* Runs descents whose starts are set, and keeps what is new. */
static void descend(const IkProblem *problem, const IkTarget *target, Descent *descents,
                    size_t count, const Effort *effort, double gap, Branches *branches) {
    Frame view = ik_view(problem, target);
    for (size_t i = 0; i < count; i++)
        descent_aim(&descents[i], &view, target, effort);
    descents_run(problem, descents, count);
    IkFit *fits[STARTS_PER_ROUND];
    for (size_t i = 0; i < count; i++)
        fits[i] = &descents[i].fit;
    ik_check_fits(problem, fits, count);
    for (size_t i = 0; i < count; i++)
        add_distinct(&problem->arm->chain, &descents[i].fit, gap, branches);
}

static void find_in_closed_form(const IkProblem *problem, const IkTarget *target,
                                Branches *branches) {
    Candidates candidates;
    closed_form_solve(problem, &target->pose, &candidates);
    Descent descents[CLOSED_FORM_MAX_CANDIDATES];
    for (size_t i = 0; i < candidates.count; i++)
        memcpy(descents[i].fit.joints, candidates.joints[i], sizeof candidates.joints[i]);
    descend(problem, target, descents, candidates.count, &polish,
            candidates.singular ? numerical_gap : closed_form_gap, branches);
    branches->complete = !candidates.singular;
}

static void find_numerically(const IkProblem *problem, const IkQuery *query, Branches *branches) {
    Descent descents[STARTS_PER_ROUND];
    for (size_t round = 0; round < ROUNDS && branches->count < BRANCHES_MAX; round++) {
        for (size_t i = 0; i < STARTS_PER_ROUND; i++)
            search_random_start(problem, query->index, round * STARTS_PER_ROUND + i,
                                descents[i].fit.joints);
        descend(problem, &query->target, descents, STARTS_PER_ROUND, &explore, numerical_gap,
                branches);
    }
}

static void sort_by_distance(const IkProblem *problem, const double *start, Branches *branches) {
    size_t joint_count = problem->arm->chain.joint_count;
    start = problem->checker ? ik_reference(problem, start) : start;
    double reference[CHAIN_MAX_JOINTS], distances[BRANCHES_MAX];
    for (size_t j = 0; j < joint_count; j++)
        reference[j] = start ? start[j] : range_middle(problem->bounds[j]);
    for (size_t i = 0; i < branches->count; i++) {
        IkFit fit = branches->fits[i];
        ik_nearest_turns(problem, reference, fit.joints);
        double distance = 0;
        for (size_t j = 0; j < joint_count; j++)
            distance += square(fit.joints[j] - reference[j]);
        size_t place = i;
        for (; place && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            branches->fits[place] = branches->fits[place - 1];
        }
        distances[place] = distance;
        branches->fits[place] = fit;
    }
}

void branches_find(const IkProblem *problem, const IkQuery *query, const IkFit *known,
                   Branches *branches) {
    const IkTarget *target = &query->target;
    Frame view = ik_view(problem, target), wrist = ik_wrist(problem, &view);
    branches->count = 0;
    branches->complete = ik_beyond_reach(problem, target, &wrist);
    if (branches->complete)
        return;
    bool closed = target->oriented && !problem->free_tool_axis && problem->arm->closed_form;
    if (closed)
        find_in_closed_form(problem, target, branches);
    /* At a singularity the nearest of the endless solutions is the one that is known. */
    if (known->solved && !(branches->complete && branches->count)) {
        Descent descent = {.fit = *known};
        branches->complete = false;
        descend(problem, target, &descent, 1, &polish, numerical_gap, branches);
        if (!branches->count)
            branches->fits[branches->count++] = *known;
    }
    if (!closed && (known->solved || known->collides))
        find_numerically(problem, query, branches);
    sort_by_distance(problem, query->start, branches);
}
