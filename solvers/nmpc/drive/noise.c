#include "solvers/nmpc/drive/noise.h"

#include "solvers/scalar.h"

static const double least_noise = 5e-4;
static const double gain_allowance = 0.3; /* of a move, before any gain has been learned */
static const float window = 100;          /* samples */
static const float few_samples = 10;

/* The first samples count in full. Later, one far out is a jump of the pose rather than noise. */
static float averaged(float variance, double sample, float samples) {
    double most = samples <= 3 ? INFINITY : 12 * (variance + square(least_noise));
    return variance + (float)(clamp(sample, 0, most) - variance) / samples;
}

static double beyond_gain(double surprise, double expected) {
    return fmax(0, square(surprise) - square(gain_allowance * expected));
}

void noise_observe(NoiseEstimate *estimate, PlanarPose surprise, PlanarPose expected) {
    float *last = estimate->surprise;
    /* A surprise holds two measurements' noise; the change of one, 1 + 4 + 1 times the variance. */
    double position = (square(surprise.x - last[0]) + square(surprise.y - last[1])) / 12;
    double heading = square(surprise.theta - last[2]) / 6;
    if (estimate->samples == 0) {
        position = (beyond_gain(surprise.x, expected.x) + square(surprise.y)) / 4;
        heading = beyond_gain(surprise.theta, expected.theta) / 2;
    }
    estimate->samples = (float)clamp(estimate->samples + 1, 1, window);
    estimate->position = averaged(estimate->position, position, estimate->samples);
    estimate->heading = averaged(estimate->heading, heading, estimate->samples);
    last[0] = (float)surprise.x;
    last[1] = (float)surprise.y;
    last[2] = (float)surprise.theta;
}

/* Too low a figure does more harm than too high a one. So an estimate from few samples is raised,
 * and a figure that was told gives way when the sensor is plainly worse. */
static double deviation(double variance, double samples, double told) {
    double assumed = told < 0                ? sqrt(variance * (1 + 3 / (samples + 0.5)))
                     : samples < few_samples ? told
                                             : clamp(sqrt(variance) / 2, told, INFINITY);
    return clamp(assumed, least_noise, INFINITY);
}

Noise noise_assumed(const NoiseEstimate *estimate, double told) {
    return (Noise){deviation(estimate->position, estimate->samples, told),
                   deviation(estimate->heading, estimate->samples, told)};
}
