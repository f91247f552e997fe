#include "solvers/exercise/window.h"

#include "solvers/dispatch.h"

#include <string.h>
#include <sys/param.h>

#define CACHE_LINE 64 /* bytes */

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

#define ROW_OF(tally, name) ((tally) + HEAD + (name)*channels.count)
#define ROW(name) ROW_OF(tally, name)

static inline float lesser(float a, float b) {
    return a < b ? a : b;
}

static inline float greater(float a, float b) {
    return a > b ? a : b;
}

/* Prefetches the next rows: there are too many columns for the hardware prefetcher to follow. */
static void copy_columns(const Recording *recording, size_t channel, size_t width, size_t first,
                         size_t count, float *restrict samples, size_t stride) {
    const double *const *columns = recording->columns + channel;
    const size_t *rows = recording->rows + first;
    size_t upcoming = MIN(2 * count, recording->count - first);
    for (size_t i = count; i < upcoming; i += CACHE_LINE / sizeof(double))
        for (size_t j = 0; j < width; j++)
            __builtin_prefetch(columns[j] + rows[i]);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            samples[i * stride + channel + j] = (float)columns[j][rows[i]];
}

VECTORISED void recording_samples(const Recording *recording, size_t channels, size_t first,
                                  size_t count, float *samples, size_t stride) {
    size_t channel = 0;
    for (; channel + 4 <= channels; channel += 4)
        copy_columns(recording, channel, 4, first, count, samples, stride);
    for (; channel < channels; channel++)
        copy_columns(recording, channel, 1, first, count, samples, stride);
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

float window_samples(const float *tally) {
    return tally[SAMPLES];
}

/* Makes way for `samples` more, of which `first` comes at `offset`. */
static void extend(Channels channels, float *restrict tally, const float *restrict first,
                   float samples, Ticks offset) {
    if (window_is_empty(tally))
        for (size_t i = 0; i < channels.count; i++)
            ROW(FIRST)[i] = ROW(LOW)[i] = ROW(HIGH)[i] = first[i];
    tally[SAMPLES] += samples;
    tally[LONGEST_STEP] = greater(tally[LONGEST_STEP], (float)offset - tally[LAST_OFFSET]);
    tally[LAST_OFFSET] = (float)offset;
}

VECTORISED void window_add(Channels channels, float *restrict tally, const float *restrict sample,
                           Ticks offset) {
    size_t count = channels.count, triads = channels.triads;
    extend(channels, tally, sample, 1, offset);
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

VECTORISED void window_join(Channels channels, float *restrict tally, const float *restrict part,
                            Ticks offset) {
    float samples = part[SAMPLES];
    if (window_is_empty(part))
        return;
    extend(channels, tally, ROW_OF(part, FIRST), samples, offset);
    tally[LONGEST_STEP] = greater(tally[LONGEST_STEP], part[LONGEST_STEP]);
    tally[LAST_OFFSET] += part[LAST_OFFSET];
    /* The part's sums move from its own first sample to the window's. */
    const float *first = ROW_OF(part, FIRST), *sums = ROW_OF(part, SUM);
    INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < channels.count; i++) {
        float shift = first[i] - ROW(FIRST)[i], step = shift - ROW(PREVIOUS)[i];
        ROW(PREVIOUS)[i] = ROW_OF(part, PREVIOUS)[i] + shift;
        ROW(SUM)[i] += sums[i] + samples * shift;
        ROW(SQUARES)[i] += ROW_OF(part, SQUARES)[i] + shift * (2 * sums[i] + samples * shift);
        ROW(STEPS)[i] += ROW_OF(part, STEPS)[i] + step * step;
        ROW(LOW)[i] = lesser(ROW(LOW)[i], ROW_OF(part, LOW)[i]);
        ROW(HIGH)[i] = greater(ROW(HIGH)[i], ROW_OF(part, HIGH)[i]);
    }
    for (size_t i = 0; i < 3 * channels.triads; i++) {
        size_t next = next_axis(channels, i);
        float shift = first[i] - ROW(FIRST)[i], next_shift = first[next] - ROW(FIRST)[next];
        float moved = shift * (sums[next] + samples * next_shift) + next_shift * sums[i];
        ROW(PRODUCTS)[i] += ROW_OF(part, PRODUCTS)[i] + moved;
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
    for (size_t i = 0; i < 3 * channels.triads; i++) {
        size_t next = next_axis(channels, i);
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
