/* The covariance of two observations is
 *
 *     1 + slope_variance u.v + sum of variance_m kernel_m(u, v) + noise on the diagonal.
 *
 * Its likelihood costs the cube of their number, so they are split into blocks of neighbours, which
 * count as independent. The parameters are logarithms, and BFGS minimises the negative log
 * posterior, whose gradient is tr((K^-1 - alpha alpha') dK) / 2 with alpha = K^-1 y. */
#include "solvers/weld/evidence.h"

#include "base/budget.h"
#include "solvers/dispatch.h"
#include "solvers/scalar.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    BLOCK_POINTS = 100,
    WEIGHED_POINTS = 400, /* more add nothing to a few slopes */
    MAX_ITERATIONS = 40,
    MAX_HALVINGS = 8,
    LANES = 8
};

/* The places of the parameters. The last is the first length scale. */
enum {
    SMOOTH,
    ROUGH,
    ADDITIVE,
    SLOPE,
    NOISE,
    LENGTH,
    MAX_PARAMETERS = LENGTH + WELD_MAX_INPUTS
};

const Kernel evidence_kernels[] = {[SMOOTH] = {.type = KERNEL_MATERN, .parameter = 2.5},
                                   [ROUGH] = {.type = KERNEL_MATERN, .parameter = 0.5},
                                   [ADDITIVE] = {.type = KERNEL_ADDITIVE, .parameter = 1.5}};

/* Normal, on the logarithms. Lengths are in half spans. */
static const struct {
    double mean, deviation;
} priors[] = {[SMOOTH] = {-1.5, 2.5}, [ROUGH] = {-1.5, 2.5}, [ADDITIVE] = {-1.5, 2.5},
              [SLOPE] = {-1, 2},      [NOISE] = {-3, 3},     [LENGTH] = {0.5, 1.3}};

static const double least_noise =
    1e-5; /* keeps the matrix, and libsvm's problem, well conditioned */
static const double longest_step = 1.5, least_gain = 0.02;

/* One block at a time. Each array over its pairs is a lower triangle, row by row. */
typedef struct {
    const Observations *seen;
    bool has_kernels;
    size_t order[WELD_MAX_ROWS];
    double *coordinates, *alpha, *matrix;
    double *terms[NOISE]; /* each kernel, and u.v */
    double *squares[WELD_MAX_INPUTS], *input_falls[WELD_MAX_INPUTS];
    double *total_squares, *smooth_falls, *rough_falls, *scratch;
} Workspace;

static double *take(double **memory, size_t count) {
    *memory += count;
    return *memory - count;
}

/* Returns the memory to free; NULL if there is none. */
static double *workspace_open(Workspace *work, const Observations *seen, size_t most,
                              bool has_kernels) {
    const size_t inputs = seen->points.inputs, pairs = roundup(most * (most + 1) / 2, LANES);
    double *memory =
        budget_calloc(most * (most + 2) + pairs * (NOISE + 4 + 2 * inputs), sizeof(double));
    double *rest = memory;
    if (!memory)
        return NULL;
    work->seen = seen;
    work->has_kernels = has_kernels;
    for (size_t i = 0; i < seen->points.count; i++)
        work->order[i] = i;
    work->coordinates = take(&rest, most);
    work->alpha = take(&rest, most);
    work->matrix = take(&rest, most * most);
    for (size_t m = 0; m < NOISE; m++)
        work->terms[m] = take(&rest, pairs);
    for (size_t i = 0; i < inputs; i++) {
        work->squares[i] = take(&rest, pairs);
        work->input_falls[i] = take(&rest, pairs);
    }
    work->total_squares = take(&rest, pairs);
    work->smooth_falls = take(&rest, pairs);
    work->rough_falls = take(&rest, pairs);
    work->scratch = take(&rest, pairs);
    return memory;
}

