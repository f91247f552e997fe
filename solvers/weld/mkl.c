#include "solvers/weld/mkl.h"

#include "base/budget.h"
#include "solvers/scalar.h"

#include <string.h>
#include <sys/param.h>

enum {
    MAX_TRIALS = 6, /* for one step */
    BISECTIONS = 40
};

static const double gap_tolerance = 0.01, least_weight = 1e-10;
/* J rises steeply where a needed kernel runs out, and libsvm is slow there. */
static const double largest_shift = 0.5;

/* The reduced-gradient path from given weights. Each weight moves at its own rate until it reaches
 * 0 and is dropped, and the pivot keeps their sum at 1. */
typedef struct {
    size_t count, pivot;
    double pivot_weight;
    double start[BANK_MAX_KERNELS], rates[BANK_MAX_KERNELS];
} Path;

typedef struct {
    Svr *svr;
    size_t count; /* of kernels */
    SvrSolution *best, *trial;
    const Task *task;
    double next_step;
} Descent;

static double duality_gap(const SvrSolution *solution, size_t count) {
    double mean = 0, least = 0;
    for (size_t m = 0; m < count; m++) {
        mean += solution->weights[m] * solution->gradient[m];
        least = m ? fmin(least, solution->gradient[m]) : solution->gradient[m];
    }
    return solution->objective > 0 ? (mean - least) / solution->objective : 0;
}

/* Preconditions the gradient: J's curvature is greater along a small weight, so that moves less. */
static double mobility(double weight, size_t count) {
    return weight + 0.01 / (double)count;
}

static void path_from(const SvrSolution *solution, size_t count, Path *path) {
    const double *weights = solution->weights, *gradient = solution->gradient;
    size_t pivot = 0;
    for (size_t m = 0; m < count; m++)
        if (weights[m] > weights[pivot] ||
            (weights[m] == weights[pivot] && gradient[m] < gradient[pivot]))
            pivot = m;
    path->count = count;
    path->pivot = pivot;
    path->pivot_weight = weights[pivot];
    for (size_t m = 0; m < count; m++) {
        path->start[m] = m == pivot ? 0 : weights[m];
        path->rates[m] = mobility(weights[m], count) * (gradient[pivot] - gradient[m]);
    }
}

static void path_weights(const Path *path, double step, double *weights) {
    double rest = 1;
    for (size_t m = 0; m < path->count; m++) {
        double weight = path->start[m] + step * path->rates[m];
        weights[m] = weight > least_weight ? weight : 0;
        rest -= weights[m];
    }
    weights[path->pivot] = rest > least_weight ? rest : 0;
}

/* The total weight moved by a step, which grows with it; infinite once the pivot goes negative. */
static double path_shift(const Path *path, double step) {
    double gained = 0, lost = 0;
    for (size_t m = 0; m < path->count; m++) {
        double change = MAX(step * path->rates[m], -path->start[m]);
        gained += MAX(change, 0);
        lost += MAX(-change, 0);
    }
    return gained - lost > path->pivot_weight ? INFINITY : MAX(gained, lost);
}

/* The longest step, up to `step`, that shifts no more than `shift`. */
static double path_limit(const Path *path, double step, double shift) {
    if (path_shift(path, step) <= shift)
        return step;
    double low = step / 16;
    while (path_shift(path, low) > shift)
        low /= 16;
    step = 16 * low;
    for (size_t i = 0; i < BISECTIONS; i++) {
        double middle = (low + step) / 2;
        *(path_shift(path, middle) <= shift ? &low : &step) = middle;
    }
    return low;
}

/* The paper solves an SVR at every kernel that it drops, and searches the last leg exactly. Here
 * the curvature met last (Barzilai and Borwein) proposes a step along the same path, and is cut
 * back until J falls. That takes a solve or two, however many kernels there are. */
static bool take_step(Descent *descent) {
    SvrSolution *best = descent->best, *trial = descent->trial;
    Path path;
    path_from(best, descent->count, &path);
    /* If equal weights are nearly optimal, the kernels are alike, and one alone may do. */
    bool alike =
        path.pivot_weight == 1 / (double)descent->count && duality_gap(best, descent->count) < 0.25;
    double step = path_limit(&path, descent->next_step, alike ? 1 : largest_shift);
    for (size_t i = 0; i < MAX_TRIALS && !task_cancelled(descent->task); i++) {
        path_weights(&path, step, trial->weights);
        if (!svr_solve(descent->svr, trial, descent->task))
            return false;
        double promised = 0, length = 0, curvature = 0;
        for (size_t m = 0; m < descent->count; m++) {
            double change = trial->weights[m] - best->weights[m];
            promised -= change * best->gradient[m];
            length +=
                m == path.pivot ? 0 : square(change) / mobility(trial->weights[m], descent->count);
            curvature += change * (trial->gradient[m] - best->gradient[m]);
        }
        double gain = best->objective - trial->objective;
        if (gain > 0) {
            descent->best = trial;
            descent->trial = best;
            descent->next_step = fmin(curvature > 0 ? length / curvature : INFINITY, 1e3 * step);
            return true;
        }
        /* The minimum of the parabola through what is known. */
        double share = clamp(promised / (2 * (promised - gain)), 0.1, 0.5);
        step = path_limit(&path, step, share * path_shift(&path, step));
    }
    return false;
}

static void descend(Descent *descent, size_t max_steps) {
    if (!svr_solve(descent->svr, descent->best, descent->task))
        return;
    descent->next_step = 1e9 / descent->best->objective;
    for (size_t i = 0; i < max_steps; i++)
        if (duality_gap(descent->best, descent->count) < gap_tolerance || !take_step(descent))
            return;
}

bool mkl_train(const SvrProblem *problem, Bank *bank, size_t max_steps, MklResult *result,
               const Task *task) {
    const size_t points = problem->points->count;
    SvrSolution solutions[2];
    solutions[0].bias = 0;
    double *spare_beta = budget_malloc(points * sizeof *spare_beta);
    solutions[0].beta = result->beta;
    solutions[1].beta = spare_beta;
    Descent descent = {
        svr_create(problem, bank), bank->count, &solutions[0], &solutions[1], task, 0};
    bool ready = spare_beta && descent.svr && !task_cancelled(task);
    if (ready) {
        for (size_t m = 0; m < bank->count; m++)
            descent.best->weights[m] = bank->kernels[m].weight;
        descend(&descent, max_steps);
        for (size_t m = 0; m < bank->count; m++)
            bank->kernels[m].weight = descent.best->weights[m];
        memmove(result->beta, descent.best->beta, points * sizeof *result->beta);
        result->bias = descent.best->bias;
    }

    svr_destroy(descent.svr);
    budget_free(spare_beta);
    return ready && !task_cancelled(task);
}
