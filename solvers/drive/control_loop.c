#include "solvers/drive/control_loop.h"

#include "solvers/drive/avoidance.h"
#include "solvers/drive/limits.h"
#include "solvers/drive/manoeuvre.h"
#include "solvers/drive/observer.h"

static const double shortest_period = 0.01; /* s; all that the first call can be sure of */
static const double usual_step = 0.1, usual_look_ahead = 2; /* s */
static const double clock_trust = 0.9999;           /* times since 1970 are rounded to 0.2 us */
static const double usual_heading_tolerance = 0.02; /* rad */
static const double least_steered_speed = 0.02;     /* m/s */

/* The time over which this command may differ from the last. */
static double ramp_time(const LoopState *state, double elapsed) {
    if (!state->calls)
        return fmin(shortest_period, state->period);
    return clock_trust *
           (command_has_expired(state, elapsed) ? fmin(elapsed, state->period) : elapsed);
}

static Situation assess(const LoopState *state, const Drive *drive, double time, double elapsed) {
    BaseResponse response = filter_response(&state->filter);
    const NmpcLimits *limits = &drive->config.limits;
    /* A wheel gain below 1 slows the path's speed profile; one above 1 does not speed it up. */
    double v = fmin(response.gain.v, 1), omega = fmin(response.gain.omega, 1);
    NmpcLimits able = limits_scaled(limits, (Control){v, omega});
    double ramp = ramp_time(state, elapsed);
    const Trajectory *trajectory = drive->trajectory;
    GoalTolerance asked = drive->tolerance;
    return (Situation){
        .trajectory = trajectory,
        .config = &drive->config,
        .profile = speed_profile_within(
            &able, trajectory->kind == TRAJECTORY_TIMED ? able.v_max : trajectory->speed),
        .tolerance = {asked.position > 0 ? asked.position : trajectory->tolerance,
                      asked.heading > 0 ? asked.heading : usual_heading_tolerance},
        .max_deviation = drive->max_deviation > 0 ? drive->max_deviation : INFINITY,
        .offset = response.offset,
        .origin = history_forecast(&state->history, filter_resting_pose(&state->filter), &response,
                                   drive->delay),
        .present = state->filter.pose,
        .spread = filter_spread(&state->filter),
        .noise = state->filter.noise[0],
        .time = time + drive->delay + (drive->controller.adapts ? state->filter.motor_time : 0),
        .elapsed = elapsed,
        .driven = state->halted ? 0 : fmin(elapsed, state->valid_for),
        .period = state->period,
        .previous = state->command,
        .turn_rate = response.gain.omega * state->command.omega,
        .stopped = state->halted || command_has_expired(state, elapsed),
        .first = !state->calls,
        .can_stop = !(fabs(state->command.v) > limits_decel(limits) * ramp) &&
                    !(fabs(state->command.omega) > limits->alpha_max * ramp),
        .plain = !drive->controller.adapts};
}

static bool recall_plan(ControlLoop *loop, const NmpcConfig *config, double elapsed) {
    size_t last = config->horizon - 1;
    size_t shift = (size_t)clamp(elapsed / config->dt + 0.5, 0, (double)last);
    if (loop->state.plan_length != config->horizon)
        return false;
    for (size_t k = 0; k <= last; k++) {
        const float *control = loop->plan[k + shift < last ? k + shift : last];
        loop->controls[k] = (Control){control[0], control[1]};
    }
    return true;
}

static void keep_plan(ControlLoop *loop, size_t length) {
    loop->state.plan_length = (uint16_t)length;
    for (size_t k = 0; k < length; k++) {
        loop->plan[k][0] = (float)loop->controls[k].v;
        loop->plan[k][1] = (float)loop->controls[k].omega;
    }
}

/* A new reference may ask for any speed at once. Counting that jump as a departure from the
 * feed-forward makes the controller's rate costs spread it out. */
