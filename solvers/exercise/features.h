/* The vector that describes a window to the networks. */
#pragma once

#include "solvers/exercise/shape.h"

/* Each level's features follow those of the one before, so a network may read just the first. */
typedef enum {
    /* Each channel's deviation, then its range, then the triads' correlations. A known wearer adds
     * means, minima and maxima; a calibrated one, minima and maxima less their own. */
    DETAIL_SPREAD,
    DETAIL_TEMPO,   /* the shape in time */
    DETAIL_POSTURE, /* levels, which also show how a sensor is mounted */
    DETAIL_COUNT
} FeatureDetail;

typedef struct {
    Channels channels;
    Wearer wearer;
    FeatureDetail detail;
} FeatureSet;

/* What a feature describes: one channel, that and the next axis of its triad, or its triad. */
typedef struct {
    const char *kind; /* such as "range"; "" for a correlation */
    size_t channel;
    bool of_pair;
} FeatureMeaning;

size_t features_count(FeatureSet set);
FeatureMeaning features_meaning(FeatureSet set, size_t feature);

/* `cells` (trace.h) may be NULL for DETAIL_SPREAD, and `reference` unless calibrated. */
void features_measure(FeatureSet set, const Summary *summary, const float *cells,
                      const Reference *reference, float *features);

/* Makes them what they would have been with each channel multiplied by its sign, 1 or -1. */
void features_reflect(FeatureSet set, const float *signs, float *features);
