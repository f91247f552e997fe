#include "solvers/exercise/guard.h"

#include <float.h>

/* The factor by which a level may pass the extremes of training. New wearers reach about 2, and the
 * smallest unit error, g for m/s^2, is 9.81. */
#define MARGIN 3.0F
/* A level that varied by less than this factor in training is a constant field, such as gravity. */
#define STEADY_SPREAD 12.0F
#define OFFSET_MARGIN 2.5F   /* a field is the same for every wearer, so it needs less */
#define ENOUGH_SUBJECTS 5.0F /* with fewer, one person's sensor bias may pass for a field */
#define ROUGHNESS_MARGIN 1.5F
#define NOISE_ROUGHNESS 0.75F /* lower bound of the roughness limit */

enum {
    MANY_TRIADS = 6
};

bool gate_is_idle(const IdleGate *gate, Channels channels, const Summary *summary) {
    float variance = 0;
    for (size_t i = 0; i < channels.count; i++)
        if (gate->channels[i])
            variance += summary->deviation[i] * summary->deviation[i];
    return sqrtf(variance) < gate->below;
}

static float norm(Channels channels, size_t sensor, const float *values) {
    float sum = 0;
    for (size_t axis = 0; axis < sensor_axes(channels, sensor); axis++) {
        float value = values[sensor_channel(channels, sensor, axis)];
        sum += value * value;
    }
    return sqrtf(sum);
}

void guard_measure(Channels channels, const Summary *summary, Level *levels) {
    for (size_t i = 0; i < sensor_count(channels); i++) {
        float offset = norm(channels, i, summary->mean);
        float motion = norm(channels, i, summary->deviation);
        levels[i] = (Level){sqrtf(offset * offset + motion * motion), offset, motion,
                            motion > 0 ? norm(channels, i, summary->step) / motion : 0};
    }
}

typedef struct {
    const Level *levels;
    const size_t *rows;
    size_t count, sensors, subjects;
} Seen;

static const Level *seen_row(const Seen *seen, size_t index) {
    return seen->levels + seen->rows[index] * seen->sensors;
}

static SensorLimits learn_levels(const Seen *seen, size_t sensor, size_t triads) {
    Level least = seen_row(seen, 0)[sensor], most = least;
    double variance = 0;
    for (size_t i = 0; i < seen->count; i++) {
        Level level = seen_row(seen, i)[sensor];
        least.magnitude = fminf(least.magnitude, level.magnitude);
        least.offset = fminf(least.offset, level.offset);
        most.magnitude = fmaxf(most.magnitude, level.magnitude);
        most.offset = fmaxf(most.offset, level.offset);
        variance += (double)level.motion * level.motion;
    }
    /* Beside triads, a single channel is mostly an angle, which a mounting may put near zero. */
    bool triad = sensor < triads, steady = most.magnitude < STEADY_SPREAD * least.magnitude;
    float share = steady && (triad || !triads) ? 1 / MARGIN : triad ? 1 / (MARGIN * MARGIN) : 0;
    bool has_field = triad && most.magnitude < STEADY_SPREAD * least.offset;
    float offset_margin = OFFSET_MARGIN * fmaxf(1, ENOUGH_SUBJECTS / (float)seen->subjects);
    return (SensorLimits){.least_magnitude = least.magnitude * share,
                          /* The networks ignore a sensor that was dead all through training. */
                          .most_magnitude = most.magnitude > 0 ? most.magnitude * MARGIN : FLT_MAX,
                          .least_offset = has_field ? least.offset / offset_margin : 0,
                          .usual_motion = (float)sqrt(variance / (double)seen->count),
                          .partner = sensor};
}

static bool is_moving(const SensorLimits *limits, Level level) {
    return level.motion > limits->usual_motion / MARGIN;
}

/* Learns from moving windows alone: a resting sensor shows only noise, which would raise the
 * limit. */
static void learn_roughness(SensorLimits *limits, const Seen *seen, size_t sensor) {
    limits->most_roughness = NOISE_ROUGHNESS;
    for (size_t i = 0; i < seen->count; i++) {
        Level level = seen_row(seen, i)[sensor];
        if (is_moving(limits, level))
            limits->most_roughness =
                fmaxf(limits->most_roughness, level.roughness * ROUGHNESS_MARGIN);
    }
}