static Control previous_feedforward(const LoopState *state, const Situation *situation,
                                    const Outlook *outlook, Control now) {
    Control last = {state->feedforward[0], state->feedforward[1]};
    if (!outlook->joined)
        return last;
    double v = situation->profile.accel * situation->period;
    double omega = situation->profile.alpha * situation->period;
    return (Control){clamp(last.v, now.v - v, now.v + v),
                     clamp(last.omega, now.omega - omega, now.omega + omega)};
}

static Control track(ControlLoop *loop, const Drive *drive, const Situation *situation,
                     const Outlook *outlook, PlanarPose measured, DriveResult *result) {
    static const BaseResponse nominal = {.gain = {1, 1}};
    LoopState *state = &loop->state;
    const NmpcLimits *limits = &drive->config.limits;
    ControlRequest request = {
        .config = &drive->config,
        .pose = drive->controller.adapts
                    ? situation->pose
                    : history_forecast(&state->history, measured, &nominal, drive->delay),
        .reference = outlook->reference,
        .noise = drive->noise < 0 ? sqrtf(state->watchdog.noise.position) : drive->noise,
        .response = filter_response(&state->filter),
        .elapsed = situation->elapsed,
        .period = state->period,
        .feedforward = outlook->now,
        .has_previous = state->calls || state->command.v != 0 ||
                        isfinite(fmin(limits->accel_max, limits->alpha_max)),
        .previous = state->command};
    /* Steering that lags is commanded that much earlier. */
    request.feedforward.omega +=
        request.response.lag * (outlook->next.omega - outlook->now.omega) / state->period;
    request.previous_feedforward =
        previous_feedforward(state, situation, outlook, request.feedforward);
    state->feedforward[0] = (float)request.feedforward.v;
    state->feedforward[1] = (float)request.feedforward.omega;

    ControlAnswer answer = {.plan = loop->controls,
                            .has_plan = recall_plan(loop, &drive->config, situation->elapsed)};
    result->failed = !drive->controller.command(drive->controller.context, &request, &answer) ||
                     !isfinite(answer.command.v + answer.command.omega);
    result->iterations = answer.iterations;
    result->fallback = answer.fallback;
    result->planned = !result->failed && (answer.has_plan || drive->controller.adapts);
    keep_plan(loop, answer.has_plan && !result->failed ? drive->config.horizon : 0);
    return result->failed ? (Control){0, 0} : answer.command;
}

static Control manoeuvre(LoopState *state, const Situation *situation, const Outlook *outlook) {
    ReferenceGenerator *generator = &state->generator;
    BaseResponse response = filter_response(&state->filter);
    /* Manoeuvres steer the turning centre, not the pose's origin, so that a turn on the spot needs
     * no reversing. */
    response.offset = (Vector2){0, 0};
    Control motion = generator->phase == PHASE_PARK
                         ? parking_update(&generator->parking, situation, outlook->reference[0])
                     : generator->phase == PHASE_SEEK ? manoeuvre_seek(situation, outlook)
                                                      : manoeuvre_align(situation, outlook);
    state->plan_length = 0;
    state->feedforward[0] = (float)motion.v;
    state->feedforward[1] = (float)motion.omega;
    return response_command(&response, motion);
}

/* Keeps the robot from passing the end of its trajectory, even if the next call never comes. */
static void guard_end(LoopState *state, const Situation *situation, const Outlook *outlook,
                      Control *command) {
    double room = manoeuvre_room(situation, outlook, command->v), gain = state->filter.gain_v;
    bool tracks = state->generator.phase == PHASE_TRACK;
    if (tracks) {
        double most = manoeuvre_stopping_speed(situation, outlook, room) / gain;
        if (fabs(command->v) > most)
            command->v = copysign(most, command->v);
    }
    double lasts = (room + situation->tolerance.position / 2) / fabs(gain * command->v);
    double milliseconds = ceil(1000 * fmax(lasts, (tracks ? 1 : 2) * state->period));
    state->valid_for = (float)fmin(state->valid_for, milliseconds / 1000);
}

