/* Averages the probabilities of the last few windows. */
#pragma once

#include "solvers/exercise/classifier.h"

/* A row of labels for each of the last `windows`, all zero for one that had none. */
typedef struct {
    float *rows;
    size_t windows, labels;
    float break_below;
} Smoother;

static inline size_t smoothed_windows(const Windowing *windowing) {
    return (size_t)(windowing->smoothing / windowing->hop) + 1;
}

static inline Smoother smoother_over(float *rows, const Windowing *windowing, size_t labels) {
    return (Smoother){rows, smoothed_windows(windowing), labels, windowing->break_below};
}

static inline float *smoother_row(const Smoother *smoother, int64_t window) {
    return smoother->rows + (size_t)window % smoother->windows * smoother->labels;
}

/* Zeroes the rows of `count` windows, from this one on. */
void smoother_clear(const Smoother *smoother, int64_t window, int64_t count);

/* Adds a window's probabilities to its cleared row, and gives the average and its likeliest label.
 * The average restarts at a window that gives the current label less than `break_below`. */
size_t smoother_add(const Smoother *smoother, int64_t window, const float *own, float *average);
