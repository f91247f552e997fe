#include "solvers/exercise/repetitions.h"

#include "solvers/dispatch.h"

#define SMOOTHING_FRACTION 0.04F /* of the window length: each of two stages' time constant */
#define DRIFT_FRACTION 0.3F /* of the window length: how soon a change of posture is forgotten */
#define SWING_FRACTION 0.5F /* of the signal's running RMS */
#define LEAST_SWING 0.12F   /* of the usual motion */
#define TINY 1e-9F          /* keeps decaying terms from becoming slow subnormal numbers */

/* The state is these numbers, then a row of channels for each of the names below. */
enum {
    STARTED,
    POWER,
    SIDE,        /* -1 or 1 after a swing; 0 at rest */
    HALF_DONE,   /* a repetition has had its first swing */
    SINCE_SWING, /* in window lengths */
    HEAD
};

enum {
    SMOOTH,
    SMOOTHER,
    MEAN,
    DIRECTION,
    ROWS
};

size_t repetitions_state_size(Channels channels) {
    return HEAD + ROWS * channels.count;
}

/* Holds each sensor to its usual motion, or a change of grip would drown the next repetitions. */
static void saturate(float *moved, size_t sensors, size_t count) {
    for (size_t sensor = 0; sensor < sensors; sensor++) {
        float power = 1;
        for (size_t i = sensor; i < count; i += sensors)
            power += moved[i] * moved[i];
        float gain = 1 / sqrtf(power);
        for (size_t i = sensor; i < count; i += sensors)
            moved[i] *= gain;
    }
}

/* `step` is in window lengths. Returns the signal, in units of the usual motion. */
VECTORISED static float project(const FormModel *model, float *restrict state,
                                const float *restrict sample, float step) {
    size_t count = motion_channels(model->channels), sensors = motion_sensors(model->channels);
    float *smooth = state + HEAD + SMOOTH * count, *smoother = state + HEAD + SMOOTHER * count;
    float *mean = state + HEAD + MEAN * count, *direction = state + HEAD + DIRECTION * count;
    float quick = state[STARTED] ? step / (SMOOTHING_FRACTION + step) : 1;
    float drift = state[STARTED] ? step / (DRIFT_FRACTION + step) : 1;
    float slow = state[STARTED] ? step / (1 + step) : 1;
    float moved[MAX_CHANNELS] = {0}, along = 0, length = TINY * TINY;
    for (size_t sensor = 0; sensor < sensors; sensor++) {
        float usual = model->guard.sensors[sensor].usual_motion, weight = usual > 0 ? 1 / usual : 0;
        for (size_t i = sensor; i < count; i += sensors)
            moved[i] = weight * sample[i] + TINY;
    }
    INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < count; i++) {
        smooth[i] += quick * (moved[i] - smooth[i]);
        smoother[i] += quick * (smooth[i] - smoother[i]);
        mean[i] += drift * (smoother[i] - mean[i]);
        moved[i] = smoother[i] - mean[i];
    }
    saturate(moved, sensors, count);
    for (size_t i = 0; i < count; i++) {
        along += moved[i] * direction[i];
        length += direction[i] * direction[i];
    }
    /* A running power iteration on the covariance. */
    along /= sqrtf(length);
    for (size_t i = 0; i < count; i++)
        direction[i] += slow * (along * moved[i] + TINY - direction[i]);
    float signal = along / sqrtf((float)sensors);
    state[POWER] += slow * (signal * signal + TINY - state[POWER]);
    state[STARTED] = 1;
    return signal;
}

bool repetitions_add(const FormModel *model, float *state, const float *sample, Ticks step) {
    float elapsed = (float)step / (float)model->windowing.length;
    float signal = project(model, state, sample, elapsed);
    if (fabsf(signal) < LEAST_SWING || fabsf(signal) < SWING_FRACTION * sqrtf(state[POWER])) {
        state[SINCE_SWING] += elapsed;
        if (state[SINCE_SWING] > 1)
            state[SIDE] = state[HALF_DONE] = 0;
        return false;
    }
    state[SINCE_SWING] = 0;
    float side = signal > 0 ? 1 : -1;
    if (side == state[SIDE])
        return false;
    state[SIDE] = side;
    state[HALF_DONE] = state[HALF_DONE] ? 0 : 1;
    return !state[HALF_DONE];
}