/* What the controller or a manoeuvre asks for, before the limits. */
static Control wanted_command(ControlLoop *loop, const Drive *drive, const Situation *situation,
                              const Outlook *outlook, const Observation *seen,
                              DriveResult *result) {
    LoopState *state = &loop->state;
    bool tracks = state->generator.phase == PHASE_TRACK;
    Control wanted = tracks ? track(loop, drive, situation, outlook, seen->watched.measured, result)
                            : manoeuvre(state, situation, outlook);
    if (isfinite(outlook->remaining))
        guard_end(state, situation, outlook, &wanted);
    return !tracks || seen->stands ? dead_band_lift(state->dead_band, wanted) : wanted;
}

static Control guided_command(const LoopState *state, const Guidance *guidance,
                              const Observation *seen, DriveResult *result) {
    result->reference = guidance->reference;
    result->remaining = guidance->remaining;
    result->iterations = guidance->iterations;
    result->planned = true;
    return seen->stands ? dead_band_lift(state->dead_band, guidance->command) : guidance->command;
}

/* The drive as the controller plans for it.
 *
 * A client that calls often may well set dt to its period, and twenty steps of 10 ms are too short
 * a look ahead to steer back onto a path. The adaptive controller's plan need not match the calls.
 *
 * A robot that has to slow down, for a pause or a lowered v_max, is planned for at the speed that
 * braking leaves it, so that it keeps to its path meanwhile. */
static Drive as_planned(Drive drive, const LoopState *state, double elapsed, bool pausing) {
    NmpcLimits *limits = &drive.config.limits;
    double wanted = fmin(usual_step, usual_look_ahead / (double)drive.config.horizon);
    if (drive.controller.adapts && drive.config.dt < wanted)
        drive.config.dt = wanted;
    double left = state->command.v - limits_decel(limits) * fmax(ramp_time(state, elapsed), 1e-12);
    if (left > limits->v_max || (pausing && left > fmax(least_steered_speed, limits->v_min)))
        limits->v_max = left;
    return drive;
}

static DriveStatus status_of(const ReferenceGenerator *generator) {
    if (generator->phase != PHASE_PARK || generator->parking.stage < PARKING_ARRIVED)
        return DRIVE_TRACKING;
    return generator->parking.stage == PARKING_ARRIVED ? DRIVE_ARRIVED : DRIVE_NEAR_GOAL;
}

/* Picks the command and the status. Whatever may stop the robot does so here. */
static Control decide(ControlLoop *loop, const Drive *drive, const Situation *situation,
                      const Outlook *outlook, const Observation *seen, DriveResult *result) {
    LoopState *state = &loop->state;
    const NmpcLimits *limits = seen->watched.limits;
    bool steers_to_rest = result->status == DRIVE_PAUSED && outlook->on_path &&
                          state->generator.phase == PHASE_TRACK &&
                          drive->config.limits.v_max < state->command.v &&
                          outlook->deviation <= situation->max_deviation;
    double ramp = ramp_time(state, situation->elapsed);
    state->valid_for = (float)command_longest_validity(&drive->config);
    Guidance guidance = {.way = WAY_CLEAR};
    if (drive->navigator && !drive_is_halted(result->status))
        guidance = avoidance_guide(loop, drive, situation, outlook);
    if (guidance.way == WAY_OBSTRUCTED)
        result->status = DRIVE_OBSTRUCTED;
    steers_to_rest &= !(drive->navigator && drive->navigator->memory.engaged);
    state->halted = drive_is_halted(result->status) && !steers_to_rest;
    if (state->halted) {
        state->plan_length = 0;
        state->feedforward[0] = state->feedforward[1] = 0;
        state->generator.progress.v = state->generator.progress.omega = 0;
        WatchdogInput braking = seen->watched;
        braking.elapsed = ramp / clock_trust;
        return watchdog_brake(&state->watchdog, &braking, result->status, state->command);
    }
    if (guidance.way == WAY_ROUND)
        return limits_command(limits, guided_command(state, &guidance, seen, result),
                              state->command, ramp);
    Control wanted = wanted_command(loop, drive, situation, outlook, seen, result);
    if (steers_to_rest)
        wanted.v = 0;
    else
        result->status = status_of(&state->generator);
    return limits_command(limits, wanted, state->command, ramp);
}

