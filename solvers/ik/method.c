#include "solvers/ik/method.h"

#include "solvers/ik/immune.h"

#include <string.h>

enum {
    AIS_GENERATIONS = 400,
    AIS_TRIES = 6,
    HYBRID_GENERATIONS = 10
};

static IkFit solve_from_network(const IkMethod *method, const IkProblem *problem, IkQuery query,
                                size_t attempts, bool *outside) {
    double guess[CHAIN_MAX_JOINTS];
    *outside = !mlp_predict(method->mlp, problem, &query.target, guess);
    IkFit fit;
    if (method->kind == IK_MLP_BBO) {
        fit = descent_judge(problem, &query.target, guess);
        ik_check_fits(problem, (IkFit *[]){&fit}, 1);
    } else if (*outside && query.start) {
        /* Outside its region the network knows less than the caller does. */
        search_run(problem, &query, 1, attempts, &fit);
    } else {
        query.start = guess;
        IkFit antibody = immune_solve(problem, &query, HYBRID_GENERATIONS);
        query.start = antibody.joints;
        search_run(problem, &query, 1, attempts, &fit);
    }
    ik_nearest_turns(problem, guess, fit.joints);
    return fit;
}

/* Which branch a population settles on is chance, so one that collides gets further tries. */
static IkFit solve_by_selection(const IkProblem *problem, const IkQuery *query) {
    IkProblem reseeded = *problem;
    IkFit first = {0};
    for (int try = 0; try < AIS_TRIES; try++, reseeded.seed++) {
        IkFit fit = immune_solve(&reseeded, query, AIS_GENERATIONS);
        ik_check_fits(problem, (IkFit *[]){&fit}, 1);
        first = try ? first : fit;
        if (fit.solved || !first.collides || first.collision.tip_alone)
            return fit;
    }
    return first;
}

void method_run(const IkMethod *method, const IkProblem *problem, const IkQuery *queries,
                size_t count, size_t attempts, IkFit *fits, bool *outside) {
    memset(outside, 0, count * sizeof *outside);
    if (method->kind == IK_AUTO)
        search_run(problem, queries, count, attempts, fits);
    for (size_t i = 0; i < count; i++) {
        if (method->kind == IK_AIS)
            fits[i] = solve_by_selection(problem, &queries[i]);
        else if (method->kind != IK_AUTO)
            fits[i] = solve_from_network(method, problem, queries[i], attempts, &outside[i]);
        if (queries[i].start || (problem->checker && method->kind == IK_AIS))
            ik_nearest_turns(problem, ik_reference(problem, queries[i].start), fits[i].joints);
    }
}

double method_cost_us(const IkMethod *method, const Chain *chain) {
    static const double per_axis[] = {
        [IK_AUTO] = 50, [IK_AIS] = 600, [IK_MLP_BBO] = 5, [IK_HYBRID] = 80};
    return per_axis[method->kind] * (double)chain->axis_count;
}
