#include "solvers/exercise/cycles.h"

#include "solvers/dispatch.h"
#include "solvers/scalar.h"

#include <string.h>

/* In periods. */
#define DRIFT_TIME 0.3F /* time constant of the high-pass filter */
#define POWER_TIME 1.5F
#define LEAST_INTERVAL 0.55
#define EARLY_INTERVAL 0.8 /* a peak that comes sooner must have EARLY_RISE */
#define EARLY_RISE 0.6F    /* of the last one's rise */
#define MOST_SLOWING 0.4   /* cap on one interval's slowing; it may hide a missed peak */
#define MOST_INTERVAL 2.0  /* a longer one is a pause, and says nothing of the tempo */
#define MOST_LOST 1.5      /* a longer loss of samples may hide a pause */

#define SWING_IN_RMS 1.2F  /* least peak-to-peak over RMS; a sine has 2.8 */
#define RETURN_SHARE 0.4F  /* of the rise, that must be undone for a peak to count */
#define LEAST_DESCENT 0.3F /* of that, in the smoothed signal itself */
#define TEMPO_GAIN 0.4
#define QUICKEST 0.8 /* limits of a wearer's period, over the trained one */
#define SLOWEST 1.6
#define JITTER_GAIN (1 / 3.0) /* for each cell */
#define TINY 1e-18F           /* keeps decaying terms from becoming slow subnormal numbers */

enum {
    LANES = 4
};

void signals_of(Channels channels, const float *cell, float *signals) {
    size_t width = motion_channels(channels), triads = channels.triads;
    for (size_t i = 0; i < width; i++)
        signals[i] = cell[i];
    for (size_t i = 0; i < triads; i++) {
        float x = cell[i], y = cell[triads + i], z = cell[2 * triads + i];
        signals[width + i] = sqrtf(x * x + y * y + z * z);
    }
}

