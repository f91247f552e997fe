#include "solvers/follow/fuzzy_fit.h"

#include "base/budget.h"
#include "base/common.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdint.h>
#include <string.h>

enum {
    UNKNOWNS = FUZZY_RULES * FUZZY_TERMS,
    ACTIVE = FUZZY_FIRING * FUZZY_TERMS, /* the unknowns that one example touches */
    ROW = ACTIVE + FUZZY_OUTPUTS,        /* its regressors, then its residuals */
    BATCH = 256,
    RANGE_EXAMPLES = 20000,
    ADAPTATION_EXAMPLES = 6000,
};

#define KNOT_GAP 0.05F
#define LEAST_RANGE 0.1F /* keeps an input that hardly varied in training from being magnified */
#define LINEAR_RIDGE 1.0

struct FuzzyFit {
    /* Column-major. The Gram matrix lies above the diagonal, with its own diagonal kept apart, and
     * the Cholesky factor overwrites the rest. */
    double matrix[UNKNOWNS][UNKNOWNS], diagonal[UNKNOWNS];
    double moments[FUZZY_OUTPUTS][UNKNOWNS], solution[FUZZY_OUTPUTS][UNKNOWNS];
    double rows[BATCH][ROW], block[ROW][ROW];
    double sorted[RANGE_EXAMPLES];
    uint8_t first_rules[]; /* of each example */
};

FuzzyFit *fuzzy_fit_create(size_t capacity) {
    return budget_malloc(sizeof(FuzzyFit) + capacity);
}

void fuzzy_fit_destroy(FuzzyFit *fit) {
    budget_free(fit);
}

static size_t stride_for(size_t count, size_t most) {
    return (count + most - 1) / most;
}

void fuzzy_fit_start(FuzzyFit *fit, FuzzyNetwork *network, FuzzyExamples examples) {
    memset(network, 0, sizeof *network);
    for (int i = 0; i < FUZZY_INPUTS; i++) {
        size_t count = 0;
        for (size_t e = 0; e < examples.count; e += stride_for(examples.count, RANGE_EXAMPLES))
            fit->sorted[count++] = examples.items[e].inputs[i];
        if (count == 0)
            fit->sorted[count++] = 0;
        statistics_sort(fit->sorted, count);
        float low = (float)statistics_quantile(fit->sorted, count, 0.005);
        float high = (float)statistics_quantile(fit->sorted, count, 0.995);
        float padding = fmaxf(LEAST_RANGE - (high - low), 0) / 2;
        network->low[i] = low - padding;
        network->high[i] = high + padding;
        memcpy(network->knots[i], fuzzy_initial_knots, sizeof fuzzy_initial_knots);
    }
}

static void fit_linear(FuzzyNetwork *network, FuzzyExamples examples) {
    double gram[FUZZY_OUTPUTS][FUZZY_TERMS][FUZZY_TERMS] = {0};
    double moments[FUZZY_OUTPUTS][FUZZY_TERMS] = {0};
    for (size_t e = 0; e < examples.count; e++) {
        const FuzzyExample *example = &examples.items[e];
        float terms[FUZZY_TERMS];
        fuzzy_terms(network, example->inputs, terms);
        for (int o = 0; o < FUZZY_OUTPUTS; o++)
            for (int j = 0; j < FUZZY_TERMS && !isnan(example->targets[o]); j++) {
                moments[o][j] += terms[j] * example->targets[o];
                for (int k = 0; k < FUZZY_TERMS; k++)
                    gram[o][j][k] += terms[j] * terms[k];
            }
    }
    for (int o = 0; o < FUZZY_OUTPUTS; o++) {
        for (int j = 0; j < FUZZY_TERMS; j++)
            gram[o][j][j] += LINEAR_RIDGE;
        LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', FUZZY_TERMS, 1, gram[o][0], FUZZY_TERMS,
                           moments[o], FUZZY_TERMS);
        for (int j = 0; j < FUZZY_TERMS; j++)
            network->linear[j][o] = (float)moments[o][j];
    }
}

/* An unknown target counts as one that the linear part met, so all outputs share one matrix. */
static void fill_row(const FuzzyNetwork *network, const FuzzyExample *example, double row[ROW]) {
    float terms[FUZZY_TERMS];
    FuzzyFiring firing;
    fuzzy_terms(network, example->inputs, terms);
    fuzzy_fire(network, terms, &firing);
    for (int k = 0; k < FUZZY_FIRING; k++)
        for (int j = 0; j < FUZZY_TERMS; j++)
            row[k * FUZZY_TERMS + j] = firing.weights[k] * terms[j];
    for (int o = 0; o < FUZZY_OUTPUTS; o++) {
        double residual = example->targets[o];
        for (int j = 0; j < FUZZY_TERMS; j++)
            residual -= network->linear[j][o] * terms[j];
        row[ACTIVE + o] = isnan(residual) ? 0 : residual;
    }
}

static int unknown_of(int first_rule, int active) {
    return (first_rule + fuzzy_rule_offsets[active / FUZZY_TERMS]) * FUZZY_TERMS +
           active % FUZZY_TERMS;
}

