#include "solvers/exercise/window.h"

#include "solvers/dispatch.h"

#include <string.h>

/* A tally is these three numbers, then a row of channels for each of the names below. Sums are
 * taken about the first sample, so a large offset costs no precision. */
enum {
    SAMPLES,
    LAST_OFFSET,
    LONGEST_STEP,
    HEAD
};

enum {
    FIRST,
    PREVIOUS,
    SUM,
    SQUARES,
    STEPS,
    LOW,
    HIGH,
    PRODUCTS
};

#define ROW(name) (tally + HEAD + (name)*channels.count)

static inline float lesser(float a, float b) {
    return a < b ? a : b;
}

static inline float greater(float a, float b) {
    return a > b ? a : b;
}

VECTORISED bool window_despike(size_t channels, float *restrict history, float *restrict sample) {
    float *older = history + 1, *newer = older + channels;
    for (size_t i = 0; i < channels; i++) {
        float a = older[i], b = newer[i], c = sample[i];
        sample[i] = greater(lesser(a, b), lesser(greater(a, b), c));
        older[i] = b;
        newer[i] = c;
    }
    bool ready = history[0] >= 2;
    history[0] += ready ? 0 : 1;
    return ready;
}

VECTORISED void window_add(Channels channels, float *restrict tally, const float *restrict sample,
                           Ticks offset) {
    size_t count = channels.count, triads = channels.triads;
    if (tally[SAMPLES]++ == 0)
        for (size_t i = 0; i < count; i++)
            ROW(FIRST)[i] = ROW(LOW)[i] = ROW(HIGH)[i] = sample[i];
    tally[LONGEST_STEP] = greater(tally[LONGEST_STEP], (float)offset - tally[LAST_OFFSET]);
    tally[LAST_OFFSET] = (float)offset;
    float *shifted = ROW(PREVIOUS), *products = ROW(PRODUCTS);
    INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < count; i++) {
        float value = sample[i] - ROW(FIRST)[i], step = value - shifted[i];
        shifted[i] = value;
        ROW(SUM)[i] += value;
        ROW(SQUARES)[i] += value * value;
        ROW(STEPS)[i] += step * step;
        ROW(LOW)[i] = lesser(ROW(LOW)[i], sample[i]);
        ROW(HIGH)[i] = greater(ROW(HIGH)[i], sample[i]);
    }
    INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < triads; i++) {
        float x = shifted[i], y = shifted[triads + i], z = shifted[2 * triads + i];
        products[i] += x * y;
        products[triads + i] += y * z;
        products[2 * triads + i] += z * x;
    }
}

bool window_summarise(Channels channels, const Windowing *windowing, const float *tally,
                      Summary *summary) {
    float length = (float)windowing->length, share = 1 / tally[SAMPLES];
    if (tally[SAMPLES] < MIN_WINDOW_SAMPLES ||
        greater(tally[LONGEST_STEP], length - tally[LAST_OFFSET]) > (float)(HOLE_FRACTION * length))
        return false;
    for (size_t i = 0; i < channels.count; i++) {
        float shift = ROW(SUM)[i] * share;
        summary->mean[i] = ROW(FIRST)[i] + shift;
        summary->deviation[i] = sqrtf(greater(ROW(SQUARES)[i] * share - shift * shift, 0));
        summary->step[i] = sqrtf(ROW(STEPS)[i] * share);
        summary->low[i] = ROW(LOW)[i];
        summary->high[i] = ROW(HIGH)[i];
    }
    for (size_t i = 0, axes = 3 * channels.triads; i < axes; i++) {
        size_t next = i + channels.triads - (i + channels.triads < axes ? 0 : axes);
        float covariance = (ROW(PRODUCTS)[i] - ROW(SUM)[i] * ROW(SUM)[next] * share) * share;
        float spread = summary->deviation[i] * summary->deviation[next];
        summary->correlation[i] = spread > 0 ? lesser(greater(covariance / spread, -1), 1) : 0;
    }
    return true;
}

void reference_add(Channels channels, Reference *reference, const Summary *summary) {
    reference->windows++;
    for (size_t i = 0; i < channels.count; i++) {
        reference->low[i] += (summary->low[i] - reference->low[i]) / reference->windows;
        reference->high[i] += (summary->high[i] - reference->high[i]) / reference->windows;
    }
}

size_t window_feature_count(Channels channels, Wearer wearer) {
    static const size_t per_channel[] = {
        [WEARER_NEW] = 2, [WEARER_KNOWN] = 5, [WEARER_CALIBRATED] = 4};
    return per_channel[wearer] * channels.count + 3 * channels.triads;
}

void window_features(Channels channels, Wearer wearer, const Summary *summary,
                     const Reference *reference, float *features) {
    size_t count = channels.count, size = count * sizeof *features;
    features = mempcpy(features, summary->deviation, size);
    for (size_t i = 0; i < count; i++)
        *features++ = summary->high[i] - summary->low[i];
    features = mempcpy(features, summary->correlation, 3 * channels.triads * sizeof *features);
    if (wearer == WEARER_KNOWN) {
        features = mempcpy(features, summary->mean, size);
        memcpy(mempcpy(features, summary->low, size), summary->high, size);
    }
    for (size_t i = 0; wearer == WEARER_CALIBRATED && i < count; i++) {
        features[i] = summary->low[i] - reference->low[i];
        features[count + i] = summary->high[i] - reference->high[i];
    }
}
