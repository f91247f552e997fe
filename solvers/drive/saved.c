/* A loop's state as bytes. Version 1 is the first release's. */
#include "solvers/drive/control_loop.h"
#include "solvers/drive/planar_codec.h"

static void lay_out_parking(Codec *codec, Parking *parking) {
    codec_pose(codec, &parking->goal);
    codec_nonnegative(codec, &parking->waited);
    codec_nonnegative(codec, &parking->turned);
    codec_nonnegative(codec, &parking->best);
    CODEC_UNSIGNED(codec, &parking->stage, PARKING_STAGES - 1);
    CODEC_UNSIGNED(codec, &parking->tries, UINT8_MAX);
    CODEC_UNSIGNED(codec, &parking->backs, 1);
}

static void lay_out_generator(Codec *codec, ReferenceGenerator *generator) {
    Progress *progress = &generator->progress;
    codec_doubles(codec, &progress->cursor.offset, 1, -1, CODEC_LARGEST);
    codec_nonnegative(codec, &progress->cursor.speed);
    CODEC_UNSIGNED(codec, &progress->cursor.piece, UINT32_MAX);
    codec_floats(codec, &generator->share, 1, 0, 10);
    codec_finite_floats(codec, &progress->v, 1);
    codec_finite_floats(codec, &progress->omega, 1);
    if (codec->version < 2)
        codec_finite_floats(codec, &(float){0}, 1); /* time at the goal */
    CODEC_UNSIGNED(codec, &generator->phase, PHASES - 1);
    CODEC_UNSIGNED(codec, &generator->fingerprint, UINT32_MAX);
    if (codec->version < 2)
        return;
    codec_finite_floats(codec, &progress->travelled, 1);
    codec_nonnegative(codec, &progress->length);
    codec_finite_floats(codec, progress->landmark, 2);
    codec_nonnegative(codec, &generator->late);
    CODEC_UNSIGNED(codec, &generator->catching_up, 1);
    if (generator->phase == PHASE_PARK)
        lay_out_parking(codec, &generator->parking);
}

/* It had a noise estimate, a stall detector's sums, and the measurement less the filter's pose. */
static void read_first_watchdog(Codec *codec, Watchdog *watchdog, PlanarPose pose) {
    float stall[6], measured[3];
    noise_lay_out(codec, &watchdog->noise);
    codec_finite_floats(codec, stall, 6);
    codec_finite_floats(codec, measured, 3);
    watchdog->measured =
        (PlanarPose){pose.x + measured[0], pose.y + measured[1], pose.theta + measured[2]};
    watchdog->started = true;
}

void control_loop_lay_out(Codec *codec, ControlLoop *loop) {
    LoopState *state = &loop->state;
    codec_doubles(codec, &state->command.v, 1, -100, 100);
    codec_doubles(codec, &state->command.omega, 1, -100, 100);
    filter_lay_out(codec, &state->filter);
    lay_out_generator(codec, &state->generator);
    if (codec->version >= 2) {
        watchdog_lay_out(codec, &state->watchdog);
        codec_floats(codec, &state->dead_band.v, 1, 0, 1);
        codec_floats(codec, &state->dead_band.omega, 1, 0, 1);
        CODEC_UNSIGNED(codec, &state->halted, 1);
    } else {
        read_first_watchdog(codec, &state->watchdog, state->filter.pose);
    }
    codec_finite_floats(codec, state->feedforward, 2);
    codec_floats(codec, &state->period, 1, 5e-4, 100);
    codec_floats(codec, &state->valid_for, 1, 0, 100);
    CODEC_UNSIGNED(codec, &state->calls, 2);
    CODEC_UNSIGNED(codec, &state->plan_length, NMPC_MAX_HORIZON);
    history_lay_out(codec, &state->history);
    for (size_t k = 0; k < state->plan_length; k++)
        codec_finite_floats(codec, loop->plan[k], 2);
}