static void measure_input(Workspace *work, size_t input, const size_t *rows, size_t count,
                          double length) {
    const Points *points = &work->seen->points;
    const double rate = 1 / square(length);
    double *restrict at = work->coordinates, *restrict squares = work->squares[input];
    double *restrict dots = work->terms[SLOPE];
    for (size_t a = 0; a < count; squares += ++a, dots += a) {
        const double own = at[a] = points->values[input * points->count + rows[a]];
        if (points->is_category[input])
            for (size_t b = 0; b <= a; b++) {
                squares[b] = at[b] == own ? 0 : rate;
                dots[b] += at[b] == own ? 1 : 0;
            }
        else
            for (size_t b = 0; b <= a; b++) {
                squares[b] = square(at[b] - own) * rate;
                dots[b] += at[b] * own;
            }
    }
}

/* Leaves the Cholesky factor in `matrix`, and sets `alpha`. False if rounding defeats that. */
VECTORISED static bool factor_block(Workspace *work, const size_t *rows, size_t count,
                                    const Covariance *covariance) {
    const Observations *seen = work->seen;
    const size_t inputs = seen->points.inputs, pairs = count * (count + 1) / 2;
    double *const *terms = work->terms;
    memset(terms[ADDITIVE], 0, pairs * sizeof(double));
    memset(terms[SLOPE], 0, pairs * sizeof(double));
    memset(work->total_squares, 0, pairs * sizeof(double));
    for (size_t i = 0; i < inputs; i++) {
        measure_input(work, i, rows, count, covariance->lengths[i]);
        if (!work->has_kernels)
            continue;
        matern_evaluate(evidence_kernels[ADDITIVE].parameter, work->squares[i], pairs,
                        work->scratch, work->input_falls[i]);
        for (size_t p = 0; p < pairs; p++) {
            work->total_squares[p] += work->squares[i][p];
            terms[ADDITIVE][p] += work->scratch[p] * (1 / (double)inputs);
        }
    }
    if (work->has_kernels) {
        matern_evaluate(evidence_kernels[SMOOTH].parameter, work->total_squares, pairs,
                        terms[SMOOTH], work->smooth_falls);
        matern_evaluate(evidence_kernels[ROUGH].parameter, work->total_squares, pairs, terms[ROUGH],
                        work->rough_falls);
    }
    const double *variances = covariance->variances;
    for (size_t a = 0, p = 0; a < count; p += ++a) {
        double *restrict row = work->matrix + a * count;
        for (size_t b = 0; b <= a; b++)
            row[b] = 1 + covariance->slope_variance * terms[SLOPE][p + b] +
                     variances[SMOOTH] * terms[SMOOTH][p + b] +
                     variances[ROUGH] * terms[ROUGH][p + b] +
                     variances[ADDITIVE] * terms[ADDITIVE][p + b];
        row[a] += covariance->noise_variance * seen->noise_shares[rows[a]];
        work->alpha[a] = seen->targets[rows[a]];
    }
    return LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'U', (int)count, 1, work->matrix, (int)count,
                              work->alpha, (int)count) == 0;
}

