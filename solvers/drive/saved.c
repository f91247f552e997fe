/* A loop's state as bytes: the LoopState up to the last command in its history, then the plan.
 */
#include "solvers/drive/control_loop.h"

#include <string.h>

#define FIXED_SIZE offsetof(LoopState, history.sent)

static const double largest = 1e30;

size_t control_loop_save(const ControlLoop *loop, void *bytes) {
    const LoopState *state = &loop->state;
    size_t size = FIXED_SIZE + state->history.count * sizeof(Sent);
    size_t plan_size = state->plan_length * sizeof loop->plan[0];
    memcpy(mempcpy(bytes, state, size), loop->plan, plan_size);
    return size + plan_size;
}

static bool within(double value, double low, double high) {
    return value >= low && value <= high;
}

/* `size` bytes that hold nothing but floats. */
static bool floats_are_sane(const void *bytes, size_t size) {
    bool sane = true;
    for (size_t at = 0; at < size; at += sizeof(float)) {
        float value;
        memcpy(&value, (const char *)bytes + at, sizeof value);
        sane &= fabsf(value) <= largest;
    }
    return sane;
}

#define MEMBERS_ARE_SANE(state, first, end)                                                        \
    floats_are_sane((const char *)(state) + offsetof(LoopState, first),                            \
                    offsetof(LoopState, end) - offsetof(LoopState, first))

static bool is_sane(const LoopState *state) {
    const PoseFilter *filter = &state->filter;
    const ReferenceGenerator *generator = &state->generator;
    double doubles = fabs(state->command.v) + fabs(state->command.omega) + fabs(filter->pose.x) +
                     fabs(filter->pose.y) + fabs(filter->pose.theta);
    return doubles <= largest && MEMBERS_ARE_SANE(state, filter.gain_v, generator) &&
           MEMBERS_ARE_SANE(state, generator.share, generator.phase) &&
           MEMBERS_ARE_SANE(state, noise, calls) &&
           floats_are_sane(state->history.sent, state->history.count * sizeof(Sent)) &&
           within(filter->gain_v, 0.1, 10) && within(filter->gain_omega, 0.1, 10) &&
           within(generator->cursor.offset, -1, largest) &&
           within(generator->cursor.speed, 0, largest) && within(generator->share, 0, 1) &&
           generator->phase < PHASES && within(state->period, 5e-4, 100) &&
           within(state->valid_for, 0, 100) && within(state->calls, 1, 2);
}

bool control_loop_restore(ControlLoop *loop, const void *bytes, size_t size) {
    LoopState *state = &loop->state;
    if (size < FIXED_SIZE)
        return false;
    memcpy(state, bytes, FIXED_SIZE);
    size_t sent_size = state->history.count * sizeof(Sent);
    size_t plan_size = state->plan_length * sizeof loop->plan[0];
    if (state->history.count > HISTORY_CAPACITY || state->plan_length > NMPC_MAX_HORIZON ||
        size != FIXED_SIZE + sent_size + plan_size)
        return false;
    memcpy(state->history.sent, (const char *)bytes + FIXED_SIZE, sent_size);
    memcpy(loop->plan, (const char *)bytes + FIXED_SIZE + sent_size, plan_size);
    return is_sane(state) && floats_are_sane(loop->plan, plan_size);
}
