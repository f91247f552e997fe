/* Replays recorded tracks as a sensor would have seen them, to make samples for training. */
#pragma once

#include "solvers/follow/predictor.h"
#include "solvers/random.h"

#include <stddef.h>

/* Borrowed columns; `t` rises strictly. */
typedef struct {
    const double *t, *x, *y;
    size_t count;
} Track;

/* One moment of a track: what was known, and what followed. */
typedef struct {
    Forecast forecast;
    Vector2 seen, filtered, filtered_velocity; /* for the baselines */
    Vector2 future[FOLLOW_HORIZONS];           /* NaN past the track's end */
    double noise_variance;                     /* as the tracker measured it */
    bool held_out;
} FollowSample;

typedef struct {
    double noise;  /* SD added to each sighting */
    bool mirrored; /* left and right change places */
    size_t stride; /* keeps one moment in so many */
    size_t phase;  /* counts moments from track to track */
    Random random;
} Replay;

static inline Vector2 track_point(const Track *track, size_t index) {
    return (Vector2){track->x[index], track->y[index]};
}

/* How many moments of the track can be samples: those with four sightings so far and 1.2 s to
 * come, with no gap that loses the person, and no nearer to each other than 0.1 s. */
size_t track_moments(const Track *track);

/* Writes the track's samples, and returns how many. */
size_t track_replay(const Track *track, const FollowModel *model, Replay *replay,
                    FollowSample *samples);

/* Measured over half a second or more at a time, so that noise adds little. */
double tracks_mean_speed(const Track *tracks, size_t count);

/* Filters a whole track, which has at least one point. */
void track_filter(const Track *track, TrackerSettings settings, Tracker *tracker);
