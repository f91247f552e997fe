/* Predicts where a tracked person will be: the Kalman forecast, corrected by the fuzzy network. */
#pragma once

#include "solvers/follow/fuzzy.h"
#include "solvers/follow/tracker.h"
#include "solvers/nmpc/problem.h"

#define FOLLOW_COVERAGE 0.9   /* how often a prediction's radius holds the person */
#define FOLLOW_LOST_AFTER 1.0 /* seconds unseen */
#define FOLLOW_MAX_HORIZON 3.0
#define TIME_ROUNDING 1e-3 /* instants this near count as one */
#define FOLLOW_LEAST_RADIUS_SCALE 0.125
#define FOLLOW_MOST_RADIUS_SCALE 100.0

enum {
    FOLLOW_HORIZONS = FUZZY_OUTPUTS / 2
};

/* The horizons that the network has outputs for; it interpolates between them. */
extern const double follow_horizons[FOLLOW_HORIZONS];

typedef enum {
    FORM_WORLD, /* speed, and acceleration along and across the path over a short and a long time */
    FORM_ROBOT, /* the paper's: offset, relative speed, direction and acceleration, from the robot
                 */
    FORM_COUNT
} FollowForm;

typedef struct {
    FollowForm form;
    TrackerSettings tracker;
    bool corrects; /* false where the network added nothing in training */
    /* Its outputs are pairs, one for each horizon: the velocity to add to the filter's. */
    FuzzyNetwork network;
    float radius_scales[2][FOLLOW_HORIZONS]; /* for the moving, then the standing */
} FollowModel;

typedef struct {
    PlanarPose pose;
    double speed;
} Observer;

/* All that predictions need to know of a person, as of their last sighting. */
typedef struct {
    bool standing;
    Vector2 position, velocity; /* no velocity if standing */
    Vector2 axis;               /* the direction of the network's frame */
    float inputs[FUZZY_INPUTS], corrections[FUZZY_OUTPUTS];
    float trust;       /* the share of the corrections that applies */
    float variance[4]; /* of a prediction, on each axis: a polynomial in the horizon */
} Forecast;

/* The filter's part of a forecast, and the network's inputs. The world form needs no `robot`. */
Forecast forecast_from(const FollowModel *model, const Tracker *tracker, const Observer *robot);

/* Adds the network's part. */
void forecast_correct(const FollowModel *model, Forecast *forecast);

/* `horizon` counts from the last sighting. */
Vector2 forecast_position(const Forecast *forecast, double horizon);
double forecast_deviation(const Forecast *forecast, double horizon);
double forecast_radius(const FollowModel *model, const Forecast *forecast, double horizon);

/* The direction of a point from the robot's heading, in [-pi, pi] and positive to the left. */
double bearing_from(PlanarPose robot, Vector2 point);