/* Picks the partner: the triad whose motion gives the tightest lower bound on this one's. */
static void learn_partner(Guard *guard, const Seen *seen, size_t sensor, size_t triads) {
    SensorLimits *limits = &guard->sensors[sensor];
    float best = 0;
    for (size_t other = 0; other < triads; other++) {
        const SensorLimits *partner = &guard->sensors[other];
        if (other == sensor || partner->usual_motion == 0)
            continue;
        float least = FLT_MAX;
        for (size_t i = 0; i < seen->count; i++) {
            const Level *row = seen_row(seen, i);
            if (is_moving(partner, row[other]) && row[sensor].motion < least * row[other].motion)
                least = row[sensor].motion / row[other].motion;
        }
        if (least * partner->usual_motion > best) {
            best = least * partner->usual_motion;
            limits->partner = other;
            limits->least_share = least / MARGIN;
        }
    }
}

void guard_learn(Guard *guard, Channels channels, const Level *levels, const size_t *rows,
                 size_t count, size_t subjects) {
    Seen seen = {levels, rows, count, sensor_count(channels), subjects};
    for (size_t i = 0; i < seen.sensors; i++) {
        guard->sensors[i] = learn_levels(&seen, i, channels.triads);
        learn_roughness(&guard->sensors[i], &seen, i);
    }
    for (size_t i = 0; i < channels.triads; i++)
        learn_partner(guard, &seen, i, channels.triads);
}

static bool has_fault(const Guard *guard, const Level *levels, size_t sensor, Fault fault) {
    const SensorLimits *limits = &guard->sensors[sensor];
    Level level = levels[sensor], partner = levels[limits->partner];
    switch (fault) {
    case FAULT_TOO_LARGE:
        return !(level.magnitude <= limits->most_magnitude);
    case FAULT_TOO_SMALL:
        return level.magnitude < limits->least_magnitude;
    case FAULT_NO_OFFSET:
        return level.offset < limits->least_offset;
    case FAULT_TOO_STILL:
        return is_moving(&guard->sensors[limits->partner], partner) &&
               level.motion < limits->least_share * partner.motion;
    default:
        return is_moving(limits, level) && level.roughness > limits->most_roughness;
    }
}

static bool is_gated(const IdleGate *gate, Channels channels, size_t sensor) {
    for (size_t axis = 0; axis < sensor_axes(channels, sensor); axis++)
        if (gate->channels[sensor_channel(channels, sensor, axis)])
            return true;
    return false;
}

bool guard_is_resting(const Guard *guard, Channels channels, const Level *levels) {
    size_t sensors = motion_sensors(channels), moving = 0;
    for (size_t i = 0; i < sensors; i++)
        moving += is_moving(&guard->sensors[i], levels[i]);
    return 2 * moving < sensors;
}

/* Which faults apply to an idle window. It may be small and noisy, but must keep its gravity. A
 * gate sensor that is still while its partner moves is in the wrong units, and must not pass for
 * rest. */
static bool applies_when_idle(const IdleGate *gate, Channels channels, size_t sensor, Fault fault) {
    return fault == FAULT_TOO_LARGE ||
           fault == (is_gated(gate, channels, sensor) ? FAULT_TOO_STILL : FAULT_NO_OFFSET);
}

/* People rest in postures that training never saw, where one sensor of many may read low. */
static bool may_excuse_one(const Guard *guard, Channels channels, const Level *levels) {
    size_t low = 0;
    for (size_t i = 0; i < channels.triads; i++) {
        const SensorLimits *limits = &guard->sensors[i];
        low += levels[i].magnitude < MARGIN * limits->least_magnitude && limits->least_offset > 0;
    }
    return channels.triads >= MANY_TRIADS && low <= 1;
}

Verdict guard_judge(const Guard *guard, Channels channels, const Level *levels, bool resting,
                    const IdleGate *gate) {
    bool lenient = resting && may_excuse_one(guard, channels, levels);
    for (Fault fault = 0; fault <= FAULT_TOO_NOISY; fault++) {
        size_t excused = lenient && (fault == FAULT_TOO_SMALL || fault == FAULT_NO_OFFSET),
               found = 0;
        for (size_t i = 0; i < sensor_count(channels); i++)
            if ((!gate || applies_when_idle(gate, channels, i, fault)) &&
                has_fault(guard, levels, i, fault) && ++found > excused)
                return (Verdict){WINDOW_OUT_OF_RANGE, fault, sensor_channel(channels, i, 0)};
    }
    return (Verdict){.status = gate ? WINDOW_IDLE : WINDOW_OK};
}
