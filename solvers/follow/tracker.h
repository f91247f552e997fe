/* Filters one person's sightings, at any rate. Metres and seconds, in a fixed frame.
 *
 * Three constant-velocity Kalman filters see the same sightings but trust them differently. The
 * main one gives the forecast that the network corrects. The differences between their velocities
 * measure acceleration, over a short time and a long one, without a history of samples. A fourth
 * filter supposes that the person stands still, and its likelihood says whether they do. */
#pragma once

#include "solvers/geometry/planar_pose.h"

#include <stdbool.h>

#define TRACKER_LEAST_NOISE 0.005 /* no sensor is trusted further */
#define TRACKER_MOST_NOISE 1.0
#define USUAL_VARIANCE 0.0025   /* of a sensor, m^2 */
#define TRACKER_RESTART_GAP 2.0 /* what came before a longer gap is forgotten */

typedef struct {
    double agility; /* q: the power of the random acceleration, in m^2/s^3 */
    double noise;   /* the sensor's SD on each axis, until the sightings show another */
} TrackerSettings;

typedef enum {
    FILTER_CALM,
    FILTER_MAIN,
    FILTER_QUICK,
    FILTER_COUNT
} FilterKind;

/* Positions count from the last sighting, so floats suffice at any map coordinate. */
typedef struct {
    float x, y, vx, vy;
    float pp, pv, vv; /* the covariance of position and velocity, the same on both axes */
} TrackFilter;

/* How a filter's prediction met a sighting. */
typedef struct {
    double squared_miss, variance;
} Innovation;

TrackFilter track_filter_start(double noise_variance);

/* `moved` is the new sighting, which becomes the origin. */
Innovation track_filter_update(TrackFilter *filter, double agility, double noise_variance,
                               double dt, Vector2 moved);

typedef struct {
    double t;
    Vector2 seen;
    double unrest; /* recent mean square of the quick velocity less the calm one */
    TrackFilter filters[FILTER_COUNT];
    float rest_x, rest_y, rest_variance; /* where they are if they stand */
    float stillness;                     /* the probability that they do */
    float before_x, before_y, before_dt; /* the sighting before the last; dt is 0 if none */
    float scatter, evidence; /* the noise variance measured, and from how many samples */
    float variance;          /* the noise variance in use */
    float swerve;            /* the recent peak of the squared acceleration in the raw sightings */
} Tracker;

void tracker_start(Tracker *tracker, TrackerSettings settings, double t, Vector2 seen);

/* `t` is later than the last sighting's. */
void tracker_update(Tracker *tracker, TrackerSettings settings, double t, Vector2 seen);

/* Whether every number is one that tracker_update could have left. */
bool tracker_is_sound(const Tracker *tracker);

bool tracker_is_standing(const Tracker *tracker);

static inline Vector2 tracker_position(const Tracker *tracker, FilterKind kind) {
    return (Vector2){tracker->seen.x + tracker->filters[kind].x,
                     tracker->seen.y + tracker->filters[kind].y};
}

static inline Vector2 tracker_velocity(const Tracker *tracker, FilterKind kind) {
    return (Vector2){tracker->filters[kind].vx, tracker->filters[kind].vy};
}

static inline Vector2 tracker_rest(const Tracker *tracker) {
    return (Vector2){tracker->seen.x + tracker->rest_x, tracker->seen.y + tracker->rest_y};
}
