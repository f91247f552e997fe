/* Novelty detection, by a multivariate Gaussian over the channels' log deviations. Each channel is
 * predicted from the others, so a sensor in the wrong units stands out however widely its own level
 * varied in training, and so does a movement that the model never saw. */
#pragma once

#include "solvers/exercise/guard.h"
#include "solvers/learn/kernel.h"

enum {
    MAX_PATTERN_TESTS = MAX_CHANNELS + MAX_CHANNELS / 3 + 1
};

/* Over the motion_channels. */
typedef struct {
    float floors[MAX_CHANNELS]; /* added to a deviation before its logarithm is taken */
    float unseen[MAX_CHANNELS]; /* stands in for a deviation of 0, if training had one */
    float centre[MAX_CHANNELS];
    /* The covariance's inverse, row by row. */
    float precision[MAX_CHANNELS * MAX_CHANNELS + KERNEL_SLACK];
    float limits[MAX_PATTERN_TESTS];
} Pattern;

/* A test for each channel, for each triad, and for the whole. */
static inline size_t pattern_test_count(Channels channels) {
    return motion_channels(channels) + channels.triads + 1;
}

/* Training windows: `count` rows, each starting with its channels' deviations. */
typedef struct {
    const float *recorded;
    const float *remounted; /* as another wearer's sensors would have recorded them */
    const size_t *rows;
    size_t count, stride, subjects;
} PatternExamples;

/* False without memory. */
bool pattern_learn(Pattern *pattern, Channels channels, const PatternExamples *examples);

/* Gives WINDOW_OK or WINDOW_OUT_OF_RANGE, and in either case the oddest channel. `history` holds
 * the evidence of the windows before this one, a float for each motion channel; it is all zero at
 * the start of a movement. */
Verdict pattern_judge(const Pattern *pattern, Channels channels, const float *deviations,
                      bool resting, float *history);
