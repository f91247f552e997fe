#include "solvers/nmpc/drive/driver.h"

#include "solvers/nmpc/drive/manoeuvre.h"

static const double usual_validity = 0.5;   /* s, as a ROS base waits for cmd_vel */
static const double shortest_period = 0.01; /* s; all that the first call can be sure of */
static const double clock_trust = 0.9999;   /* times since 1970 are rounded to 0.2 us */
static const double blocked_effort = 0.4;   /* of v_max: enough to notice being freed */

static Control control_scaled(Control control, double factor) {
    return (Control){control.v * factor, control.omega * factor};
}

static double longest_validity(const NmpcConfig *config) {
    return fmax(usual_validity, 3 * config->dt);
}

/* Accounts for the time since the last call. The client stops the robot once a command expires,
 * but it may be late in doing so. */
static Movement pass_time(DriverState *state, const Drive *drive, double elapsed) {
    Movement movement = {.elapsed = elapsed};
    double overdue = elapsed - state->valid_for;
    history_wait(&state->history, elapsed);
    if (overdue > 1e-6) {
        movement.doubt = control_scaled(state->command, fmin(overdue, 10));
        state->command = (Control){0, 0};
        state->feedforward[0] = state->feedforward[1] = 0;
        state->guide.cursor.speed = 0;
        state->plan_length = 0;
        history_add(&state->history, state->command, overdue);
    }
    if (elapsed <= longest_validity(&drive->config)) {
        double weight = state->calls == 1 ? 1 : 0.25;
        state->period += (float)(weight * (fmax(elapsed, 1e-3) - state->period));
    }
    movement.command = history_mean(&state->history, drive->delay, elapsed);
    return movement;
}

/* A move as (forwards, sideways, turn) about a heading. */
static PlanarPose move_along(PlanarPose from, PlanarPose to, Vector heading) {
    Vector move = vector_between(from, to);
    return (PlanarPose){vector_dot(heading, move), vector_cross(heading, move),
                        pose_turn(from, to)};
}

static void watch_sensor(DriverState *state, const Drive *drive, const Movement *movement,
                         PlanarPose measured) {
    PlanarPose pose = state->filter.pose;
    PlanarPose last = {pose.x + state->measured[0], pose.y + state->measured[1],
                       pose.theta + state->measured[2]};
    double turn = movement->command.omega * movement->elapsed;
    PlanarPose expected = {movement->command.v * movement->elapsed, 0, turn};
    PlanarPose moved = move_along(last, measured, direction_of(pose.theta + turn / 2));
    Response response = filter_response(&state->filter);
    Control likely = response_motion(&response, (Control){expected.x, turn});
    PlanarPose surprise = {moved.x - likely.v, moved.y, moved.theta - likely.omega};
    if (movement->elapsed > longest_validity(&drive->config))
        return;
    noise_observe(&state->noise, surprise, expected);
    stall_observe(&state->stall, expected, moved, movement->elapsed,
                  noise_assumed(&state->noise, drive->noise));
}

static void observe(DriverState *state, const Drive *drive, double elapsed, PlanarPose measured) {
    Movement movement = {0};
    if (state->calls) {
        movement = pass_time(state, drive, elapsed);
        watch_sensor(state, drive, &movement, measured);
    } else {
        state->period = (float)drive->config.dt;
    }
    /* Nothing about the wheels can be learned from a robot that is held. */
    Noise noise = noise_assumed(&state->noise, drive->noise);
    if (!state->calls || stall_is_blocked(&state->stall))
        filter_start(&state->filter, measured, noise);
    else
        filter_update(&state->filter, &movement, measured, noise);
    state->measured[0] = (float)(measured.x - state->filter.pose.x);
    state->measured[1] = (float)(measured.y - state->filter.pose.y);
    state->measured[2] = (float)pose_turn(state->filter.pose, measured);
}

/* The time over which this command may differ from the last. */
static double ramp_time(const DriverState *state, const NmpcConfig *config, double elapsed) {
    if (!state->calls)
        return fmin(shortest_period, config->dt);
    double longest = state->period > 1.5 * config->dt ? 2 * state->period : config->dt;
    return fmin(elapsed * clock_trust, longest);
}

static Situation assess(const DriverState *state, const Drive *drive, double time, double elapsed) {
    Response response = filter_response(&state->filter);
    const NmpcLimits *limits = &drive->config.limits;
    /* A path is timed for weak wheels as they are, and for strong ones as they should be. */
    double v = fmin(response.gain.v, 1), omega = fmin(response.gain.omega, 1);
    NmpcLimits able = {v * limits->v_min, v * limits->v_max, omega * limits->omega_max,
                       v * limits->accel_max, omega * limits->alpha_max};
    double ramp = ramp_time(state, &drive->config, elapsed);
    return (Situation){
        .trajectory = drive->trajectory,
        .config = &drive->config,
        .pace = pace_within(&able, drive->trajectory->speed),
        .pose = history_forecast(&state->history, filter_resting_pose(&state->filter), &response,
                                 drive->delay),
        .spread = filter_spread(&state->filter),
        .time = time + drive->delay + (drive->controller.adapts ? state->filter.motor_time : 0),
        .elapsed = elapsed,
        .period = state->period,
        .previous = state->command,
        .first = !state->calls,
        .can_stop = !(fabs(state->command.v) > limits->accel_max * ramp) &&
                    !(fabs(state->command.omega) > limits->alpha_max * ramp),
        .plain = !drive->controller.adapts};
}

