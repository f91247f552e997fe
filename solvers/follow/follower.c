#include "solvers/follow/follower.h"

#include "solvers/drive/limits.h"
#include "solvers/follow/approach.h"
#include "solvers/follow/pursuit.h"

#define UNKNOWN_PERIOD 0.5   /* the slowest loop that the first command allows for */
#define SHORTEST_PERIOD 0.02 /* and the quickest */

#define TRAIL_TOLERANCE 0.08

#define ARRIVAL 0.01
#define SLACK 0.12          /* how far the person may stray before a holding robot moves */
#define FACING 0.03         /* rad; near enough for a person who stands */
#define RECEDING_SPEED 0.08 /* m/s */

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

/* One call's view of the loop. */
typedef struct {
    const FollowSettings *settings;
    const FollowInput *input;
    const Sighting *sighting; /* or NULL */
    void *workspace;
    WatchdogInput watched;
    double ramp; /* s over which this command may differ from the last */
} Step;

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
static void advance_clock(Follower *follower, Step *step) {
    const FollowInput *input = step->input;
    double elapsed = follower->started ? input->t - follower->t : 0, delay = step->settings->delay;
    /* The client stopped the robot when the last command ran out. */
    bool expired = elapsed > approach_validity(period_of(follower)) + TIME_ROUNDING;
    history_wait(&follower->history, fmin(elapsed, FOLLOW_MAX_DELAY));
    if (!follower->started || expired)
        assume_motion(follower, input->velocity, delay);
    if (elapsed > 0)
        follower->period = (float)clamp(0.7 * follower->period + 0.3 * elapsed,
                                        fmin(elapsed, FOLLOW_LOST_AFTER), FOLLOW_LOST_AFTER);
    /* Times since 1970 are rounded to 0.2 us, so a little less than `elapsed` may have passed. */
    step->ramp = follower->started ? fmin(0.9999 * elapsed, FOLLOW_LOST_AFTER) : SHORTEST_PERIOD;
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

static SightingFate observe(Follower *follower, Step *step) {
    const FollowInput *input = step->input;
    if (input->people.target && follower->target && input->people.target != follower->target) {
        follower->leader.state = LEADER_AWAITED;
        follower->leader.feed.started = follower->leader.feed.frozen = false;
    }
    if (input->people.target)
        follower->target = input->people.target;
    LeaderInput observed = {.t = input->t,
                            .elapsed = step->watched.elapsed,
                            .period = step->watched.period,
                            .robot = input->robot,
                            .sighting = step->sighting,
                            .tracker = step->settings->tracker,
                            .reacquire = input->reacquire,
                            .driving = follower->command.v != 0 || follower->command.omega != 0,
                            .was_stale = follower->watchdog.stale_for > 0};
    return leader_observe(&follower->leader, &observed);
}

static bool outpaces(const Tracker *tracker, double v_max) {
    double speed = fmin(vector2_length(tracker_velocity(tracker, FILTER_MAIN)),
                        vector2_length(tracker_velocity(tracker, FILTER_CALM)));
    return speed - 2 * sqrt((double)tracker->filters[FILTER_CALM].vv) > v_max;
}

static Approach locate(const Follower *follower, const Step *step, FollowOutput *output) {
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

static bool should_hold(bool holding, const Approach *now, double aim) {
    double gap = now->range - aim;
    bool too_near = now->range < now->settings->distance;
    if (gap < ARRIVAL && (now->forecast.standing || (too_near && now->receding < RECEDING_SPEED)))
        return true;
    return holding && gap <= SLACK && (too_near || now->receding <= RECEDING_SPEED);
}

static Control plan_command(const Follower *follower, const Step *step, const Approach *now,
                            double aim) {
    static const Trail no_trail;
    const NmpcConfig *config = &now->settings->config;
    double v = follower->command.v;
    bool backing = now->range < now->settings->distance - (v < 0 ? 0 : SLACK);
    Pursuit pursuit = {.config = *config,
                       .robot = now->robot,
                       .previous = follower->command,
                       .person = &now->forecast,
                       .trail = follower->holding || backing ? &no_trail : &now->leader->trail,
                       .tolerance = TRAIL_TOLERANCE + leader_noise(now->leader),
                       .age = now->age,
                       .distance = aim};
    if (follower->period > config->dt) {
        double steps = ceil((double)config->horizon * config->dt / now->period - TIME_ROUNDING);
        pursuit.config.horizon = (size_t)clamp(steps, 1, (double)config->horizon);
        pursuit.config.dt = now->period;
    }
    /* It reverses only to make room, and does not advance while it holds. The limits leave room to
     * brake from the last command. */
    NmpcLimits *limits = &pursuit.config.limits;
    double braking = limits->accel_max * fmax(step->ramp, 1e-9);
    if (!backing)
        limits->v_min = clamp(v + braking, limits->v_min, 0);
    if (follower->holding)
        limits->v_max = clamp(v - braking, 0, limits->v_max);

    Control command = pursuit_plan(&pursuit, step->workspace);
    if (follower->holding && now->forecast.standing &&
        fabs(bearing_from(now->robot, now->person)) < FACING)
        command.omega = 0;
    return command;
}

static Control pursue(Follower *follower, const Step *step, const Approach *now) {
    double aim = approach_aim(now);
    follower->holding = should_hold(follower->holding, now, aim);
    Control command = plan_command(follower, step, now, aim);
    command.v = approach_speed(now, command.v);
    return limits_command(&now->settings->config.limits, command, follower->command, step->ramp);
}

/* Besides the estimate, the sighting itself counts, and so does somebody else who was seen in the
 * person's place and may still be there. */
static bool intrudes(const Step *step, const Approach *now, SightingFate fate, double v) {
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

/* The rules that stop the robot here outrank its acceleration limits. */
static void decide(Follower *follower, const Step *step, FollowOutput *output) {
    const Leader *leader = &follower->leader;
    bool halted = drive_is_halted(output->halt);
    output->status = halted                         ? FOLLOW_HALTED
                     : leader->state == LEADER_LOST ? FOLLOW_LOST
                                                    : FOLLOW_WAITING;
    if (leader->state == LEADER_LOST)
        return;
    if (halted)
        output->command =
            watchdog_brake(&follower->watchdog, &step->watched, output->halt, follower->command);
    else if (leader->state == LEADER_AWAITED)
        output->command = limits_brake(step->watched.limits, follower->command, step->ramp);
    if (leader->state == LEADER_AWAITED)
        return;

    Approach now = locate(follower, step, output);
    double time_left = approach_time_left(&now);
    if (time_left < now.period && now.t > leader->heard) {
        output->command = (Control){0, 0};
        return;
    }
    output->valid_for = fmin(output->valid_for, time_left + LATE_CALL);
    if (!halted) {
        output->command = pursue(follower, step, &now);
        output->status = follower->holding ? FOLLOW_WAITING : FOLLOW_FOLLOWING;
    }
    if (intrudes(step, &now, output->sighting, output->command.v))
        output->command.v = 0;
}

FollowOutput follower_step(Follower *follower, const FollowSettings *settings,
                           const FollowInput *input, void *workspace) {
    Step step = {.settings = settings,
                 .input = input,
                 .sighting = input->people.has_target ? &input->people.sighting : NULL,
                 .workspace = workspace};
    advance_clock(follower, &step);
    FollowOutput output = {.sighting = observe(follower, &step),
                           .valid_for = approach_validity(step.watched.period)};
    step.watched.stale = follower->leader.feed.frozen && follower->leader.state == LEADER_TRACKED;
    output.halt = watchdog_update(&follower->watchdog, &step.watched);
    decide(follower, &step, &output);

    follower->command = output.command;
    if (settings->delay > 0) {
        history_add(&follower->history, output.command, 0);
        history_trim(&follower->history, settings->delay);
    } else {
        follower->history.count = 0;
    }
    return output;
}
