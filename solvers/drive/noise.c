#include "solvers/drive/noise.h"

#include "solvers/scalar.h"

static const double least_noise = 5e-4;
static const double gain_allowance = 0.3; /* of a change of move: the gain may be that wrong */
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

void noise_observe(NoiseEstimate *estimate, PlanarPose expected, PlanarPose measured) {
    PlanarPose surprise = {measured.x - expected.x, measured.y, measured.theta - expected.theta};
    float *last = estimate->surprise, *last_expected = estimate->expected;
    /* The change of an innovation is a second difference of three measurements, and has 1 + 4 + 1
     * times their variance. */
    double times = estimate->samples == 0 ? 2 : 6;
    double along = beyond_gain(surprise.x - last[0], expected.x - last_expected[0]);
    double position = (along + square(surprise.y - last[1])) / (2 * times);
    double heading =
        beyond_gain(surprise.theta - last[2], expected.theta - last_expected[1]) / times;
    estimate->samples = (float)clamp(estimate->samples + 1, 1, window);
    estimate->position = averaged(estimate->position, position, estimate->samples);
    estimate->heading = averaged(estimate->heading, heading, estimate->samples);
    last[0] = (float)surprise.x;
    last[1] = (float)surprise.y;
    last[2] = (float)surprise.theta;
    last_expected[0] = (float)expected.x;
    last_expected[1] = (float)expected.theta;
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

void noise_lay_out(Codec *codec, NoiseEstimate *estimate) {
    codec_nonnegative(codec, &estimate->position);
    codec_nonnegative(codec, &estimate->heading);
    codec_finite_floats(codec, estimate->surprise, 3);
    codec_finite_floats(codec, estimate->expected, 2);
    codec_floats(codec, &estimate->samples, 1, 0, window);
}
