#include "solvers/drive/observer.h"

static const double longest_overrun = 30; /* s that a robot is thought to go on past its command */

/* Metres between the measurement and where these commands lead; a radian counts for 0.1. */
static double misfit(const LoopState *state, const History *history, double delay, double elapsed,
                     PlanarPose measured) {
    BaseResponse response = filter_response(&state->filter);
    PlanarPose pose = response_move(&response, state->filter.pose,
                                    history_mean(history, delay, elapsed), elapsed);
    return pose_distance(pose, measured) + 0.1 * fabs(pose_turn(pose, measured));
}

/* The client should stop the robot once a command expires. If it plainly has not, the command
 * counts as having been valid, so that the next one does not ramp up from rest. */
static void expire(LoopState *state, double delay, double elapsed, PlanarPose measured) {
    History stopped = state->history;
    history_add(&stopped, (Control){0, 0}, elapsed - state->valid_for);
    if (2 * misfit(state, &state->history, delay, elapsed, measured) <
        misfit(state, &stopped, delay, elapsed, measured)) {
        state->valid_for = (float)fmin(2 * elapsed, longest_overrun);
        if (!command_has_expired(state, elapsed))
            return;
    }
    state->history = stopped;
    state->command = (Control){0, 0};
    state->feedforward[0] = state->feedforward[1] = 0;
    state->generator.progress.v = state->generator.progress.omega = 0;
    state->plan_length = 0;
}

static Movement pass_time(LoopState *state, const Drive *drive, double elapsed,
                          PlanarPose measured) {
    Movement movement = {.elapsed = elapsed};
    history_wait(&state->history, elapsed);
    if (command_has_expired(state, elapsed)) {
        double overdue = fmin(elapsed - state->valid_for, longest_overrun);
        movement.doubt = (Control){overdue * state->command.v, overdue * state->command.omega};
        expire(state, drive->delay, elapsed, measured);
    }
    if (elapsed <= command_longest_validity(&drive->config)) {
        double weight = state->calls == 1 ? 1 : 0.25;
        state->period += (float)(weight * (fmax(elapsed, 1e-3) - state->period));
    }
    movement.command = history_mean(&state->history, drive->delay, elapsed);
    return movement;
}

/* With no command in force, the next one starts from the robot's own motion if that is given. */
static void start_moving(LoopState *state, double delay, Control velocity) {
    state->command = velocity;
    state->feedforward[0] = state->generator.progress.v = (float)velocity.v;
    state->feedforward[1] = state->generator.progress.omega = (float)velocity.omega;
    state->history.count = 0;
    history_add(&state->history, velocity, delay);
    filter_set_moving(&state->filter, velocity);
}

Observation observer_update(LoopState *state, const Drive *drive, const LoopInput *input) {
    bool repeated = state->calls && input->elapsed == 0;
    Movement movement = {0};
    if (!state->calls)
        state->period = (float)drive->config.dt;
    else if (!repeated)
        movement = pass_time(state, drive, input->elapsed, input->measured);

    Observation seen = {.watched = {.limits = &drive->config.limits,
                                    .elapsed = input->elapsed,
                                    .period = state->period,
                                    .measured = input->measured,
                                    .acting = movement.command,
                                    .noise = drive->noise,
                                    .pause = input->pause,
                                    .resume = input->resume}};
    seen.status = watchdog_update(&state->watchdog, &seen.watched);
    if (repeated)
        return seen;
    seen.stands = dead_band_learn(&state->dead_band, &state->watchdog, &seen.watched,
                                  state->filter.motor_time);
    /* What was learned of the wheels while they were held is wrong. */
    Noise noise = noise_assumed(&state->watchdog.noise, drive->noise);
    if (!state->calls || seen.status == DRIVE_BLOCKED)
        filter_start(&state->filter, input->measured, noise);
    else if (watchdog_pose_is_old(&state->watchdog))
        filter_coast(&state->filter, &movement);
    else
        filter_update(&state->filter, &movement, input->measured, noise);
    if (input->velocity &&
        (!state->calls || (command_has_expired(state, input->elapsed) && !state->halted)))
        start_moving(state, drive->delay, *input->velocity);
    return seen;
}
