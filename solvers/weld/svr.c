#include "solvers/weld/svr.h"

#include "solvers/dispatch.h"
#include "solvers/weld/sample.h"

#include <libsvm/svm.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    LANES = 16,
    SHRINKING_FROM = 200 /* points; below, libsvm's shrinking costs more than it saves */
};

/* Matrices are symmetric and kept as lower triangles, row by row, padded to whole LANES. They are
 * float, as libsvm's own cache is. */
struct Svr {
    const SvrProblem *problem;
    size_t kernel_count, pair_count;
    float *matrices;
    double *scratch;        /* one triangle */
    struct svm_node *nodes; /* libsvm's precomputed form: a serial number, a row, an end mark */
    struct svm_node **rows;
};

static void print_nothing(const char *text) {
    (void)text;
}

static void silence_libsvm(void) {
    svm_set_print_string_function(print_nothing);
}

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
        double trace = kernel->type == KERNEL_GAUSSIAN ? (double)points->count : 0;
        for (size_t j = 0; kernel->type == KERNEL_POLYNOMIAL && j < points->count; j++) {
            double base = 1;
            for (size_t i = 0; i < points->inputs; i++)
                base += pow(points->values[i * points->count + j], 2);
            trace += pow(base, kernel->parameter);
        }
        kernel->divisor =
            problem->normalisation == NORMALISE_TRACE ? trace : trace / (double)points->count;
    }
}

Svr *svr_create(const SvrProblem *problem, Bank *bank) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_libsvm);
    const size_t count = problem->points->count, pairs = roundup(count * (count + 1) / 2, LANES);
    Svr *svr = malloc(sizeof *svr);
    if (!svr)
        return NULL;
    *svr = (Svr){.problem = problem,
                 .kernel_count = bank->count,
                 .pair_count = pairs,
                 .matrices = calloc(bank->count * pairs, sizeof(float)),
                 .scratch = malloc(pairs * sizeof(double)),
                 .nodes = malloc(count * (count + 2) * sizeof(struct svm_node)),
                 .rows = malloc(count * sizeof(struct svm_node *))};
    if (!svr->matrices || !svr->scratch || !svr->nodes || !svr->rows) {
        svr_destroy(svr);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        svr->rows[i] = svr->nodes + i * (count + 2);
        for (size_t j = 0; j <= count; j++)
            svr->rows[i][j] = (struct svm_node){(int)j, (double)i + 1};
        svr->rows[i][count + 1] = (struct svm_node){-1, 0};
    }
    set_divisors(problem, bank);
    compute_matrices(svr, bank);
    return svr;
}

void svr_destroy(Svr *svr) {
    if (!svr)
        return;
    free(svr->matrices);
    free(svr->scratch);
    free(svr->nodes);
    free(svr->rows);
    free(svr);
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
    for (size_t i = 0; i < svr->problem->points->count; i++)
        for (size_t j = 0; j <= i; j++)
            svr->rows[i][j + 1].value = svr->rows[j][i + 1].value = *mixed++;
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

void svr_solve(Svr *svr, SvrSolution *solution) {
    const SvrProblem *problem = svr->problem;
    const size_t count = problem->points->count;
    mix_kernels(svr, solution->weights);
    struct svm_problem training = {(int)count, (double *)problem->targets, svr->rows};
    struct svm_parameter parameters = {.svm_type = EPSILON_SVR,
                                       .kernel_type = PRECOMPUTED,
                                       .cache_size = 64,
                                       .eps = 1e-3,
                                       .C = problem->penalty,
                                       .p = problem->epsilon,
                                       .shrinking = count >= SHRINKING_FROM};
    struct svm_model *model = svm_train(&training, &parameters);
    double *beta = memset(solution->beta, 0, count * sizeof *beta);
    for (int i = 0; i < model->l; i++)
        beta[model->sv_indices[i] - 1] = model->sv_coef[0][i];
    solution->bias = -model->rho[0];
    svm_free_and_destroy_model(&model);

    differentiate(svr, beta, solution->gradient);
    solution->objective = 0;
    for (size_t i = 0; i < count; i++)
        solution->objective += problem->targets[i] * beta[i] - problem->epsilon * fabs(beta[i]);
    for (size_t m = 0; m < svr->kernel_count; m++)
        solution->objective += solution->weights[m] * solution->gradient[m];
}
