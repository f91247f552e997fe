#include "solvers/exercise/augment.h"

#include "solvers/dispatch.h"
#include "solvers/scalar.h"

#include <string.h>

#define TURN_DEVIATION (10 * M_PI / 180) /* about each axis */
#define LOG_GAIN_DEVIATION 0.15
#define ANGLE_LOG_GAIN_DEVIATION 1.5
#define DEAD_ANGLE_SHARE 0.33

/* Rodrigues' formula, for a random rotation vector. */
static void draw_rotation(Random *random, double rotation[3][3]) {
    double turn[3];
    for (int i = 0; i < 3; i++)
        turn[i] = TURN_DEVIATION * random_normal(random);
    double angle = sqrt(square(turn[0]) + square(turn[1]) + square(turn[2])) + 1e-12;
    double cosine = cos(angle), across = sin(angle) / angle, along = (1 - cosine) / square(angle);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        rotation[i][i] = along * turn[i] * turn[i] + cosine;
        rotation[i][j] = along * turn[i] * turn[j] - across * turn[k];
        rotation[i][k] = along * turn[i] * turn[k] + across * turn[j];
    }
}

/* How far an Euler angle swings depends on where it wraps and how near it is to gimbal lock, and a
 * sensor's filter may give none at all. Beside raw axes, a network must learn to do without it. */
static double draw_angle_gain(Random *random) {
    return random_unit(random) < DEAD_ANGLE_SHARE
               ? 0
               : exp(ANGLE_LOG_GAIN_DEVIATION * random_normal(random));
}

void mounting_draw(Channels channels, const bool *angles, const Reference *reference,
                   Random *random, Mounting *mounting) {
    memset(mounting->shift, 0, sizeof mounting->shift);
    for (size_t sensor = 0; sensor < sensor_count(channels); sensor++) {
        double rotation[3][3] = {{1}}, gain = exp(LOG_GAIN_DEVIATION * random_normal(random));
        size_t axes = sensor_axes(channels, sensor);
        if (axes == 3)
            draw_rotation(random, rotation);
        else if (channels.triads && angles[sensor_channel(channels, sensor, 0)])
            gain = draw_angle_gain(random);
        for (size_t to = 0; to < axes; to++)
            for (size_t from = 0; from < axes; from++)
                mounting->from[from][sensor_channel(channels, sensor, to)] =
                    (float)(gain * rotation[to][from]);
    }
    if (!reference)
        return;
    float middle[MAX_CHANNELS] = {0}, moved[MAX_CHANNELS] = {0};
    for (size_t i = 0; i < channels.count; i++)
        middle[i] = (reference->low[i] + reference->high[i]) / 2;
    mounting_apply(channels, mounting, middle, moved);
    for (size_t i = 0; i < channels.count; i++)
        mounting->shift[i] = middle[i] - moved[i];
}

VECTORISED void mounting_apply(Channels channels, const Mounting *mounting, const float *sample,
                               float *restrict moved) {
    size_t triads = channels.triads;
    const float *x = sample, *y = x + triads, *z = y + triads;
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t triad = 0; triad < triads; triad++) {
            size_t i = axis * triads + triad;
            moved[i] = mounting->shift[i] + mounting->from[0][i] * x[triad] +
                       mounting->from[1][i] * y[triad] + mounting->from[2][i] * z[triad];
        }
    for (size_t i = 3 * triads; i < channels.count; i++)
        moved[i] = mounting->shift[i] + mounting->from[0][i] * sample[i];
}
