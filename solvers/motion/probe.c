#include "solvers/motion/probe.h"

#include "base/clock.h"
#include "solvers/dispatch.h"

enum {
    MOST_ROUNDS = 64
};

void probe_poll(Probe *probe) {
    int64_t now = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    if (!probe->deadline_us)
        probe->deadline_us = now + probe->patience_us;
    if (now > probe->deadline_us || task_cancelled(probe->sweeper->task))
        probe->last_check = 0;
}

/* Each round spreads its eight samples over the whole move, so most contacts show in the first. */
VECTORISED bool probe_move(Probe *probe, const float *from, const float *to) {
    Sweeper *sweeper = probe->sweeper;
    float squares = 0;
    for (size_t j = 0; j < probe->joint_count; j++) {
        float travel = probe->levers[j] * (to[j] - from[j]);
        squares += travel * travel;
    }
    int rounds = (int)fminf(sqrtf(squares) / (FLOAT_LANES * probe->gap) + 1, MOST_ROUNDS);
    for (int round = 0; round < rounds; round++) {
        Floats fractions = (Floats){1, 2, 3, 4, 5, 6, 7, 8} - (float)round / (float)rounds;
        Floats joints[CHAIN_MAX_JOINTS];
        for (size_t j = 0; j < probe->joint_count; j++)
            joints[j] = from[j] + fractions * ((to[j] - from[j]) / FLOAT_LANES);
        sweeper->checks++;
        if (collision_any(sweeper->checker, &(Postures){.joints = joints}))
            return false;
    }
    return true;
}
