#include "solvers/follow/follower.h"

#include "solvers/drive/limits.h"
#include "solvers/follow/pursuit.h"
#include "solvers/follow/step.h"

#define UNKNOWN_PERIOD 0.5   /* the slowest loop that the first command allows for */
#define SHORTEST_PERIOD 0.02 /* and the quickest */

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

static double period_of(const Follower *follower) {
    return follower->period > 0 ? follower->period : UNKNOWN_PERIOD;
}

/* The robot is known to move so, and to have done for as long as a command takes to act. */
static void assume_motion(Follower *follower, Control motion, double delay) {
    follower->command = motion;
    follower->history.count = 0;
    if (delay > 0)
        history_add(&follower->history, motion, delay);
}

/* The period follows a longer interval at once, and a shorter one slowly, because a command held
 * longer than planned is the danger. */
static void advance_clock(Follower *follower, FollowStep *step) {
    const FollowInput *input = step->input;
    double elapsed = follower->started ? input->t - follower->t : 0, delay = step->settings->delay;
    /* The client stopped the robot when the last command ran out. */
    bool expired = elapsed > approach_validity(period_of(follower)) + TIME_ROUNDING;
    history_wait(&follower->history, fmin(elapsed, FOLLOW_MAX_DELAY));
    if (!follower->started || expired)
        assume_motion(follower, input->velocity, delay);
    /* Times since 1970 are rounded to 0.2 us, so a little less than `elapsed` may have passed. */
    double ramp = 0.9999 * (expired ? period_of(follower) : elapsed);
    step->ramp = follower->started ? fmin(ramp, FOLLOW_LOST_AFTER) : SHORTEST_PERIOD;
    if (elapsed > 0)
        follower->period = (float)clamp(0.7 * follower->period + 0.3 * elapsed,
                                        fmin(elapsed, FOLLOW_LOST_AFTER), FOLLOW_LOST_AFTER);
    bool delayed = delay > 0 && elapsed > 0;
    step->watched = (WatchdogInput){
        .limits = &step->settings->config.limits,
        .elapsed = elapsed,
        .period = period_of(follower),
        .measured = input->robot,
        .acting = delayed ? history_mean(&follower->history, delay, elapsed) : follower->command,
        .noise = NOISE_UNKNOWN,
        .pause = input->pause,
        .resume = input->resume};
    follower->t = input->t;
    follower->started = true;
}

static SightingFate observe(Follower *follower, FollowStep *step) {
    const FollowInput *input = step->input;
    if (input->people.target && follower->target && input->people.target != follower->target) {
        follower->leader.state = LEADER_AWAITED;
        follower->leader.feed.started = follower->leader.feed.frozen = false;
    }
    if (input->people.target)
        follower->target = input->people.target;
    step->observed =
        (LeaderInput){.t = input->t,
                      .elapsed = step->watched.elapsed,
                      .period = step->watched.period,
                      .robot = input->robot,
                      .sighting = step->sighting,
                      .tracker = step->settings->tracker,
                      .relative = input->people.sighting.relative,
                      .reacquire = input->reacquire,
                      .driving = follower->command.v != 0 || follower->command.omega != 0,
                      .was_stale = follower->leader.feed.frozen ||
                                   follower->watchdog.repeats > WATCHDOG_MOST_REPEATS};
    return leader_observe(&follower->leader, &step->observed);
}

static bool outpaces(const Tracker *tracker, double v_max) {
    double speed = fmin(vector2_length(tracker_velocity(tracker, FILTER_MAIN)),
                        vector2_length(tracker_velocity(tracker, FILTER_CALM)));
    return speed - 2 * sqrt((double)tracker->filters[FILTER_CALM].vv) > v_max;
}

static Approach locate(const Follower *follower, const FollowStep *step, FollowOutput *output) {
    static const BaseResponse nominal = {.gain = {1, 1}};
    const FollowSettings *settings = step->settings;
    const Leader *leader = &follower->leader;
    PlanarPose measured = step->input->robot;
    Approach now = {.settings = settings,
                    .leader = leader,
                    .t = follower->t,
                    .period = step->watched.period,
                    .age = leader_age(leader, follower->t) + settings->delay,
                    .forecast = forecast_from(settings->model, &leader->tracker,
                                              &(Observer){measured, follower->command.v}),
                    .robot =
                        history_forecast(&follower->history, measured, &nominal, settings->delay)};
    NmpcLimits limits = settings->config.limits;
    if (step->input->surroundings) {
        limits = braking_limits(&limits);
        now.nose = step->input->surroundings->footprint.high.x;
    }
    now.decel = limits_decel(&limits);
    output->person_speed = vector2_length(now.forecast.velocity);
    if (settings->predicts)
        forecast_correct(settings->model, &now.forecast);
    else
        now.forecast.velocity = (Vector2){0};
    now.person = forecast_position(&now.forecast, now.age);
    Vector2 offset = vector2_subtract(now.person, (Vector2){now.robot.x, now.robot.y});
    now.range = vector2_length(offset);
    now.receding = vector2_dot(now.forecast.velocity, vector2_unit(offset, (Vector2){0}));

    Vector2 present = forecast_position(&now.forecast, now.age - settings->delay);
    output->located = true;
    output->range = vector2_distance(present, (Vector2){measured.x, measured.y});
    output->bearing = bearing_from(measured, present);
    output->outpaced = outpaces(&leader->tracker, settings->config.limits.v_max);
    return now;
}

