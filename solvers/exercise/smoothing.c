#include "solvers/exercise/smoothing.h"

#include <string.h>

void smoother_clear(const Smoother *smoother, int64_t window, int64_t count) {
    for (int64_t i = 0; i < count && i < (int64_t)smoother->windows; i++)
        memset(smoother_row(smoother, window + i), 0, smoother->labels * sizeof(float));
}

static float sum_rows(const Smoother *smoother, float *sums) {
    float total = 0;
    memset(sums, 0, smoother->labels * sizeof *sums);
    for (size_t window = 0; window < smoother->windows; window++)
        for (size_t i = 0; i < smoother->labels; i++) {
            sums[i] += smoother->rows[window * smoother->labels + i];
            total += smoother->rows[window * smoother->labels + i];
        }
    return total;
}

size_t smoother_add(const Smoother *smoother, int64_t window, const float *own, float *average) {
    size_t labels = smoother->labels;
    sum_rows(smoother, average);
    if (own[likeliest_label(average, labels)] < smoother->break_below)
        smoother_clear(smoother, 0, (int64_t)smoother->windows);
    memcpy(smoother_row(smoother, window), own, labels * sizeof *own);
    float total = sum_rows(smoother, average);
    for (size_t i = 0; i < labels; i++)
        average[i] /= total;
    return likeliest_label(average, labels);
}
