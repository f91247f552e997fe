#include "solvers/drive/stall.h"

#include "solvers/scalar.h"

static const double patience = 0.75; /* s; longer than a motor takes to start */
static const double least_distance = 0.003, least_turn = 0.04; /* m and rad worth judging */

/* A noisier sensor needs a longer look. */
static void observe(StallChannel *channel, double expected, double measured, double elapsed,
                    double noise, double least) {
    double window = clamp(0.25 + 70 * noise, 0, 2), kept = window / (window + elapsed);
    channel->expected = (float)(kept * (channel->expected + expected));
    channel->measured = (float)(kept * (channel->measured + measured));
    double asked = fabsf(channel->expected), share = channel->measured / channel->expected;
    bool blocked = channel->stalled >= patience;
    bool moves = blocked ? share > 0.5 && share * asked > 3 * noise : share > 0.3;
    if (!(asked > least) || moves)
        channel->stalled = 0;
    else if (!blocked && asked > 4 * noise)
        channel->stalled += (float)elapsed;
}

void stall_observe(Stall *stall, PlanarPose expected, PlanarPose measured, double elapsed,
                   Noise noise) {
    bool drove = stall->driving.stalled < patience;
    observe(&stall->driving, expected.x, measured.x, elapsed, noise.position, least_distance);
    observe(&stall->turning, expected.theta, measured.theta, elapsed, noise.heading, least_turn);
    if (!drove && stall->driving.stalled == 0)
        stall->turning = (StallChannel){0};
}

bool stall_is_blocked(const Stall *stall) {
    return stall->driving.stalled >= patience || stall->turning.stalled >= patience;
}