/* Besides the estimate, the sighting itself counts, and so does somebody else who was seen in the
 * person's place and may still be there. */
static bool intrudes(const FollowStep *step, const Approach *now, SightingFate fate, double v) {
    const FollowSettings *settings = step->settings;
    const Sighting *sighting = step->sighting;
    PlanarPose measured = step->input->robot;
    Vector2 place;
    if (approach_intrudes(settings, now->robot, now->person, v) ||
        (leader_stranger(now->leader, &place) && approach_intrudes(settings, now->robot, place, v)))
        return true;
    if (!sighting)
        return false;
    if (sighting->relative)
        return approach_intrudes(settings, (PlanarPose){0}, sighting->position, v);
    /* A sighting that is late, or sent again, lies where the person no longer is. */
    double age = sighting->stamped                                    ? now->t - sighting->time
                 : fate == SIGHTING_NONE && step->watched.elapsed > 0 ? now->age - settings->delay
                                                                      : 0;
    place = vector2_step(sighting->position, age, now->forecast.velocity);
    return approach_intrudes(settings, measured, place, v);
}

/* `now` is NULL while nobody is tracked. A stop for want of a sighting outranks the acceleration
 * limits. */
static void decide(Follower *follower, const FollowStep *step, const Approach *now,
                   FollowOutput *output) {
    bool halted = drive_is_halted(output->halt), lost = follower->leader.state == LEADER_LOST;
    output->status = halted ? FOLLOW_HALTED : lost ? FOLLOW_LOST : FOLLOW_WAITING;
    double time_left = now ? approach_time_left(now) : INFINITY;
    if (lost || (now && time_left < now->period && now->t > now->leader->heard))
        return;
    output->valid_for = fmin(output->valid_for, time_left + LATE_CALL);
    if (halted)
        output->command =
            watchdog_brake(&follower->watchdog, &step->watched, output->halt, follower->command);
    else if (now)
        step_pursue(follower, step, now, output);
    else
        output->command = limits_brake(step->watched.limits, follower->command, step->ramp);
}

/* The rule against advancing on the person overrides the acceleration limits too. The turn that is
 * left must pass the braking check by itself. */
static void make_safe(const FollowStep *step, const Approach *now, FollowOutput *output) {
    const Navigator *navigator = step->input->navigator;
    if (navigator)
        step_check_braking(step, output);
    Control *command = &output->command;
    if (!now || command->v == 0 || !intrudes(step, now, output->sighting, command->v))
        return;
    command->v = 0;
    if (navigator && braking_check(&navigator->view, *command, output->valid_for).slowed)
        command->omega = 0;
}

FollowOutput follower_step(Follower *follower, const FollowSettings *settings,
                           const FollowInput *input, void *workspace) {
    FollowStep step = {.settings = settings,
                       .input = input,
                       .sighting = input->people.has_target ? &input->people.sighting : NULL,
                       .workspace = workspace};
    advance_clock(follower, &step);
    FollowOutput output = {.sighting = observe(follower, &step),
                           .valid_for = approach_validity(step.watched.period)};
    Approach approach;
    const Approach *now = NULL;
    if (follower->leader.state == LEADER_TRACKED) {
        approach = locate(follower, &step, &output);
        now = &approach;
    }
    if (input->navigator)
        output.scan = step_look_round(follower, &step, now);
    follower->navigates = input->navigator;
    step.watched.stale = (now && follower->leader.feed.frozen) || output.scan != SCAN_USABLE;
    output.halt = watchdog_update(&follower->watchdog, &step.watched);
    decide(follower, &step, now, &output);
    make_safe(&step, now, &output);

    follower->command = output.command;
    if (settings->delay > 0) {
        history_add(&follower->history, output.command, 0);
        history_trim(&follower->history, settings->delay);
    } else {
        follower->history.count = 0;
    }
    return output;
}