static bool recall_plan(Driver *driver, const NmpcConfig *config, double elapsed) {
    size_t last = config->horizon - 1;
    size_t shift = (size_t)clamp(elapsed / config->dt + 0.5, 0, (double)last);
    if (driver->state.plan_length != config->horizon)
        return false;
    for (size_t k = 0; k <= last; k++) {
        const float *control = driver->plan[k + shift < last ? k + shift : last];
        driver->controls[k] = (Control){control[0], control[1]};
    }
    return true;
}

static void keep_plan(Driver *driver, size_t length) {
    driver->state.plan_length = (uint16_t)length;
    for (size_t k = 0; k < length; k++) {
        driver->plan[k][0] = (float)driver->controls[k].v;
        driver->plan[k][1] = (float)driver->controls[k].omega;
    }
}

/* A new reference may ask for any speed at once. Counting that jump as a departure from the
 * feed-forward makes the controller's rate costs spread it out. */
static Control previous_feedforward(const DriverState *state, const Situation *situation,
                                    const Outlook *outlook, Control now) {
    Control last = {state->feedforward[0], state->feedforward[1]};
    if (!outlook->joined)
        return last;
    double v = situation->pace.accel * situation->period;
    double omega = situation->pace.alpha * situation->period;
    return (Control){clamp(last.v, now.v - v, now.v + v),
                     clamp(last.omega, now.omega - omega, now.omega + omega)};
}

static Control track(Driver *driver, const Drive *drive, const Situation *situation,
                     const Outlook *outlook, PlanarPose measured, DriveResult *result) {
    static const Response nominal = {.gain = {1, 1}};
    DriverState *state = &driver->state;
    const NmpcLimits *limits = &drive->config.limits;
    ControlRequest request = {
        .config = &drive->config,
        .pose = drive->controller.adapts
                    ? situation->pose
                    : history_forecast(&state->history, measured, &nominal, drive->delay),
        .reference = outlook->reference,
        .noise = drive->noise < 0 ? sqrtf(state->noise.position) : drive->noise,
        .response = filter_response(&state->filter),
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

    ControlAnswer answer = {.plan = driver->controls,
                            .has_plan = recall_plan(driver, &drive->config, situation->elapsed)};
    result->failed = !drive->controller.command(drive->controller.context, &request, &answer) ||
                     !isfinite(answer.command.v + answer.command.omega);
    result->iterations = answer.iterations;
    result->fallback = answer.fallback;
    keep_plan(driver, answer.has_plan && !result->failed ? drive->config.horizon : 0);
    return result->failed ? (Control){0, 0} : answer.command;
}

static Control manoeuvre(DriverState *state, const Situation *situation, const Outlook *outlook) {
    Control motion = manoeuvre_motion((Phase)state->guide.phase, situation, outlook);
    state->plan_length = 0;
    state->feedforward[0] = (float)motion.v;
    state->feedforward[1] = (float)motion.omega;
    Response response = filter_response(&state->filter);
    return response_command(&response, motion);
}

/* Keeps the robot from passing the end of its trajectory, even if the next call never comes. */
static void guard_end(DriverState *state, const Situation *situation, const Outlook *outlook,
                      Control *command) {
    double room = manoeuvre_room(situation, outlook, command->v), gain = state->filter.gain_v;
    if (state->guide.phase == PHASE_TRACK) {
        double most = manoeuvre_stopping_speed(situation, room) / gain;
        command->v = clamp(command->v, -most, most);
    }
    double lasts = (room + situation->trajectory->tolerance / 2) / fabs(gain * command->v);
    state->valid_for = (float)fmin(state->valid_for, fmax(lasts, 2 * state->period));
}

static DriveStatus status_of(const DriverState *state) {
    if (state->guide.phase == PHASE_ARRIVED)
        return DRIVE_ARRIVED;
    return stall_is_blocked(&state->stall) ? DRIVE_BLOCKED : DRIVE_TRACKING;
}

DriveResult driver_step(Driver *driver, const Drive *drive, double time, double elapsed,
                        PlanarPose measured) {
    DriverState *state = &driver->state;
    const NmpcLimits *limits = &drive->config.limits;
    /* A repeated call brings no news: it gets the same command unless the trajectory changed. */
    bool repeated = state->calls && elapsed == 0;
    bool stands =
        repeated && state->guide.fingerprint == guide_fingerprint(drive->trajectory, limits);
    if (!repeated)
        observe(state, drive, elapsed, measured);
    DriverState observed;
    if (stands)
        observed = *state;

    Situation situation = assess(state, drive, time, elapsed);
    Outlook outlook = {.reference = driver->reference};
    guide_update(&state->guide, &situation, &outlook);
    DriveResult result = {.reference = outlook.reference[0]};
    if (stands) {
        *state = observed;
        result.command = nmpc_limit(limits, state->command, NULL, 0);
    } else {
        Control wanted = state->guide.phase == PHASE_TRACK
                             ? track(driver, drive, &situation, &outlook, measured, &result)
                             : manoeuvre(state, &situation, &outlook);
        if (stall_is_blocked(&state->stall))
            wanted.v =
                clamp(wanted.v, -blocked_effort * limits->v_max, blocked_effort * limits->v_max);
        state->valid_for = (float)longest_validity(&drive->config);
        if (isfinite(outlook.remaining))
            guard_end(state, &situation, &outlook, &wanted);
        double ramp = fmax(ramp_time(state, &drive->config, elapsed), 1e-12);
        state->command = result.command = nmpc_limit(limits, wanted, &state->command, ramp);
        history_add(&state->history, state->command, 0);
        history_trim(&state->history, drive->delay);
        state->calls += state->calls < 2 && !repeated;
    }
    result.valid_for = state->valid_for;
    result.status = status_of(state);
    return result;
}
