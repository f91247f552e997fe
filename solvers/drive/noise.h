/* Estimates the sensor's noise from how measurements differ from the commanded motion.
 *
 * It uses the change of that difference from one call to the next. A wrong wheel gain or a blocked
 * robot gives a steady difference, and so is not mistaken for noise. */
#pragma once

#include "base/codec.h"
#include "solvers/nmpc/problem.h"

/* Standard deviations. */
typedef struct {
    double position, heading; /* m on each axis, and rad */
} Noise;

/* Start from zero. */
typedef struct {
    float position, heading;        /* variances */
    float surprise[3], expected[2]; /* the last ones */
    float samples;
} NoiseEstimate;

#define NOISE_UNKNOWN (-1.0)

/* The commanded move and the measured one, as (forwards, sideways, turn). */
void noise_observe(NoiseEstimate *estimate, PlanarPose expected, PlanarPose measured);

/* What a filter should assume, given `told` or NOISE_UNKNOWN. Never less than half a millimetre. */
Noise noise_assumed(const NoiseEstimate *estimate, double told);

void noise_lay_out(Codec *codec, NoiseEstimate *estimate);