/* `count` is a multiple of LANES. */
static double dot(const double *a, const double *b, size_t count) {
    double sums[LANES] = {0}, sum = 0;
    for (size_t p = 0; p < count; p += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += a[p + lane] * b[p + lane];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

/* Returns the block's negative log likelihood, and adds its gradient. */
VECTORISED static double score_block(Workspace *work, const size_t *rows, size_t count,
                                     const Covariance *covariance, double *gradient) {
    if (!factor_block(work, rows, count, covariance))
        return INFINITY;
    const Observations *seen = work->seen;
    const size_t inputs = seen->points.inputs, pairs = count * (count + 1) / 2,
                 padded = roundup(pairs, LANES);
    const double *alpha = work->alpha, *variances = covariance->variances;
    double score = 0, *restrict pulls = work->scratch; /* the score's derivative by each entry */
    for (size_t a = 0; a < count; a++)
        score += seen->targets[rows[a]] * alpha[a] / 2 + log(work->matrix[a * count + a]);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (int)count, work->matrix, (int)count);
    for (size_t a = 0, p = 0; a < count; p += ++a) {
        for (size_t b = 0; b <= a; b++)
            pulls[p + b] = work->matrix[a * count + b] - alpha[a] * alpha[b];
        pulls[p + a] /= 2;
        gradient[NOISE] +=
            pulls[p + a] * seen->noise_shares[rows[a]] * (covariance->noise_variance - least_noise);
    }
    memset(pulls + pairs, 0, (padded - pairs) * sizeof *pulls);
    for (size_t m = 0; m < NOISE; m++)
        gradient[m] += dot(pulls, work->terms[m], padded) *
                       (m == SLOPE ? covariance->slope_variance : variances[m]);
    for (size_t i = 0; i < inputs; i++) {
        double *restrict changes = work->input_falls[i];
        for (size_t p = 0; p < pairs; p++)
            changes[p] = work->squares[i][p] * (variances[ADDITIVE] / (double)inputs * changes[p] +
                                                variances[SMOOTH] * work->smooth_falls[p] +
                                                variances[ROUGH] * work->rough_falls[p]);
        gradient[LENGTH + i] += dot(pulls, changes, padded);
    }
    return score;
}

static int compare_coordinates(const void *left, const void *right, void *coordinates) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double *values = coordinates;
    return values[a] != values[b] ? (values[a] > values[b]) - (values[a] < values[b])
                                  : (a > b) - (a < b);
}

/* Orders the rows so that each of `blocks` equal runs is a cell of a k-d tree. Categories are not
 * split: only a block that has several can show how alike they are. */
static void split(const Points *points, size_t *order, size_t first_block, size_t end_block,
                  size_t blocks) {
    if (end_block - first_block < 2)
        return;
    const size_t first = first_block * points->count / blocks,
                 end = end_block * points->count / blocks;
    double *widest = NULL, most = 0;
    for (size_t i = 0; i < points->inputs; i++) {
        double *values = points->values + i * points->count, sum = 0, squares = 0;
        for (size_t j = first; j < end && !points->is_category[i]; j++) {
            sum += values[order[j]];
            squares += square(values[order[j]]);
        }
        double spread = squares - square(sum) / (double)(end - first);
        widest = spread > most ? values : widest;
        most = fmax(most, spread);
    }
    if (widest)
        qsort_r(order + first, end - first, sizeof *order, compare_coordinates, widest);
    split(points, order, first_block, (first_block + end_block) / 2, blocks);
    split(points, order, (first_block + end_block) / 2, end_block, blocks);
}

typedef struct {
    double parameters[MAX_PARAMETERS], gradient[MAX_PARAMETERS], score;
} Estimate;

static Covariance covariance_of(const double *parameters, bool has_kernels) {
    Covariance covariance = {.slope_variance = exp(parameters[SLOPE]),
                             .noise_variance = least_noise + exp(parameters[NOISE])};
    for (size_t m = 0; has_kernels && m < EVIDENCE_KERNELS; m++)
        covariance.variances[m] = exp(parameters[m]);
    for (size_t i = 0; i < WELD_MAX_INPUTS; i++)
        covariance.lengths[i] = exp(parameters[LENGTH + i]);
    return covariance;
}

static void score(Workspace *work, size_t blocks, Estimate *estimate) {
    const size_t count = work->seen->points.count;
    const Covariance covariance = covariance_of(estimate->parameters, work->has_kernels);
    estimate->score = 0;
    for (size_t k = 0; k < MAX_PARAMETERS; k++) {
        double deviation = priors[MIN(k, LENGTH)].deviation;
        double offset = (estimate->parameters[k] - priors[MIN(k, LENGTH)].mean) / deviation;
        estimate->score += square(offset) / 2;
        estimate->gradient[k] = offset / deviation;
    }
    for (size_t block = 0; block < blocks; block++) {
        size_t first = block * count / blocks, end = (block + 1) * count / blocks;
        estimate->score +=
            score_block(work, work->order + first, end - first, &covariance, estimate->gradient);
    }
}

