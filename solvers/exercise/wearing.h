/* The ways in which a band can be worn, beside that of training. Its z axis stands on its face, so
 * turning it round negates x and y. The other wrist sees a mirror image. */
#pragma once

#include "solvers/exercise/channels.h"
#include "solvers/learn/network.h"

enum {
    MAX_BAND_TRIADS = 4 /* more are several devices, which nobody turns all at once */
};

typedef enum {
    WORN_AS_TRAINED,
    WORN_TURNED,
    WORN_MIRRORED,
    WORN_MIRRORED_AND_TURNED,
    WAYS_OF_WEARING
} Wearing;

/* What each channel is multiplied by, both to wear the band that way and to undo it. `gyroscopes`
 * marks triads, whose rates of turn a mirror negates once more. */
void wearing_signs(Channels channels, const bool *gyroscopes, Wearing way, float *signs);

/* Adds a window's log odds for each way to `evidence`, which is all zero at the start, and returns
 * the likeliest way so far. */
Wearing wearing_judge(const float probabilities[WAYS_OF_WEARING], float evidence[WAYS_OF_WEARING]);
