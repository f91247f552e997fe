/* An extended Kalman filter on the robot's pose and its Response. */
#pragma once

#include "solvers/nmpc/drive/controller.h"
#include "solvers/nmpc/drive/noise.h"

enum {
    FILTER_STATES = 6 /* x, y, theta, the gains of v and omega, and the lag */
};

/* Floats where they suffice, since all this travels in `memory`. */
typedef struct {
    PlanarPose pose;
    float gain_v, gain_omega, lag;
    float covariance[FILTER_STATES * (FILTER_STATES + 1) / 2];
    float noise[2];   /* what the covariance assumes, for position and heading */
    float settled[2]; /* v and omega as sluggish motors would have them */
} Filter;

/* What happened since the last measurement. */
typedef struct {
    double elapsed;
    Control command; /* the mean over that time */
    Control doubt;   /* m and rad more that the robot may have gone */
} Movement;

void filter_start(Filter *filter, PlanarPose measured, Noise noise);

/* A measurement that cannot be explained, as after relocalisation, replaces the pose. */
void filter_update(Filter *filter, const Movement *movement, PlanarPose measured, Noise noise);

static inline Response filter_response(const Filter *filter) {
    return (Response){{filter->gain_v, filter->gain_omega}, filter->lag};
}

/* The position's standard deviation on one axis, in metres. */
double filter_spread(const Filter *filter);
