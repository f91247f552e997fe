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
    state->generator.v = state->generator.omega = 0;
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

/* A move as (forwards, sideways, turn) about a heading. */
static PlanarPose move_along(PlanarPose from, PlanarPose to, Vector2 heading) {
    Vector2 move = pose_offset(from, to);
    return (PlanarPose){vector2_dot(heading, move), vector2_cross(heading, move),
                        pose_turn(from, to)};
}

static void watch_sensor(LoopState *state, const Drive *drive, const Movement *movement,
                         PlanarPose measured) {
    PlanarPose pose = state->filter.pose;
    PlanarPose last = {pose.x + state->measured[0], pose.y + state->measured[1],
                       pose.theta + state->measured[2]};
    double turn = movement->command.omega * movement->elapsed;
    PlanarPose expected = {movement->command.v * movement->elapsed, 0, turn};
    PlanarPose moved = move_along(last, measured, direction_of(pose.theta + turn / 2));
    if (movement->elapsed > command_longest_validity(&drive->config))
        return;
    noise_observe(&state->noise, expected, moved);
    stall_observe(&state->stall, expected, moved, movement->elapsed,
                  noise_assumed(&state->noise, drive->noise));
}

void observer_update(LoopState *state, const Drive *drive, double elapsed, PlanarPose measured) {
    Movement movement = {0};
    if (state->calls) {
        movement = pass_time(state, drive, elapsed, measured);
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