DriveResult control_loop_step(ControlLoop *loop, const Drive *drive, const LoopInput *input) {
    LoopState *state = &loop->state;
    float stale_for = state->watchdog.stale_for;
    Observation seen = observer_update(state, drive, input);
    Drive planned = as_planned(*drive, state, input->elapsed, seen.status == DRIVE_PAUSED);
    Situation situation = assess(state, &planned, input->time, input->elapsed);
    if (planned.config.limits.v_max != drive->config.limits.v_max)
        situation.profile.forward = state->filter.gain_v * planned.config.limits.v_max;
    Outlook outlook = {.reference = loop->reference};
    ReferenceGenerator generator = state->generator;
    reference_update(&generator, &situation, &outlook);

    DriveResult result = {.status = seen.status,
                          .pose = situation.origin,
                          .reference = outlook.reference[0],
                          .deviation = outlook.deviation,
                          .remaining = outlook.to_go,
                          .skipped = outlook.skipped};
    if (!drive_is_halted(result.status) && outlook.deviation > situation.max_deviation)
        result.status = DRIVE_OFF_PATH;
    bool repeated = state->calls && input->elapsed == 0;
    bool moves_unclocked =
        repeated && (pose_distance(state->watchdog.measured, input->measured) > 0 ||
                     state->watchdog.measured.theta != input->measured.theta);
    RobotMotion motion;
    if (drive->navigator) {
        motion = avoidance_motion(state, drive, &situation, ramp_time(state, input->elapsed));
        if (moves_unclocked)
            avoidance_move_on(&motion, input->measured);
        ScanHealth scan = navigator_observe(drive->navigator, drive->surroundings, &motion);
        if (scan != SCAN_USABLE && result.status != DRIVE_BLOCKED)
            result.status = watchdog_add_stale(&state->watchdog, stale_for + input->elapsed);
    }
    /* A repeated call brings no news, so the last command stands unless the request changed. */
    if (!repeated || drive_is_halted(result.status) ||
        generator.fingerprint != state->generator.fingerprint) {
        state->generator = generator;
        state->command = decide(loop, &planned, &situation, &outlook, &seen, &result);
        /* `blocked` and `stale` already brake at least as hard as the check would. */
        if (drive->navigator && result.status != DRIVE_BLOCKED && result.status != DRIVE_STALE)
            avoidance_check(state, drive->navigator);
        else if (drive->navigator && (state->command.v != 0 || state->command.omega != 0))
            avoidance_shorten_validity(state);
        history_add(&state->history, state->command, 0);
        history_trim(&state->history, drive->delay);
        state->calls += state->calls < 2 && !repeated;
    } else {
        state->command = limits_command(&drive->config.limits, state->command, state->command, 0);
        result.status = status_of(&state->generator);
        if (drive->navigator && moves_unclocked) {
            avoidance_check(state, drive->navigator);
            history_add(&state->history, state->command, 0);
        }
    }
    if (drive->navigator && result.status == DRIVE_TRACKING &&
        navigator_is_obstructed(drive->navigator))
        result.status = DRIVE_OBSTRUCTED;
    result.command = state->command;
    result.valid_for = state->valid_for;
    if (drive_is_parked(result.status))
        result.miss = parking_miss(&situation, result.reference);
    return result;
}

void control_loop_predict(const ControlLoop *loop, const Drive *drive, const DriveResult *result,
                          PlanarPose *poses) {
    size_t horizon = drive->config.horizon;
    BaseResponse response = filter_response(&loop->state.filter);
    double dt = result->planned ? as_planned(*drive, &loop->state, 0, false).config.dt
                                : result->valid_for / (double)horizon;
    poses[0] = result->pose;
    for (size_t k = 0; k < horizon; k++) {
        Control command = !result->planned ? result->command
                          : drive->controller.adapts
                              ? response_command(&response, loop->controls[k])
                              : loop->controls[k];
        poses[k + 1] = response_move(&response, poses[k], command, dt);
    }
}
