/* Clocks, in microseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECONDS INT64_C(1000000) /* in a second */

static inline int64_t clock_read_us(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * MICROSECONDS + now.tv_nsec / 1000;
}

static inline int64_t clock_steady_us(void) {
    return clock_read_us(CLOCK_MONOTONIC);
}

static inline int64_t clock_epoch_us(void) {
    return clock_read_us(CLOCK_REALTIME);
}
