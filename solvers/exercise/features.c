#include "solvers/exercise/features.h"

#include "base/common.h"

#include <stddef.h>

typedef struct {
    Summary summary;
    WindowShape shape;
    float range[MAX_CHANNELS], low_shift[MAX_CHANNELS], high_shift[MAX_CHANNELS];
} Measures;

typedef enum {
    EACH_CHANNEL,
    EACH_MOTION_CHANNEL,
    EACH_AXIS,
    EACH_PAIR,
    EACH_TRIAD
} Extent;

/* What negating a channel does to a feature. */
typedef enum {
    KEEPS,
    NEGATES,
    SWAPS /* a minimum and the maximum in the next block are exchanged, and both negated */
} Parity;

enum {
    KNOWN = 1 << WEARER_KNOWN,
    CALIBRATED = 1 << WEARER_CALIBRATED,
    STRANGERS = 1 << WEARER_NEW | CALIBRATED,
    ALL = KNOWN | STRANGERS
};

typedef struct {
    const char *kind;
    size_t offset;
    FeatureDetail detail;
    unsigned wearers;
    Extent extent;
    Parity parity;
} Block;

#define AT(member) offsetof(Measures, member)

/* In the order of the vector, which stored models rely on. */
static const Block blocks[] = {
    {"deviation", AT(summary.deviation), DETAIL_SPREAD, ALL, EACH_CHANNEL, KEEPS},
    {"range", AT(range), DETAIL_SPREAD, ALL, EACH_CHANNEL, KEEPS},
    {"", AT(summary.correlation), DETAIL_SPREAD, ALL, EACH_PAIR, NEGATES},
    {"mean", AT(summary.mean), DETAIL_SPREAD, KNOWN, EACH_CHANNEL, NEGATES},
    {"min", AT(summary.low), DETAIL_SPREAD, KNOWN, EACH_CHANNEL, SWAPS},
    {"max", AT(summary.high), DETAIL_SPREAD, KNOWN, EACH_CHANNEL, KEEPS},
    {"min_shift", AT(low_shift), DETAIL_SPREAD, CALIBRATED, EACH_CHANNEL, SWAPS},
    {"max_shift", AT(high_shift), DETAIL_SPREAD, CALIBRATED, EACH_CHANNEL, KEEPS},
    {"roughness", AT(shape.axes.roughness), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, KEEPS},
    {"bend", AT(shape.axes.bend), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, KEEPS},
    {"skew", AT(shape.axes.skew), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, NEGATES},
    {"lag_4", AT(shape.axes.autocorrelation[0]), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, KEEPS},
    {"lag_10", AT(shape.axes.autocorrelation[1]), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, KEEPS},
    {"lag_20", AT(shape.axes.autocorrelation[2]), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, KEEPS},
    {"lag_40", AT(shape.axes.autocorrelation[3]), DETAIL_TEMPO, ALL, EACH_MOTION_CHANNEL, KEEPS},
    {"norm_roughness", AT(shape.norms.roughness), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_bend", AT(shape.norms.bend), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_skew", AT(shape.norms.skew), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_lag_4", AT(shape.norms.autocorrelation[0]), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_lag_10", AT(shape.norms.autocorrelation[1]), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_lag_20", AT(shape.norms.autocorrelation[2]), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_lag_40", AT(shape.norms.autocorrelation[3]), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"norm_correlation", AT(shape.norm_correlation), DETAIL_TEMPO, ALL, EACH_AXIS, NEGATES},
    {"norm_lead", AT(shape.norm_lead), DETAIL_TEMPO, ALL, EACH_AXIS, NEGATES},
    {"lead", AT(shape.lead), DETAIL_TEMPO, ALL, EACH_PAIR, NEGATES},
    {"norm_share", AT(shape.norm_share), DETAIL_TEMPO, ALL, EACH_TRIAD, KEEPS},
    {"mean", AT(summary.mean), DETAIL_POSTURE, STRANGERS, EACH_MOTION_CHANNEL, NEGATES},
    {"min", AT(summary.low), DETAIL_POSTURE, STRANGERS, EACH_MOTION_CHANNEL, SWAPS},
    {"max", AT(summary.high), DETAIL_POSTURE, STRANGERS, EACH_MOTION_CHANNEL, KEEPS},
    {"norm_mean", AT(shape.norm_mean), DETAIL_POSTURE, ALL, EACH_TRIAD, KEEPS},
    {"norm_min", AT(shape.norm_low), DETAIL_POSTURE, ALL, EACH_TRIAD, KEEPS},
    {"norm_max", AT(shape.norm_high), DETAIL_POSTURE, ALL, EACH_TRIAD, KEEPS}};

/* 0 if the set does not have the block. */
static size_t block_size(FeatureSet set, const Block *block) {
    const size_t sizes[] = {[EACH_CHANNEL] = set.channels.count,
                            [EACH_MOTION_CHANNEL] = motion_channels(set.channels),
                            [EACH_AXIS] = 3 * set.channels.triads,
                            [EACH_PAIR] = 3 * set.channels.triads,
                            [EACH_TRIAD] = set.channels.triads};
    return block->detail <= set.detail && block->wearers & 1U << set.wearer ? sizes[block->extent]
                                                                            : 0;
}

size_t features_count(FeatureSet set) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        count += block_size(set, &blocks[i]);
    return count;
}

FeatureMeaning features_meaning(FeatureSet set, size_t feature) {
    const Block *block = blocks;
    while (block + 1 < blocks + COUNT_OF(blocks) && feature >= block_size(set, block))
        feature -= block_size(set, block++);
    return (FeatureMeaning){block->kind, feature, block->extent == EACH_PAIR};
}

void features_measure(FeatureSet set, const Summary *summary, const float *cells,
                      const Reference *reference, float *features) {
    Measures measures;
    measures.summary = *summary;
    for (size_t i = 0; i < set.channels.count; i++)
        measures.range[i] = summary->high[i] - summary->low[i];
    for (size_t i = 0; set.wearer == WEARER_CALIBRATED && i < set.channels.count; i++) {
        measures.low_shift[i] = summary->low[i] - reference->low[i];
        measures.high_shift[i] = summary->high[i] - reference->high[i];
    }
    if (set.detail > DETAIL_SPREAD)
        shape_measure(set.channels, cells, &measures.shape);
    for (const Block *block = blocks; block < blocks + COUNT_OF(blocks); block++)
        features = mempcpy(features, (const char *)&measures + block->offset,
                           block_size(set, block) * sizeof *features);
}

void features_reflect(FeatureSet set, const float *signs, float *features) {
    for (const Block *block = blocks; block < blocks + COUNT_OF(blocks); block++) {
        size_t size = block_size(set, block);
        for (size_t i = 0; block->parity != KEEPS && i < size; i++) {
            float own = features[i], sign = signs[i];
            if (block->extent == EACH_PAIR)
                sign *= signs[next_axis(set.channels, i)];
            if (block->parity == NEGATES) {
                features[i] = sign * own;
            } else if (sign < 0) {
                features[i] = -features[size + i];
                features[size + i] = -own;
            }
        }
        features += size;
    }
}
