#include "solvers/follow/follower.h"

#include "solvers/drive/unicycle.h"
#include "solvers/follow/pursuit.h"
#include "solvers/scalar.h"

#define UNKNOWN_PERIOD 0.5   /* the slowest loop that the first command allows for */
#define SHORTEST_PERIOD 0.02 /* and the quickest */
#define STOP_BY 0.95         /* seconds unseen; it leaves room for a late call */
#define LEAST_VALIDITY 0.3

#define FASTEST_WALK 3.0 /* m/s */
#define BODY_WIDTH 0.25  /* how far a detector's idea of the same person may jump */

#define NOISE_MARGIN 3    /* standard deviations */
#define UNREST_MARGIN 0.4 /* seconds of the person's unexpected velocity */
#define SURE_PACE 0.8     /* the share of their speed that they are counted on to keep */

#define ARRIVAL 0.01
#define SLACK 0.12          /* how far the person may stray before a holding robot moves */
#define FACING 0.03         /* rad; near enough for a person who stands */
#define RECEDING_SPEED 0.08 /* m/s */
#define CLEARANCE_SHARE 0.5 /* of the wanted distance: what must remain after an emergency stop */

NmpcConfig follower_default_config(void) {
    NmpcConfig config = nmpc_paper_config;
    config.weights = (NmpcWeights){.position = 10,
                                   .terminal = 10,
                                   .heading_cos = 30,
                                   .v = 1,
                                   .omega = 0.5,
                                   .v_rate = 12,
                                   .omega_rate = 4};
    return config;
}

size_t follower_workspace_size(size_t horizon) {
    return pursuit_workspace_size(horizon);
}

static bool is_tracking(const Follower *follower) {
    return follower->phase == PHASE_PURSUING || follower->phase == PHASE_HOLDING;
}

bool follower_is_sound(const Follower *follower) {
    double sum = follower->t + follower->command.v + follower->command.omega +
                 follower->stranger_x + follower->stranger_y;
    return isfinite(sum) && follower->phase <= PHASE_LOST && follower->period >= 0 &&
           follower->period <= FOLLOW_LOST_AFTER &&
           (!is_tracking(follower) ||
            (tracker_is_sound(&follower->tracker) && follower->tracker.t <= follower->t));
}

static double sensor_noise(const Follower *follower) {
    return sqrt((double)follower->tracker.variance);
}

/* A walker's reach grows while they are unseen, and would in the end take in a bystander. So a
 * sighting that fits a refused one better than it fits the person is refused too. */
static bool is_same_person(const Follower *follower, double t, Vector2 seen) {
    const Tracker *tracker = &follower->tracker;
    double unseen = t - tracker->t, blur = BODY_WIDTH + 5 * sensor_noise(follower);
    Vector2 velocity = tracker_velocity(tracker, FILTER_MAIN);
    double top_speed = fmax(FASTEST_WALK, 1.2 * vector2_length(velocity));
    if (vector2_distance(seen, tracker->seen) > top_speed * unseen + blur)
        return false;
    Vector2 stranger = {follower->stranger_x, follower->stranger_y};
    Vector2 expected = vector2_step(tracker_position(tracker, FILTER_MAIN), unseen, velocity);
    double miss = vector2_distance(seen, expected);
    return vector2_squared(stranger) == 0 || miss < blur ||
           miss < vector2_distance(vector2_subtract(seen, tracker->seen), stranger);
}

/* False if the sighting is somebody else's. */
static bool take_sighting(Follower *follower, const FollowSettings *settings,
                          const FollowInput *input) {
    Tracker *tracker = &follower->tracker;
    Vector2 seen = *input->seen;
    if (is_tracking(follower) && is_same_person(follower, input->t, seen)) {
        if (input->t > tracker->t)
            tracker_update(tracker, settings->tracker, input->t, seen);
    } else if (follower->phase == PHASE_SEARCHING || input->reacquire) {
        tracker_start(tracker, settings->tracker, input->t, seen);
        follower->phase = PHASE_PURSUING;
    } else {
        follower->stranger_x = (float)(seen.x - tracker->seen.x);
        follower->stranger_y = (float)(seen.y - tracker->seen.y);
        return false;
    }
    follower->stranger_x = follower->stranger_y = 0;
    return true;
}

/* False if a sighting was refused while the person was still being tracked. */
static bool observe(Follower *follower, const FollowSettings *settings, const FollowInput *input) {
    if (is_tracking(follower) && input->t - follower->tracker.t > FOLLOW_LOST_AFTER + TIME_ROUNDING)
        follower->phase = PHASE_LOST;
    bool refused =
        input->seen && !take_sighting(follower, settings, input) && is_tracking(follower);
    if (is_tracking(follower) && input->t - follower->tracker.t > FOLLOW_LOST_AFTER - TIME_ROUNDING)
        follower->phase = PHASE_LOST;
    return !refused;
}

