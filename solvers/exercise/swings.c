#include "solvers/exercise/swings.h"

#include "solvers/dispatch.h"

#define SMOOTHING_FRACTION 0.04F /* of the window length: each of two stages' time constant */
#define DRIFT_FRACTION 0.3F /* of the window length: how soon a change of posture is forgotten */
#define SWING_FRACTION 0.5F /* of the signal's running RMS */
#define LEAST_SWING 0.12F   /* of the usual motion */
#define TINY 1e-9F          /* keeps decaying terms from becoming slow subnormal numbers */

/* The state is these numbers, then a Track for each axis of each group of sensors. */
enum {
    STARTED,
    POWER,
    SIDE,        /* -1 or 1 after a swing; 0 at rest */
    HALF_DONE,   /* a repetition has had its first swing */
    SINCE_SWING, /* in window lengths */
    HEAD
};

/* A value for each sensor of a group; it may lie anywhere among floats. */
typedef float Lanes
    __attribute__((vector_size(COUNTER_LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

typedef struct {
    Lanes smooth, smoother, mean, direction;
} Track;

static size_t group_count(size_t sensors) {
    return (sensors + COUNTER_LANES - 1) / COUNTER_LANES;
}

size_t swings_state_size(Channels channels) {
    size_t tracks = group_count(motion_sensors(channels)) * sensor_axes(channels, 0);
    return HEAD + tracks * (sizeof(Track) / sizeof(float));
}

SwingCounter swings_counter(const FormModel *model) {
    SwingCounter counter = {motion_sensors(model->channels),
                            sensor_axes(model->channels, 0),
                            model->windowing.length,
                            {0}};
    for (size_t i = 0; i < counter.sensors; i++) {
        float usual = model->guard.sensors[i].usual_motion;
        counter.weights[i] = usual > 0 ? 1 / usual : 0;
    }
    return counter;
}

static float total(Lanes lanes) {
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

/* Limits each sensor to its usual motion, or a change of grip would mask the next repetitions. */
static void saturate(Lanes *moved, size_t axes) {
    Lanes power = {0}, gain;
    for (size_t axis = 0; axis < axes; axis++)
        power += moved[axis] * moved[axis];
    for (size_t i = 0; i < COUNTER_LANES; i++)
        gain[i] = 1 / sqrtf(1 + power[i]);
    for (size_t axis = 0; axis < axes; axis++)
        moved[axis] *= gain;
}

/* `step` is in window lengths. Returns the signal, in units of the usual motion. */
static float project(const SwingCounter *counter, size_t axes, float *state, const float *sample,
                     float step) {
    float quick = state[STARTED] ? step / (SMOOTHING_FRACTION + step) : 1;
    float drift = state[STARTED] ? step / (DRIFT_FRACTION + step) : 1;
    float slow = state[STARTED] ? step / (1 + step) : 1;
    Track *tracks = (Track *)(state + HEAD);
    Lanes moved[MAX_CHANNELS / COUNTER_LANES + 3], products = {0}, squares = {0};
    size_t count = 0;
    for (size_t sensor = 0; sensor < counter->sensors; sensor += COUNTER_LANES, count += axes) {
        Lanes weight = *(const Lanes *)(counter->weights + sensor);
        for (size_t axis = 0; axis < axes; axis++) {
            Track *track = &tracks[count + axis];
            Lanes value = *(const Lanes *)(sample + axis * counter->sensors + sensor);
            track->smooth += quick * (weight * value + TINY - track->smooth);
            track->smoother += quick * (track->smooth - track->smoother);
            track->mean += drift * (track->smoother - track->mean);
            moved[count + axis] = track->smoother - track->mean;
        }
        saturate(moved + count, axes);
    }
    for (size_t i = 0; i < count; i++) {
        products += moved[i] * tracks[i].direction;
        squares += tracks[i].direction * tracks[i].direction;
    }
    /* A running power iteration on the covariance. */
    float along = total(products) / sqrtf(total(squares) + TINY * TINY);
    for (size_t i = 0; i < count; i++)
        tracks[i].direction += slow * (along * moved[i] + TINY - tracks[i].direction);
    float signal = along / sqrtf((float)counter->sensors);
    state[POWER] += slow * (signal * signal + TINY - state[POWER]);
    state[STARTED] = 1;
    return signal;
}

VECTORISED SwingEvent swings_add(const SwingCounter *counter, float *state, const float *sample,
                                 Ticks step) {
    float elapsed = (float)step / (float)counter->window;
    /* With the axes a constant, their loops unroll. */
    float signal = counter->axes == 3 ? project(counter, 3, state, sample, elapsed)
                                      : project(counter, 1, state, sample, elapsed);
    if (fabsf(signal) < LEAST_SWING || fabsf(signal) < SWING_FRACTION * sqrtf(state[POWER])) {
        state[SINCE_SWING] += elapsed;
        if (state[SINCE_SWING] > 1)
            state[SIDE] = state[HALF_DONE] = 0;
        return SWING_NONE;
    }
    state[SINCE_SWING] = 0;
    float side = signal > 0 ? 1 : -1;
    if (side == state[SIDE])
        return SWING_NONE;
    state[SIDE] = side;
    state[HALF_DONE] = state[HALF_DONE] ? 0 : 1;
    return state[HALF_DONE] ? SWING_OUT : SWING_BACK;
}
