#include "solvers/weld/kernel.h"

#include "solvers/dispatch.h"

#include <math.h>
#include <sys/param.h>

/* glibc announces its vector exp only under -ffast-math. */
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((simd("notinbranch"), const)) double exp(double);
#endif

/* The vector exp falls back to a slow path near underflow. */
static const double least_exponent = -60;

static void append(Pairs *pairs, const Points *points, size_t first, size_t count,
                   const double *point) {
    double *restrict squares = pairs->squared_distances + pairs->count;
    double *restrict dots = pairs->dot_products + pairs->count;
    for (size_t j = 0; j < count; j++)
        squares[j] = dots[j] = 0;
    for (size_t i = 0; i < points->inputs; i++) {
        const double *others = points->values + i * points->count + first, own = point[i];
        for (size_t j = 0; j < count; j++) {
            squares[j] += (others[j] - own) * (others[j] - own);
            dots[j] += others[j] * own;
        }
    }
    pairs->count += count;
}

static void evaluate(const Kernel *kernel, const Pairs *pairs, double *restrict values) {
    const size_t count = pairs->count;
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
