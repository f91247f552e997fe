/* Places a late sighting that was made in the robot's frame, by where the robot was at the time.
 *
 * Placed by a later pose, the robot's own turn looks like a sidestep of the person, and the robot
 * weaves. The same effect gives an unstamped sighting's latency away: one Kalman filter is run for
 * each of several latencies, and the right one predicts the sightings best. */
#pragma once

#include "solvers/follow/tracker.h"

#include <stdint.h>

#define LONGEST_LATENCY 1.0 /* s; an older sighting is of no use */

enum {
    POSE_LOG_CAPACITY = 26,
    LATENCY_GUESSES = 7
};

/* The robot's poses over the last LONGEST_LATENCY, newest first. Start from zero. */
typedef struct {
    uint8_t count;
    double times[POSE_LOG_CAPACITY];
    PlanarPose poses[POSE_LOG_CAPACITY];
} PoseLog;

void pose_log_add(PoseLog *log, double t, PlanarPose pose);

/* A point in the robot's frame at `t`, in the frame of the poses. The log is not empty. */
Vector2 pose_log_place(const PoseLog *log, double t, Vector2 point);

typedef struct {
    Vector2 seen; /* the last sighting, as this latency places it */
    TrackFilter filter;
    float misses; /* a fading sum of squares, m^2 */
} LatencyGuess;

/* Start from zero. */
typedef struct {
    double t;      /* when the last sighting came */
    float samples; /* a fading count; 0 before the first sighting */
    float latency; /* s: the estimate, which is 0 until the sightings speak against that */
    LatencyGuess guesses[LATENCY_GUESSES];
} LatencyEstimate;

/* Takes a sighting that came at `t`. `fresh` says that it does not continue the last one's track.
 */
void latency_observe(LatencyEstimate *estimate, const PoseLog *log, double t, Vector2 point,
                     bool fresh);
