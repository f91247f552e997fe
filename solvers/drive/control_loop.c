#include "solvers/drive/control_loop.h"

#include "solvers/drive/limits.h"
#include "solvers/drive/manoeuvre.h"
#include "solvers/drive/observer.h"

static const double shortest_period = 0.01; /* s; all that the first call can be sure of */
static const double usual_step = 0.1, usual_look_ahead = 2; /* s */
static const double clock_trust = 0.9999; /* times since 1970 are rounded to 0.2 us */
static const double blocked_effort = 0.4; /* of v_max: enough to notice being freed */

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
    /* A path is timed for weak wheels as they are, and for strong ones as they should be. */
    double v = fmin(response.gain.v, 1), omega = fmin(response.gain.omega, 1);
    NmpcLimits able = limits_scaled(limits, (Control){v, omega});
    double ramp = ramp_time(state, elapsed);
    return (Situation){
        .trajectory = drive->trajectory,
        .config = &drive->config,
        .profile = speed_profile_within(&able, drive->trajectory->speed),
        .pose = history_forecast(&state->history, filter_resting_pose(&state->filter), &response,
                                 drive->delay),
        .present = state->filter.pose,
        .spread = filter_spread(&state->filter),
        .noise = state->filter.noise[0],
        .time = time + drive->delay + (drive->controller.adapts ? state->filter.motor_time : 0),
        .elapsed = elapsed,
        .driven = fmin(elapsed, state->valid_for),
        .period = state->period,
        .previous = state->command,
        .stopped = command_has_expired(state, elapsed),
        .first = !state->calls,
        .can_stop = !(fabs(state->command.v) > limits->accel_max * ramp) &&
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
        .noise = drive->noise < 0 ? sqrtf(state->noise.position) : drive->noise,
        .response = filter_response(&state->filter),
        .elapsed = situation->elapsed,
        .period = state->period,
        .feedforward = outlook->now,
        .has_previous = state->calls || isfinite(fmin(limits->accel_max, limits->alpha_max)),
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
    keep_plan(loop, answer.has_plan && !result->failed ? drive->config.horizon : 0);
    return result->failed ? (Control){0, 0} : answer.command;
}

static Control manoeuvre(LoopState *state, const Situation *situation, const Outlook *outlook) {
    Control motion = manoeuvre_motion((DrivePhase)state->generator.phase, situation, outlook);
    state->plan_length = 0;
    state->feedforward[0] = (float)motion.v;
    state->feedforward[1] = (float)motion.omega;
    BaseResponse response = filter_response(&state->filter);
    return response_command(&response, motion);
}

/* Keeps the robot from passing the end of its trajectory, even if the next call never comes. */
static void guard_end(LoopState *state, const Situation *situation, const Outlook *outlook,
                      Control *command) {
    double room = manoeuvre_room(situation, outlook, command->v), gain = state->filter.gain_v;
    bool tracks = state->generator.phase == PHASE_TRACK;
    if (tracks) {
        double most = manoeuvre_stopping_speed(situation, room) / gain;
        if (fabs(command->v) > most)
            command->v = copysign(most, command->v);
    }
    double lasts = (room + situation->trajectory->tolerance / 2) / fabs(gain * command->v);
    double milliseconds = ceil(1000 * fmax(lasts, (tracks ? 1 : 2) * state->period));
    state->valid_for = (float)fmin(state->valid_for, milliseconds / 1000);
}

static DriveStatus status_of(const LoopState *state) {
    if (state->generator.phase == PHASE_ARRIVED)
        return DRIVE_ARRIVED;
    return stall_is_blocked(&state->stall) ? DRIVE_BLOCKED : DRIVE_TRACKING;
}

/* Picks the command, makes it safe and remembers it. */
static void decide(ControlLoop *loop, const Drive *drive, const Situation *situation,
                   const Outlook *outlook, PlanarPose measured, DriveResult *result) {
    LoopState *state = &loop->state;
    const NmpcLimits *limits = &drive->config.limits;
    double ramp = fmax(ramp_time(state, situation->elapsed), 1e-12);
    Control wanted = state->generator.phase == PHASE_TRACK
                         ? track(loop, drive, situation, outlook, measured, result)
                         : manoeuvre(state, situation, outlook);
    if (stall_is_blocked(&state->stall)) {
        double most = blocked_effort * limits->v_max;
        wanted.v = fabs(wanted.v) > most ? copysign(most, wanted.v) : wanted.v;
    }
    state->valid_for = (float)command_longest_validity(&drive->config);
    if (isfinite(outlook->remaining))
        guard_end(state, situation, outlook, &wanted);
    state->command = limits_command(limits, wanted, state->command, ramp);
    history_add(&state->history, state->command, 0);
    history_trim(&state->history, drive->delay);
}

/* A client that calls often may well set dt to its period, and twenty steps of 10 ms are too short
 * a look ahead to steer back onto a path. The adaptive controller's plan need not match the calls.
 */
static Drive with_planning_step(Drive drive) {
    double wanted = fmin(usual_step, usual_look_ahead / (double)drive.config.horizon);
    if (drive.controller.adapts && drive.config.dt < wanted)
        drive.config.dt = wanted;
    return drive;
}

DriveResult control_loop_step(ControlLoop *loop, const Drive *drive, double time, double elapsed,
                              PlanarPose measured) {
    LoopState *state = &loop->state;
    bool repeated = state->calls && elapsed == 0;
    if (!repeated)
        observer_update(state, drive, elapsed, measured);

    Drive planned = with_planning_step(*drive);
    Situation situation = assess(state, &planned, time, elapsed);
    Outlook outlook = {.reference = loop->reference};
    ReferenceGenerator generator = state->generator;
    reference_update(&generator, &situation, &outlook);
    DriveResult result = {.reference = outlook.reference[0]};
    /* A repeated call brings no news, so the last command stands unless the trajectory changed. */
    if (!repeated || generator.fingerprint != state->generator.fingerprint) {
        state->generator = generator;
        decide(loop, &planned, &situation, &outlook, measured, &result);
        state->calls += state->calls < 2 && !repeated;
    }
    result.command = state->command;
    result.valid_for = state->valid_for;
    result.status = status_of(state);
    return result;
}