static void update_inverse_hessian(double inverse[][MAX_PARAMETERS], const Estimate *from,
                                   const Estimate *to) {
    double step[MAX_PARAMETERS], bent[MAX_PARAMETERS] = {0}, curvature = 0, stretch = 0;
    for (size_t k = 0; k < MAX_PARAMETERS; k++) {
        step[k] = to->parameters[k] - from->parameters[k];
        for (size_t l = 0; l < MAX_PARAMETERS; l++)
            bent[k] += inverse[k][l] * (to->gradient[l] - from->gradient[l]);
        curvature += step[k] * (to->gradient[k] - from->gradient[k]);
        stretch += bent[k] * (to->gradient[k] - from->gradient[k]);
    }
    for (size_t k = 0; curvature > 1e-10 && k < MAX_PARAMETERS; k++)
        for (size_t l = 0; l < MAX_PARAMETERS; l++)
            inverse[k][l] += ((1 + stretch / curvature) * step[k] * step[l] - bent[k] * step[l] -
                              step[k] * bent[l]) /
                             curvature;
}

/* False once a step promises little, or no share of it lowers the score. */
static bool take_step(Workspace *work, size_t blocks, double inverse[][MAX_PARAMETERS],
                      Estimate *best) {
    double step[MAX_PARAMETERS] = {0}, longest = longest_step, promised = 0;
    for (size_t k = 0; k < MAX_PARAMETERS; k++) {
        for (size_t l = 0; l < MAX_PARAMETERS; l++)
            step[k] -= inverse[k][l] * best->gradient[l];
        longest = fmax(longest, fabs(step[k]));
        promised -= step[k] * best->gradient[k];
    }
    for (int halvings = 0; promised > least_gain && halvings < MAX_HALVINGS; halvings++) {
        Estimate trial;
        for (size_t k = 0; k < MAX_PARAMETERS; k++)
            trial.parameters[k] =
                best->parameters[k] + ldexp(step[k] * longest_step / longest, -halvings);
        score(work, blocks, &trial);
        if (trial.score < best->score) {
            update_inverse_hessian(inverse, best, &trial);
            *best = trial;
            return true;
        }
    }
    return false;
}

bool evidence_maximise(const Observations *seen, bool has_kernels, Covariance *best,
                       const Task *task) {
    const size_t count = seen->points.count, blocks = howmany(count, BLOCK_POINTS);
    Workspace work;
    double *memory = workspace_open(&work, seen, howmany(count, blocks), has_kernels);
    if (!memory)
        return false;
    split(&seen->points, work.order, 0, blocks, blocks);
    Estimate estimate;
    double inverse[MAX_PARAMETERS][MAX_PARAMETERS] = {{0}};
    for (size_t k = 0; k < MAX_PARAMETERS; k++) {
        estimate.parameters[k] = priors[MIN(k, LENGTH)].mean;
        inverse[k][k] = 1 / (0.5 + (double)count / 40);
    }
    score(&work, blocks, &estimate);
    for (size_t i = 0; i < MAX_ITERATIONS && !task_cancelled(task); i++)
        if (!take_step(&work, blocks, inverse, &estimate))
            break;
    *best = covariance_of(estimate.parameters, has_kernels);
    best->evidence = -estimate.score;
    budget_free(memory);
    return !task_cancelled(task);
}

bool evidence_weigh(const Observations *seen, const Covariance *covariance, double *weights) {
    const size_t count = seen->points.count, used = MIN(count, WEIGHED_POINTS);
    Workspace work;
    double *memory = workspace_open(&work, seen, used, covariance->variances[SMOOTH] > 0);
    if (!memory)
        return false;
    memset(weights, 0, count * sizeof *weights);
    for (size_t a = 0; a < used; a++)
        work.order[a] = a * count / used;
    if (factor_block(&work, work.order, used, covariance))
        for (size_t a = 0; a < used; a++)
            weights[work.order[a]] = work.alpha[a];
    budget_free(memory);
    return true;
}