/* Returns the time since the last step. The period follows a longer interval at once, and a shorter
 * one slowly, because a command held longer than planned is the danger. */
static double advance_clock(Follower *follower, double t) {
    double elapsed = follower->phase == PHASE_NEW ? SHORTEST_PERIOD : t - follower->t;
    if (follower->phase == PHASE_NEW)
        follower->phase = PHASE_SEARCHING;
    else if (elapsed > 0)
        follower->period = (float)clamp(0.7 * follower->period + 0.3 * elapsed,
                                        fmin(elapsed, FOLLOW_LOST_AFTER), FOLLOW_LOST_AFTER);
    follower->t = t;
    return clamp(elapsed, 1e-9, FOLLOW_LOST_AFTER);
}

static double period_of(const Follower *follower) {
    return follower->period > 0 ? follower->period : UNKNOWN_PERIOD;
}

static double validity_for(double period) {
    return fmax(1.5 * period, LEAST_VALIDITY);
}

/* What one step knows, once it has a person. */
typedef struct {
    const FollowSettings *settings;
    const FollowInput *input;
    double period, elapsed, age;
    Forecast forecast;
    Vector2 robot, person;
    double range, receding; /* m, and the person's own speed away from the robot */
} Situation;

/* The robot may not advance on a sighting inside the wanted distance. Aiming at that very distance
 * would have it stop and start, so it keeps back by what the sensor and the person's changes of
 * pace may take off the range. */
static double aimed_distance(const Follower *follower, const Situation *now) {
    double noise = sensor_noise(follower);
    double walking_margin =
        hypot(NOISE_MARGIN * noise, UNREST_MARGIN * sqrt(follower->tracker.unrest));
    return now->settings->distance + (now->forecast.standing ? noise : walking_margin);
}

static void choose_phase(Follower *follower, const Situation *now) {
    double gap = now->range - aimed_distance(follower, now);
    bool too_near = now->range < now->settings->distance;
    if (gap < ARRIVAL && (now->forecast.standing || (too_near && now->receding < RECEDING_SPEED)))
        follower->phase = PHASE_HOLDING;
    else if (gap > SLACK || (!too_near && now->receding > RECEDING_SPEED))
        follower->phase = PHASE_PURSUING;
}

static Control plan_command(const Follower *follower, const Situation *now, void *workspace) {
    const NmpcConfig *config = &now->settings->config;
    Pursuit pursuit = {.config = *config,
                       .robot = now->input->robot,
                       .previous = follower->command,
                       .person = &now->forecast,
                       .age = now->age,
                       .distance = aimed_distance(follower, now)};
    if (follower->period > config->dt) {
        double steps = ceil((double)config->horizon * config->dt / now->period - TIME_ROUNDING);
        pursuit.config.horizon = (size_t)clamp(steps, 1, (double)config->horizon);
        pursuit.config.dt = now->period;
    }
    /* It reverses only to make room, and does not advance while it holds. The limits leave room to
     * brake from the last command. */
    NmpcLimits *limits = &pursuit.config.limits;
    double braking = limits->accel_max * now->elapsed, v = follower->command.v;
    bool backing = now->range < now->settings->distance - (v < 0 ? 0 : SLACK);
    if (!backing)
        limits->v_min = clamp(v + braking, limits->v_min, 0);
    if (follower->phase == PHASE_HOLDING)
        limits->v_max = clamp(v - braking, 0, limits->v_max);

    Control command = pursuit_plan(&pursuit, workspace);
    if (follower->phase == PHASE_HOLDING && now->forecast.standing &&
        fabs(bearing_from(now->input->robot, now->person)) < FACING)
        command.omega = 0;
    return command;
}

/* The speed from which the robot comes down to the person's pace outside the wanted distance. The
 * filters lag a person who slows, so that pace is taken low. */
static double pacing_speed(const Follower *follower, const Situation *now) {
    const Tracker *tracker = &follower->tracker;
    double pace = fmin(SURE_PACE * now->receding, now->receding);
    double range =
        now->age > 0 ? now->range : fmin(now->range, vector2_distance(tracker->seen, now->robot));
    return fmax(0, pace + braking_speed(range - now->settings->distance,
                                        now->settings->config.limits.accel_max, now->period));
}

