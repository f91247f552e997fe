/* Trains a predictor on recorded tracks.
 *
 * A fifth of the samples, in whole tracks, is held out. The filter is tuned and the network fitted
 * on the rest, and the held-out tracks choose the ridge and say whether the network helps. The
 * rules and radii are then fitted again on everything. */
#pragma once

#include "solvers/follow/samples.h"
#include "solvers/task.h"

enum {
    FOLLOW_LEAST_MOMENTS = 20, /* as track_moments counts them, over all tracks */
    FOLLOW_ADAPTATION_ROUNDS = 3,
};

typedef struct {
    const Track *tracks;
    size_t track_count;
    FollowForm form;
    double noise; /* SD added to the sightings */
    uint64_t seed;
} FollowTraining;

/* On held-out tracks, at one horizon. Errors are RMS distances; NaN without samples. */
typedef struct {
    size_t samples;
    double persistence, kalman, network;
    double model;    /* the network's error, or the filter's if that is kept alone */
    double coverage; /* the share that the model's radius held */
} FollowScore;

typedef struct {
    size_t samples, tracks, held_out_samples, held_out_tracks;
    double ridge;
    /* Training RMS error of the network's outputs (m/s), before adaptation and after each round. */
    double adaptation[FOLLOW_ADAPTATION_ROUNDS + 1];
    FollowScore scores[FOLLOW_HORIZONS];
} FollowReport;

/* False if cancelled or out of memory. It takes up to 80 MB, however long the tracks are. */
bool follow_train(const FollowTraining *training, const Task *task, FollowModel *model,
                  FollowReport *report);
