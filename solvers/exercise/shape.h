/* The form and tempo of a window's movement, from its cells (trace.h). */
#pragma once

#include "solvers/exercise/trace.h"

enum {
    SHAPE_LAGS = 4
};

/* Of series that have been given mean 0 and deviation 1. */
typedef struct {
    float roughness[MAX_CHANNELS]; /* ln of the mean absolute step */
    float bend[MAX_CHANNELS];      /* ln of the RMS second difference */
    float skew[MAX_CHANNELS];
    float autocorrelation[SHAPE_LAGS][MAX_CHANNELS]; /* at 4, 10, 20 and 40% of the window */
} Contours;

/* The lead of two series is the asymmetry of their cross-correlation: positive if the first is
 * ahead. */
typedef struct {
    Contours axes, norms;     /* of each motion channel, and of each triad's norm */
    float lead[MAX_CHANNELS]; /* for each pair of a triad's axes, as in Summary */
    float norm_correlation[MAX_CHANNELS], norm_lead[MAX_CHANNELS]; /* with each axis */
    float norm_share[MAX_CHANNELS]; /* ln of the norm's deviation, over that of the axes */
    float norm_mean[MAX_CHANNELS], norm_low[MAX_CHANNELS], norm_high[MAX_CHANNELS];
} WindowShape;

void shape_measure(Channels channels, const float *cells, WindowShape *shape);