/* Examples with the same first rule fire the same 32, so their products form one dense block. */
static void accumulate_block(FuzzyFit *fit, const FuzzyNetwork *network, FuzzyExamples examples,
                             int first_rule) {
    memset(fit->block, 0, sizeof fit->block);
    for (size_t e = 0; e < examples.count;) {
        int count = 0;
        for (; e < examples.count && count < BATCH; e++)
            if (fit->first_rules[e] == first_rule)
                fill_row(network, &examples.items[e], fit->rows[count++]);
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, ROW, count, 1, fit->rows[0], ROW, 1,
                    fit->block[0], ROW);
    }
    for (int a = 0; a < ACTIVE; a++) {
        int unknown = unknown_of(first_rule, a);
        fit->diagonal[unknown] += fit->block[a][a];
        for (int b = 0; b < a; b++)
            fit->matrix[unknown][unknown_of(first_rule, b)] += fit->block[a][b];
        for (int o = 0; o < FUZZY_OUTPUTS; o++)
            fit->moments[o][unknown] += fit->block[ACTIVE + o][a];
    }
}

void fuzzy_fit_accumulate(FuzzyFit *fit, FuzzyNetwork *network, FuzzyExamples examples) {
    fit_linear(network, examples);
    for (size_t e = 0; e < examples.count; e++) {
        float terms[FUZZY_TERMS];
        FuzzyFiring firing;
        fuzzy_terms(network, examples.items[e].inputs, terms);
        fuzzy_fire(network, terms, &firing);
        fit->first_rules[e] = (uint8_t)firing.first;
    }
    memset(fit->matrix, 0, sizeof fit->matrix);
    memset(fit->diagonal, 0, sizeof fit->diagonal);
    memset(fit->moments, 0, sizeof fit->moments);
    for (int k = 0; k < FUZZY_FIRING; k++)
        accumulate_block(fit, network, examples, fuzzy_rule_offsets[k]);
}

void fuzzy_fit_solve(FuzzyFit *fit, FuzzyNetwork *network, double ridge) {
    for (int a = 0; a < UNKNOWNS; a++) {
        fit->matrix[a][a] = fit->diagonal[a] + ridge;
        for (int b = a + 1; b < UNKNOWNS; b++)
            fit->matrix[a][b] = fit->matrix[b][a];
    }
    memcpy(fit->solution, fit->moments, sizeof fit->solution);
    /* Cannot fail: the regressors are finite and the ridge makes the matrix positive definite. */
    LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', UNKNOWNS, FUZZY_OUTPUTS, fit->matrix[0], UNKNOWNS,
                       fit->solution[0], UNKNOWNS);
    for (int a = 0; a < UNKNOWNS; a++)
        for (int o = 0; o < FUZZY_OUTPUTS; o++)
            network->rules[a / FUZZY_TERMS][a % FUZZY_TERMS][o] = (float)fit->solution[o][a];
}

static double summed_error(const FuzzyNetwork *network, FuzzyExamples examples, size_t stride) {
    double sum = 0;
    for (size_t e = 0; e < examples.count; e += stride) {
        const FuzzyExample *example = &examples.items[e];
        float outputs[FUZZY_OUTPUTS];
        fuzzy_evaluate(network, example->inputs, outputs);
        for (int o = 0; o < FUZZY_OUTPUTS; o++)
            sum += isnan(example->targets[o]) ? 0 : square(outputs[o] - example->targets[o]);
    }
    return sum;
}

double fuzzy_fit_error(const FuzzyNetwork *network, FuzzyExamples examples) {
    return examples.count ? summed_error(network, examples, 1) / (double)examples.count : 0;
}

static bool knot_fits(const float knots[FUZZY_KNOTS], int k) {
    const float rounding = 1e-4F;
    float least = k > 0 ? knots[k - 1] + KNOT_GAP : -1;
    float most = k < FUZZY_KNOTS - 1 ? knots[k + 1] - KNOT_GAP : 1;
    return knots[k] > least - rounding && knots[k] < most + rounding;
}

void fuzzy_fit_adapt(FuzzyNetwork *network, FuzzyExamples examples) {
    static const float moves[] = {-KNOT_GAP, KNOT_GAP, -2 * KNOT_GAP, 2 * KNOT_GAP};
    size_t stride = stride_for(examples.count, ADAPTATION_EXAMPLES);
    double least = summed_error(network, examples, stride);
    for (int i = 0; i < FUZZY_INPUTS; i++)
        for (int k = 0; k < FUZZY_KNOTS; k++) {
            float *knots = network->knots[i], start = knots[k], best = start;
            for (size_t m = 0; m < COUNT_OF(moves); m++) {
                knots[k] = roundf((start + moves[m]) * 100) / 100;
                double error =
                    knot_fits(knots, k) ? summed_error(network, examples, stride) : least;
                if (error < least) {
                    least = error;
                    best = knots[k];
                }
            }
            knots[k] = best;
        }
}
