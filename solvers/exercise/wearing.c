#include "solvers/exercise/wearing.h"

#include <math.h>

#define DOUBT 0.02F     /* added to each probability, which bounds what one window can show */
#define RETENTION 0.97F /* of the evidence, from one window to the next */
/* Most people wear it as in training, so another way needs these log odds in total. */
#define LEAST_LEAD 2.0F
/* Subtracted from each window's log odds for another way. */
#define HANDICAP 1.5F

void wearing_signs(Channels channels, const bool *gyroscopes, Wearing way, float *signs) {
    static const float axes[WAYS_OF_WEARING][3] = {[WORN_AS_TRAINED] = {1, 1, 1},
                                                   [WORN_TURNED] = {-1, -1, 1},
                                                   [WORN_MIRRORED] = {-1, 1, 1},
                                                   [WORN_MIRRORED_AND_TURNED] = {1, -1, 1}};
    float handedness = axes[way][0] * axes[way][1];
    for (size_t i = 0; i < channels.count; i++)
        signs[i] = i >= 3 * channels.triads
                       ? 1
                       : axes[way][i / channels.triads] *
                             (gyroscopes[i % channels.triads] ? handedness : 1);
}

Wearing wearing_judge(const float probabilities[WAYS_OF_WEARING], float evidence[WAYS_OF_WEARING]) {
    Wearing best = WORN_AS_TRAINED;
    float most = LEAST_LEAD;
    for (Wearing way = WORN_TURNED; way < WAYS_OF_WEARING; way++) {
        float odds = (probabilities[way] + DOUBT) / (probabilities[WORN_AS_TRAINED] + DOUBT);
        evidence[way] = RETENTION * evidence[way] + logf(odds) - HANDICAP;
        if (evidence[way] > most) {
            most = evidence[way];
            best = way;
        }
    }
    return best;
}
