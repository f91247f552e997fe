#include "solvers/weld/svr.h"

#include "base/budget.h"
#include "solvers/dispatch.h"
#include "solvers/weld/dual.h"
#include "solvers/weld/sample.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    LANES = 16
};

/* Matrices are symmetric and kept as lower triangles, row by row, padded to whole LANES. They are
 * float, as libsvm's own cache is. */
struct Svr {
    const SvrProblem *problem;
    size_t kernel_count, pair_count;
    float *matrices;
    double *scratch; /* one triangle */
    Dual *dual;
};

static void point_at(const Points *points, size_t index, double *point) {
    for (size_t i = 0; i < points->inputs; i++)
        point[i] = points->values[i * points->count + index];
}

VECTORISED static void store_block(Svr *svr, const Bank *bank, const Pairs *pairs, size_t start) {
    double values[KERNEL_BLOCK];
    for (size_t m = 0; m < bank->count; m++) {
        const double scale = 1 / bank->kernels[m].divisor;
        float *matrix = svr->matrices + m * svr->pair_count + start;
        kernel_evaluate(&bank->kernels[m], pairs, values);
        for (size_t j = 0; j < pairs->count; j++)
            matrix[j] = (float)(scale * values[j]);
    }
}

static void compute_matrices(Svr *svr, const Bank *bank) {
    const Points *points = svr->problem->points;
    double point[WELD_MAX_INPUTS];
    Pairs pairs = {0};
    size_t stored = 0;
    for (size_t row = 0; row < points->count; row++) {
        point_at(points, row, point);
        for (size_t first = 0, count; first <= row; first += count) {
            count = MIN(row + 1 - first, KERNEL_BLOCK - pairs.count);
            pairs_append(&pairs, points, first, count, point);
            if (pairs.count == KERNEL_BLOCK || first + count == points->count) {
                store_block(svr, bank, &pairs, stored);
                stored += pairs.count;
                pairs.count = 0;
            }
        }
    }
}

static void set_divisors(const SvrProblem *problem, Bank *bank) {
    const Points *points = problem->points;
    for (Kernel *kernel = bank->kernels; kernel < bank->kernels + bank->count; kernel++) {
        double trace = kernel->type == KERNEL_POLYNOMIAL ? 0 : (double)points->count;
        for (size_t j = 0; kernel->type == KERNEL_POLYNOMIAL && j < points->count; j++) {
            double base = 1;
            for (size_t i = 0; i < points->inputs; i++)
                base += points->is_category[i] ? 1 : pow(points->values[i * points->count + j], 2);
            trace += pow(base, kernel->parameter);
        }
        kernel->divisor =
            problem->normalisation == NORMALISE_TRACE ? trace : trace / (double)points->count;
    }
}

Svr *svr_create(const SvrProblem *problem, Bank *bank) {
    const size_t count = problem->points->count, pairs = roundup(count * (count + 1) / 2, LANES);
    Svr *svr = budget_malloc(sizeof *svr);
    if (!svr)
        return NULL;
    *svr = (Svr){.problem = problem,
                 .kernel_count = bank->count,
                 .pair_count = pairs,
                 .matrices = budget_calloc(bank->count * pairs, sizeof(float)),
                 .scratch = budget_malloc(pairs * sizeof(double)),
                 .dual = dual_create(count, problem->targets, problem->penalty, problem->epsilon)};
    if (!svr->matrices || !svr->scratch || !svr->dual) {
        svr_destroy(svr);
        return NULL;
    }
    set_divisors(problem, bank);
    compute_matrices(svr, bank);
    return svr;
}

void svr_destroy(Svr *svr) {
    if (!svr)
        return;
    budget_free(svr->matrices);
    budget_free(svr->scratch);
    dual_release(svr->dual);
    budget_free(svr);
}

VECTORISED static void mix_kernels(Svr *svr, const double *weights) {
    double *mixed = memset(svr->scratch, 0, svr->pair_count * sizeof *mixed);
    for (size_t m = 0; m < svr->kernel_count; m++) {
        const float *matrix = svr->matrices + m * svr->pair_count;
        const double weight = weights[m];
        if (weight > 0)
            for (size_t p = 0; p < svr->pair_count; p++)
                mixed[p] += weight * matrix[p];
    }
}

/* gradient[m] = -beta' K_m beta / 2 */
VECTORISED static void differentiate(Svr *svr, const double *beta, double *gradient) {
    double *products = svr->scratch;
    for (size_t i = 0; i < svr->problem->points->count; i++) {
        for (size_t j = 0; j < i; j++)
            products[j] = -beta[i] * beta[j];
        products[i] = -beta[i] * beta[i] / 2;
        products += i + 1;
    }
    for (size_t m = 0; m < svr->kernel_count; m++) {
        const float *matrix = svr->matrices + m * svr->pair_count;
        double sums[LANES] = {0};
        for (size_t p = 0; p < svr->pair_count; p += LANES)
            for (size_t lane = 0; lane < LANES; lane++)
                sums[lane] += svr->scratch[p + lane] * matrix[p + lane];
        gradient[m] = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            gradient[m] += sums[lane];
    }
}

bool svr_solve(Svr *svr, SvrSolution *solution, const Task *task) {
    const SvrProblem *problem = svr->problem;
    const size_t count = problem->points->count;
    mix_kernels(svr, solution->weights);
    double *beta = solution->beta;
    if (!dual_solve(svr->dual, svr->scratch, beta, &solution->bias, task))
        return false;
    differentiate(svr, beta, solution->gradient);
    solution->objective = 0;
    for (size_t i = 0; i < count; i++)
        solution->objective += problem->targets[i] * beta[i] - problem->epsilon * fabs(beta[i]);
    for (size_t m = 0; m < svr->kernel_count; m++)
        solution->objective += solution->weights[m] * solution->gradient[m];
    return true;
}
