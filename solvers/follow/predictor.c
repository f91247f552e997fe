#include "solvers/follow/predictor.h"

#include "solvers/scalar.h"

/* Roughly how far each filter's velocity lags the next quicker one's, in seconds. They only give
 * the inputs a unit: the network rescales them. */
#define SHORT_LAG 0.3
#define LONG_LAG 0.4

#define HEADING_SPEED 0.1 /* the paper gives a slower person no direction */
#define CREEP 0.03        /* SD of the velocity of a person taken to stand */

/* These shape the radius; training sets its size. Errors grow with a person's recent unrest, but
 * even the calm may turn. */
#define UNREST_WEIGHT 1.5F
#define LEAST_UNREST 0.03F
#define POSITION_WEIGHT 3.0F
/* Training has few samples from the start of a track. Velocity variance above this comes from such
 * starts, and is weighted up so that the radius covers them. */
#define SETTLED_VARIANCE 0.05F
#define UNSETTLED_WEIGHT 3.0F

/* The network learns that people slow down and turn. One who shows no sign of it, to a sensor good
 * enough to tell, is left to the filter. In m^2/s^2. */
#define FULL_TRUST_UNREST 0.02
#define UNREST_HIDDEN_BY_NOISE 8
/* Noise and unrest take dozens of sightings to measure, but three evenly spaced in a line show that
 * both are low. In (m/s^2)^2. */
#define FULL_TRUST_SWERVE 0.0025

const double follow_horizons[FOLLOW_HORIZONS] = {0.4, 1.2, 2.0, FOLLOW_MAX_HORIZON};

static void set_inputs(Forecast *forecast, double a, double b, double c, double d, double e) {
    const double inputs[FUZZY_INPUTS] = {a, b, c, d, e};
    for (int i = 0; i < FUZZY_INPUTS; i++)
        forecast->inputs[i] = (float)inputs[i];
}

static void set_world_inputs(Forecast *forecast, const Tracker *tracker) {
    Vector2 quick = tracker_velocity(tracker, FILTER_QUICK);
    Vector2 main = tracker_velocity(tracker, FILTER_MAIN);
    Vector2 calm = tracker_velocity(tracker, FILTER_CALM);
    forecast->axis = vector2_unit(quick, (Vector2){1, 0});
    Vector2 recent = vector2_into(vector2_subtract(quick, main), forecast->axis);
    Vector2 lasting = vector2_into(vector2_subtract(main, calm), forecast->axis);
    set_inputs(forecast, vector2_length(quick), recent.x / SHORT_LAG, recent.y / SHORT_LAG,
               lasting.x / LONG_LAG, lasting.y / LONG_LAG);
}

static void set_robot_inputs(Forecast *forecast, const Tracker *tracker, const Observer *robot) {
    forecast->axis = direction_of(robot->pose.theta);
    Vector2 offset = vector2_subtract(tracker->seen, (Vector2){robot->pose.x, robot->pose.y});
    offset = vector2_into(offset, forecast->axis);
    Vector2 velocity = vector2_into(tracker_velocity(tracker, FILTER_MAIN), forecast->axis);
    double speed = vector2_length(velocity);
    double gained = vector2_length(tracker_velocity(tracker, FILTER_QUICK)) - speed;
    set_inputs(forecast, offset.x, offset.y, speed - robot->speed,
               speed < HEADING_SPEED ? 0 : vector2_angle(velocity), gained / SHORT_LAG);
}

Forecast forecast_from(const FollowModel *model, const Tracker *tracker, const Observer *robot) {
    const TrackFilter *filter = &tracker->filters[FILTER_MAIN];
    if (tracker_is_standing(tracker)) {
        float creep = (float)square(CREEP) + (1 - tracker->stillness) * filter->vv;
        return (Forecast){.standing = true,
                          .position = tracker_rest(tracker),
                          .variance = {tracker->rest_variance, 0, creep, 0}};
    }
    float doubt = filter->vv + UNSETTLED_WEIGHT * fmaxf(filter->vv - SETTLED_VARIANCE, 0) +
                  UNREST_WEIGHT * (LEAST_UNREST + (float)tracker->unrest);
    Forecast forecast = {.position = tracker_position(tracker, FILTER_MAIN),
                         .velocity = tracker_velocity(tracker, FILTER_MAIN),
                         .variance = {POSITION_WEIGHT * filter->pp, 2 * filter->pv, doubt,
                                      (float)model->tracker.agility / 3}};
    double possible_unrest = tracker->unrest + UNREST_HIDDEN_BY_NOISE * tracker->scatter;
    forecast.trust = (float)clamp(possible_unrest / FULL_TRUST_UNREST, 0,
                                  clamp(tracker->swerve / FULL_TRUST_SWERVE, 0, 1));
    if (model->form == FORM_ROBOT)
        set_robot_inputs(&forecast, tracker, robot);
    else
        set_world_inputs(&forecast, tracker);
    return forecast;
}

void forecast_correct(const FollowModel *model, Forecast *forecast) {
    if (model->corrects && !forecast->standing)
        fuzzy_evaluate(&model->network, forecast->inputs, forecast->corrections);
}

/* Interpolates values given at the network's horizons, and holds them beyond. */
static double at_horizon(const float *values, size_t stride, double horizon) {
    size_t k = 0;
    while (k + 2 < FOLLOW_HORIZONS && horizon > follow_horizons[k + 1])
        k++;
    double share = (horizon - follow_horizons[k]) / (follow_horizons[k + 1] - follow_horizons[k]);
    double before = values[k * stride], after = values[(k + 1) * stride];
    return before + clamp(share, 0, 1) * (after - before);
}

Vector2 forecast_position(const Forecast *forecast, double horizon) {
    Vector2 correction = {at_horizon(forecast->corrections, 2, horizon),
                          at_horizon(forecast->corrections + 1, 2, horizon)};
    Vector2 velocity = vector2_step(forecast->velocity, forecast->trust,
                                    vector2_turned(correction, forecast->axis));
    return vector2_step(forecast->position, horizon, velocity);
}

double forecast_deviation(const Forecast *forecast, double horizon) {
    const float *terms = forecast->variance;
    return sqrt(terms[0] + horizon * (terms[1] + horizon * (terms[2] + horizon * terms[3])));
}

double forecast_radius(const FollowModel *model, const Forecast *forecast, double horizon) {
    return at_horizon(model->radius_scales[forecast->standing], 1, horizon) *
           forecast_deviation(forecast, horizon);
}

double bearing_from(PlanarPose robot, Vector2 point) {
    return wrap_angle(vector2_angle(vector2_subtract(point, (Vector2){robot.x, robot.y})) -
                      robot.theta);
}
