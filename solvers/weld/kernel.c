#include "solvers/weld/kernel.h"

#include "solvers/dispatch.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* glibc announces its vector exp only under -ffast-math. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"), const)) double exp(double);
#endif

/* The vector exp falls back to a slow path near underflow. */
static const double least_exponent = -60;

static void matern(double smoothness, const double *squares, size_t count, double *restrict values,
                   double *restrict falls) {
    const double order = 2 * smoothness, linear = order > 1, quadratic = order > 3 ? 1.0 / 3 : 0;
    double radii[KERNEL_BLOCK];
    for (size_t j = 0; j < count; j++)
        radii[j] = sqrt(MIN(order * squares[j], least_exponent * least_exponent));
    for (size_t j = 0; j < count; j++)
        values[j] = exp(-radii[j]);
    if (falls && order == 1)
        for (size_t j = 0; j < count; j++)
            falls[j] = values[j] / MAX(radii[j], 1e-9);
    else if (falls)
        for (size_t j = 0; j < count; j++)
            falls[j] = values[j] * (order > 3 ? 5.0 / 3 * (1 + radii[j]) : 3);
    for (size_t j = 0; j < count; j++)
        values[j] *= 1 + radii[j] * (linear + radii[j] * quadratic);
}

static void append(Pairs *pairs, const Points *points, size_t first, size_t count,
                   const double *point) {
    double *restrict squares = pairs->squared_distances + pairs->count;
    double *restrict dots = pairs->dot_products + pairs->count;
    double *restrict additive = pairs->additive + pairs->count;
    for (size_t j = 0; j < count; j++)
        squares[j] = dots[j] = additive[j] = 0;
    for (size_t i = 0; i < points->inputs; i++) {
        const double *others = points->values + i * points->count + first, own = point[i];
        const double rate = points->has_lengths ? 1 / points->lengths[i] : 1;
        double gaps[KERNEL_BLOCK], alike[KERNEL_BLOCK];
        if (points->is_category[i])
            for (size_t j = 0; j < count; j++) {
                gaps[j] = others[j] == own ? 0 : rate;
                dots[j] += others[j] == own ? 1 : 0;
            }
        else
            for (size_t j = 0; j < count; j++) {
                gaps[j] = (others[j] - own) * rate;
                dots[j] += others[j] * own;
            }
        for (size_t j = 0; j < count; j++)
            squares[j] += gaps[j] * gaps[j];
        if (!points->has_lengths)
            continue;
        for (size_t j = 0; j < count; j++)
            gaps[j] *= gaps[j];
        matern(1.5, gaps, count, alike, NULL);
        for (size_t j = 0; j < count; j++)
            additive[j] += alike[j] * (1 / (double)points->inputs);
    }
    pairs->count += count;
}

static void evaluate(const Kernel *kernel, const Pairs *pairs, double *restrict values) {
    const size_t count = pairs->count;
    if (kernel->type == KERNEL_MATERN) {
        matern(kernel->parameter, pairs->squared_distances, count, values, NULL);
        return;
    }
    if (kernel->type == KERNEL_ADDITIVE) {
        memcpy(values, pairs->additive, count * sizeof *values);
        return;
    }
    if (kernel->type == KERNEL_GAUSSIAN) {
        const double rate = -0.5 / (kernel->parameter * kernel->parameter);
        for (size_t j = 0; j < count; j++)
            values[j] = MAX(rate * pairs->squared_distances[j], least_exponent);
        for (size_t j = 0; j < count; j++)
            values[j] = exp(values[j]);
        return;
    }
    for (size_t j = 0; j < count; j++)
        values[j] = pairs->dot_products[j] + 1;
    for (int degree = 1; degree < (int)kernel->parameter; degree++)
        for (size_t j = 0; j < count; j++)
            values[j] *= pairs->dot_products[j] + 1;
}

VECTORISED void pairs_append(Pairs *pairs, const Points *points, size_t first, size_t count,
                             const double *point) {
    append(pairs, points, first, count, point);
}

VECTORISED void matern_evaluate(double smoothness, const double *squares, size_t count,
                                double *values, double *falls) {
    for (size_t first = 0; first < count; first += KERNEL_BLOCK)
        matern(smoothness, squares + first, MIN(KERNEL_BLOCK, count - first), values + first,
               falls ? falls + first : NULL);
}

VECTORISED void kernel_evaluate(const Kernel *kernel, const Pairs *pairs, double *values) {
    evaluate(kernel, pairs, values);
}

VECTORISED double kernels_expand(const Kernel *kernels, size_t count, const Points *points,
                                 const double *coefficients, const double *point) {
    double sum = 0, values[KERNEL_BLOCK], mixed[KERNEL_BLOCK];
    Pairs pairs;
    for (size_t first = 0; first < points->count; first += KERNEL_BLOCK) {
        pairs.count = 0;
        append(&pairs, points, first, MIN(KERNEL_BLOCK, points->count - first), point);
        for (size_t j = 0; j < pairs.count; j++)
            mixed[j] = 0;
        for (const Kernel *kernel = kernels; kernel < kernels + count; kernel++) {
            const double share = kernel->weight / kernel->divisor;
            evaluate(kernel, &pairs, values);
            for (size_t j = 0; j < pairs.count; j++)
                mixed[j] += share * values[j];
        }
        for (size_t j = 0; j < pairs.count; j++)
            sum += coefficients[first + j] * mixed[j];
    }
    return sum;
}