/* Slows the robot so that it could stop clear of the person if they halted where last seen, short
 * of them even if no further command came, and so that it has braked by the time that they count as
 * lost. */
static double cautious_speed(const Follower *follower, const Situation *now, double v) {
    const FollowSettings *settings = now->settings;
    double deceleration = settings->config.limits.accel_max;
    double range = vector2_distance(follower->tracker.seen, now->robot);
    double room = range - CLEARANCE_SHARE * settings->distance,
           validity = validity_for(now->period);
    v = fmin(v, braking_speed(room, deceleration, now->age > 0 ? validity : now->period));
    v = fmin(v, braking_speed(range, deceleration, validity));
    if (now->age > now->period) {
        double most = deceleration * fmax(STOP_BY - now->age - now->period, 1e-9);
        v = clamp(v, -most, most);
    }
    return v;
}

static bool intrudes(const Situation *now, Vector2 person, double v) {
    Vector2 offset = vector2_subtract(person, now->robot);
    return vector2_length(offset) < now->settings->distance &&
           v * vector2_dot(offset, direction_of(now->input->robot.theta)) >= 0;
}

/* Somebody else who was seen in the person's place may still be there when nobody is seen. */
static bool intrudes_on_stranger(const Follower *follower, const Situation *now, double v) {
    Vector2 stranger = {follower->stranger_x, follower->stranger_y};
    return vector2_squared(stranger) > 0 &&
           intrudes(now, vector2_add(follower->tracker.seen, stranger), v);
}

static Control safe_command(const Follower *follower, const Situation *now, Control command) {
    command.v = cautious_speed(follower, now, fmin(command.v, pacing_speed(follower, now)));
    command = nmpc_limit(&now->settings->config.limits, command, &follower->command, now->elapsed);
    /* This outranks the acceleration limit. */
    if (intrudes(now, now->person, command.v) || intrudes_on_stranger(follower, now, command.v) ||
        (now->input->seen && intrudes(now, *now->input->seen, command.v)))
        command.v = 0;
    return command;
}

static bool outpaces(const Tracker *tracker, double v_max) {
    double speed = fmin(vector2_length(tracker_velocity(tracker, FILTER_MAIN)),
                        vector2_length(tracker_velocity(tracker, FILTER_CALM)));
    return speed - 2 * sqrt((double)tracker->filters[FILTER_CALM].vv) > v_max;
}

static void pursue(Follower *follower, Situation *now, void *workspace, FollowOutput *output) {
    const FollowSettings *settings = now->settings;
    Observer observer = {now->input->robot, follower->command.v};
    now->age = now->input->t - follower->tracker.t;
    now->forecast = forecast_from(settings->model, &follower->tracker, &observer);
    output->person_speed = vector2_length(now->forecast.velocity);
    if (settings->predicts)
        forecast_correct(settings->model, &now->forecast);
    else
        now->forecast.velocity = (Vector2){0};
    now->robot = (Vector2){observer.pose.x, observer.pose.y};
    now->person = forecast_position(&now->forecast, now->age);
    Vector2 offset = vector2_subtract(now->person, now->robot);
    now->range = vector2_length(offset);
    now->receding = vector2_dot(now->forecast.velocity, vector2_unit(offset, (Vector2){0}));

    output->located = true;
    output->range = now->range;
    output->bearing = bearing_from(observer.pose, now->person);
    output->outpaced = outpaces(&follower->tracker, settings->config.limits.v_max);
    if (now->age > 0 && now->age + now->period > STOP_BY)
        return;
    choose_phase(follower, now);
    output->command = safe_command(follower, now, plan_command(follower, now, workspace));
    output->valid_for = fmin(output->valid_for, FOLLOW_LOST_AFTER - now->age);
    if (follower->phase == PHASE_PURSUING)
        output->status = FOLLOW_FOLLOWING;
}

FollowOutput follower_step(Follower *follower, const FollowSettings *settings,
                           const FollowInput *input, void *workspace) {
    Situation now = {.settings = settings, .input = input};
    /* The client stopped the robot when the last command ran out. */
    if (input->t - follower->t > validity_for(period_of(follower)) + TIME_ROUNDING)
        follower->command = (Control){0, 0};
    now.elapsed = advance_clock(follower, input->t);
    now.period = period_of(follower);

    FollowOutput output = {.refused_sighting = !observe(follower, settings, input),
                           .valid_for = validity_for(now.period)};
    output.status = follower->phase == PHASE_LOST ? FOLLOW_LOST : FOLLOW_WAITING;
    if (is_tracking(follower))
        pursue(follower, &now, workspace, &output);
    follower->command = output.command;
    return output;
}