/* Summed in lanes, since a single sum would wait for each product in turn. */
static float along_rhythm(const Rhythm *rhythm, Channels channels, const float *signs,
                          const float *signals) {
    size_t moving = motion_channels(channels), width = signal_count(channels);
    float terms[MAX_SIGNALS + LANES], sums[LANES] = {0};
    for (size_t i = 0; i < moving; i++)
        terms[i] = rhythm->direction[i] * signals[i] * signs[i];
    for (size_t i = moving; i < width; i++)
        terms[i] = rhythm->direction[i] * signals[i];
    memset(terms + width, 0, sizeof sums);
    for (size_t done = 0; done < width; done += LANES)
        for (size_t i = 0; i < LANES; i++)
            sums[i] += terms[done + i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

VECTORISED float rhythm_signal(const Rhythm *rhythm, Channels channels, const float *signs,
                               const float *cell) {
    float signals[MAX_SIGNALS];
    signals_of(channels, cell, signals);
    return along_rhythm(rhythm, channels, signs, signals);
}

void signal_scales(Channels channels, const Guard *guard, float *scales) {
    for (size_t i = 0; i < signal_count(channels); i++) {
        float usual = guard->sensors[i % motion_sensors(channels)].usual_motion;
        scales[i] = usual > 1e-20F ? 1 / usual : 0;
    }
}

VECTORISED float rhythm_share(const Rhythm *rhythm, Channels channels, const float *scales,
                              const float *signs, const float *cells, size_t count) {
    size_t moving = motion_channels(channels), width = signal_count(channels);
    float first[MAX_SIGNALS], signals[MAX_SIGNALS], smooth[MAX_SIGNALS] = {0},
                                                    smoother[MAX_SIGNALS] = {0};
    double sums[MAX_SIGNALS] = {0}, squares[MAX_SIGNALS] = {0};
    double power = 0, power_along = 0, sum_along = 0, length = 0;
    signals_of(channels, cells, first);
    for (size_t t = 0; t < count; t++) {
        signals_of(channels, cells + t * moving, signals);
        for (size_t i = 0; i < width; i++) {
            smooth[i] += (float)JITTER_GAIN * (signals[i] - first[i] - smooth[i]);
            smoother[i] += (float)JITTER_GAIN * (smooth[i] - smoother[i]);
            sums[i] += smoother[i];
            squares[i] += square(smoother[i]);
        }
        double along = along_rhythm(rhythm, channels, signs, smoother);
        sum_along += along;
        power_along += square(along);
    }
    power_along -= square(sum_along) / (double)count;
    for (size_t i = 0; i < width; i++) {
        power += square(scales[i]) * (squares[i] - square(sums[i]) / (double)count);
        length += scales[i] > 0 ? square(rhythm->direction[i] / (double)scales[i]) : 0;
    }
    return power * length > 0 ? (float)clamp(power_along / (power * length), 0, 1) : 0;
}

static float plausible_period(const Rhythm *rhythm, double period) {
    return (float)clamp(period, QUICKEST * rhythm->period, SLOWEST * rhythm->period);
}

static bool follows_on(const CycleCounter *counter, double time) {
    return counter->last_end > 0 &&
           time - counter->last_middle - counter->lost < MOST_INTERVAL * counter->period;
}

void cycles_start(CycleCounter *counter, const Rhythm *rhythm, int64_t cell, float signal) {
    bool keeps_tempo = follows_on(counter, (double)cell);
    *counter = (CycleCounter){.smooth = signal,
                              .smoother = signal,
                              .mean = signal,
                              .period = keeps_tempo ? plausible_period(rhythm, counter->period)
                                                    : rhythm->period,
                              .last_middle = counter->last_middle,
                              .last_end = counter->last_end,
                              .last_rise = counter->last_rise,
                              .lost = counter->lost};
}

static float filter(CycleCounter *counter, const Rhythm *rhythm, float signal) {
    float quick = 1 / (1 + rhythm->smoothing * counter->period);
    counter->smooth += quick * (signal + TINY - counter->smooth);
    counter->smoother += quick * (counter->smooth - counter->smoother);
    counter->mean += (counter->smoother - counter->mean) / (1 + DRIFT_TIME * counter->period);
    float value = counter->smoother - counter->mean;
    counter->power += (value * value + TINY - counter->power) / (1 + POWER_TIME * counter->period);
    return value;
}

/* True when the signal has come down from a peak. */
static bool find_peak(CycleCounter *counter, const Rhythm *rhythm, int64_t cell, float value) {
    float swing = fmaxf(rhythm->least_swing, SWING_IN_RMS * sqrtf(counter->power));
    if (!counter->rising) {
        counter->trough = counter->extreme = fminf(counter->extreme, value);
        counter->rising = value > counter->trough + swing;
        counter->summit = counter->smoother;
        counter->summit_cell = cell;
    }
    if (!counter->rising)
        return false;
    if (counter->smoother > counter->summit) {
        counter->summit = counter->smoother;
        counter->summit_cell = cell;
    }
    counter->extreme = fmaxf(counter->extreme, value);
    float fall = fmaxf(swing, RETURN_SHARE * (counter->extreme - counter->trough));
    /* The high-pass output also decays while the arm is held at the top, so the smoothed signal
     * must fall too. */
    if (value >= counter->extreme - fall ||
        counter->summit - counter->smoother < LEAST_DESCENT * fall)
        return false;
    counter->rising = false;
    counter->rise = counter->extreme - counter->trough;
    counter->extreme = value;
    return true;
}

/* True for a peak that is a second swing within the last repetition, or its own peak again. */
static bool is_too_soon(const CycleCounter *counter, int64_t cell, double interval) {
    bool weak = counter->rise < EARLY_RISE * counter->last_rise;
    return counter->last_end > 0 &&
           ((double)cell < counter->last_end ||
            interval < (weak ? EARLY_INTERVAL : LEAST_INTERVAL) * counter->period);
}

bool cycles_add(CycleCounter *counter, const Rhythm *rhythm, int64_t cell, float signal,
                int64_t earliest, Cycle *cycle) {
    if (!find_peak(counter, rhythm, cell, filter(counter, rhythm, signal)))
        return false;
    double delay = counter->period * atan(2 * M_PI * rhythm->smoothing) / M_PI;
    double middle = (double)counter->summit_cell - delay, interval = middle - counter->last_middle;
    if (middle < (double)earliest || is_too_soon(counter, cell, interval))
        return false;
    counter->last_rise = counter->rise;
    double length = counter->period;
    size_t unseen = 0;
    if (follows_on(counter, middle) && counter->lost > 0) {
        if (counter->lost < MOST_LOST * length)
            unseen =
                (size_t)clamp(round(interval / length) - 1, 0, ceil(counter->lost / length) + 1);
    } else if (follows_on(counter, middle)) {
        length = fmin(interval, 1.25 * length);
        counter->period = plausible_period(
            rhythm, counter->period + TEMPO_GAIN * fmin(interval - counter->period,
                                                        MOST_SLOWING * counter->period));
    }
    *cycle = (Cycle){fmax(middle - length / 2, counter->last_end),
                     fmax(middle + length / 2, (double)cell + 1), unseen, counter->last_end};
    counter->lost = 0;
    counter->last_middle = middle;
    counter->last_end = cycle->end;
    return true;
}
