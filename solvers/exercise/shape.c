#include "solvers/exercise/shape.h"

#include "solvers/dispatch.h"

#include <string.h>
#include <sys/param.h>

#define TINY 1e-30F
#define LEAST_RATIO 0.02F /* keeps a logarithm finite */

enum {
    LANES = TRACE_SLACK,
    LEAD_LAG = 3
};

static const size_t lags[SHAPE_LAGS] = {2, 5, 10, 20};

/* One value for each of eight neighbouring channels; it may lie anywhere among floats. */
typedef float Lanes
    __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int32_t LaneBits __attribute__((vector_size(sizeof(Lanes))));

static Lanes root(Lanes values) {
    Lanes roots;
    for (size_t i = 0; i < LANES; i++)
        roots[i] = sqrtf(values[i]);
    return roots;
}

static Lanes choose(LaneBits mask, Lanes when_set, Lanes otherwise) {
    return (Lanes)((mask & (LaneBits)when_set) | (~mask & (LaneBits)otherwise));
}

static void store(float *out, Lanes values, size_t room) {
    for (size_t i = 0; i < MIN(room, LANES); i++)
        out[i] = values[i];
}

/* The mean of a[t] * b[t + lag]. Two sums hide the latency of a multiply-add. */
static Lanes mean_product(const Lanes *a, const Lanes *b, size_t lag) {
    Lanes even = {0}, odd = {0};
    size_t count = WINDOW_CELLS - lag;
    for (size_t t = 0; t + 1 < count; t += 2) {
        even += a[t] * b[t + lag];
        odd += a[t + 1] * b[t + 1 + lag];
    }
    if (count % 2)
        even += a[count - 1] * b[WINDOW_CELLS - 1];
    return (even + odd) / (float)count;
}

/* Takes out the mean, and returns it. */
static Lanes centre(Lanes *series) {
    Lanes first = series[0], shift = {0};
    for (size_t t = 0; t < WINDOW_CELLS; t++)
        shift += series[t] -= first;
    shift /= (float)WINDOW_CELLS;
    for (size_t t = 0; t < WINDOW_CELLS; t++)
        series[t] -= shift;
    return first + shift;
}

/* Gives a centred series deviation 1, and returns its variance. */
static Lanes standardise(Lanes *series) {
    Lanes variance = mean_product(series, series, 0), scale = 1 / root(variance + TINY);
    for (size_t t = 0; t < WINDOW_CELLS; t++)
        series[t] *= scale;
    return variance;
}

static Lanes lead(const Lanes *first, const Lanes *second) {
    return mean_product(first, second, LEAD_LAG) - mean_product(second, first, LEAD_LAG);
}

static void store_logarithms(float *out, Lanes ratios, size_t room) {
    for (size_t i = 0; i < MIN(room, LANES); i++)
        out[i] = logf(ratios[i] + LEAST_RATIO);
}

static void measure_contours(const Lanes *series, size_t at, size_t room, Contours *contours) {
    Lanes steps = {0}, bends = {0}, cubes = {0};
    for (size_t t = 0; t < WINDOW_CELLS; t++)
        cubes += series[t] * series[t] * series[t];
    for (size_t t = 2; t < WINDOW_CELLS; t++) {
        Lanes step = series[t] - series[t - 1], bend = step - (series[t - 1] - series[t - 2]);
        steps += (Lanes)((LaneBits)step & INT32_MAX);
        bends += bend * bend;
    }
    store_logarithms(contours->roughness + at, steps / (float)(WINDOW_CELLS - 2), room);
    store_logarithms(contours->bend + at, root(bends / (float)(WINDOW_CELLS - 2)), room);
    store(contours->skew + at, cubes / (float)WINDOW_CELLS, room);
    for (size_t i = 0; i < SHAPE_LAGS; i++)
        store(contours->autocorrelation[i] + at, mean_product(series, series, lags[i]), room);
}

static void measure_norms(Lanes *norms, Lanes axes_variance, size_t at, size_t room,
                          WindowShape *shape) {
    for (size_t t = 0; t < WINDOW_CELLS; t++)
        norms[t] = root(norms[t]);
    Lanes low = norms[0], high = low;
    for (size_t t = 1; t < WINDOW_CELLS; t++) {
        low = choose(norms[t] < low, norms[t], low);
        high = choose(norms[t] > high, norms[t], high);
    }
    store(shape->norm_low + at, low, room);
    store(shape->norm_high + at, high, room);
    store(shape->norm_mean + at, centre(norms), room);
    store_logarithms(shape->norm_share + at, root(standardise(norms) / (axes_variance + TINY)),
                     room);
    measure_contours(norms, at, room, &shape->norms);
}

/* Measures the sensors from `first` on, one in each lane. */
static void measure_sensors(Channels channels, const float *cells, size_t first,
                            WindowShape *shape) {
    size_t width = motion_channels(channels), sensors = motion_sensors(channels);
    size_t room = sensors - first;
    Lanes series[3][WINDOW_CELLS], norms[WINDOW_CELLS] = {0}, variance = {0};
    for (size_t axis = 0; axis < sensor_axes(channels, 0); axis++) {
        for (size_t t = 0; t < WINDOW_CELLS; t++) {
            series[axis][t] = *(const Lanes *)(cells + t * width + axis * sensors + first);
            norms[t] += series[axis][t] * series[axis][t];
        }
        centre(series[axis]);
        variance += standardise(series[axis]);
        measure_contours(series[axis], axis * sensors + first, room, &shape->axes);
    }
    if (!channels.triads)
        return;
    measure_norms(norms, variance, first, room, shape);
    for (size_t axis = 0; axis < 3; axis++) {
        size_t at = axis * sensors + first;
        store(shape->lead + at, lead(series[axis], series[(axis + 1) % 3]), room);
        store(shape->norm_correlation + at, mean_product(norms, series[axis], 0), room);
        store(shape->norm_lead + at, lead(norms, series[axis]), room);
    }
}

VECTORISED void shape_measure(Channels channels, const float *cells, WindowShape *shape) {
    for (size_t first = 0; first < motion_sensors(channels); first += LANES)
        measure_sensors(channels, cells, first, shape);
}
