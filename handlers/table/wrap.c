/* Unwraps a clock that is a counter of fixed width, or the time of day. */
#include "handlers/table/clock.h"

#include <math.h>
#include <string.h>

/* In seconds: counters of 16, 24, 31 or 32 bits in ms, us or ns, and the time of day. */
static const double periods[] = {0x1p32 / 1e9, 0x1p24 / 1e6, 0x1p16 / 1e3,
                                 0x1p31 / 1e6, 0x1p32 / 1e6, 0x1p24 / 1e3,
                                 86400,        0x1p31 / 1e3, 0x1p32 / 1e3};

/* How near to its ends a counter must be seen, for a step back to be a wrap. */
static double margin_of(double period) {
    return fmin(1, period / 50);
}

/* The period of the counter, signed or not, that goes from its top to its bottom here; or 0. */
static double period_of_wrap(double before, double after) {
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        double period = periods[i], bottom = after < 0 ? -period / 2 : 0;
        double left = bottom + period - before, risen = after - bottom;
        if (left >= 0 && risen >= 0 && left + risen > 0 && left + risen <= margin_of(period))
            return period;
    }
    return 0;
}

const double *clock_unwrap(Call *call, const double *times, const size_t *keys, size_t count) {
    size_t falls = 0, wraps = 0;
    for (size_t i = 1; times && i < count; i++)
        if (times[i] < times[i - 1] && keys[i] == keys[i - 1]) {
            falls++;
            wraps += period_of_wrap(times[i - 1], times[i]) > 0;
        }
    /* In a shuffled file, some step back looks like a wrap by chance. */
    if (!wraps || falls - wraps > count / 10)
        return times;
    double *unwrapped = call_copy(call, times, count * sizeof *times), offset = 0;
    for (size_t i = 1; unwrapped && i < count; i++) {
        if (keys[i] != keys[i - 1])
            offset = 0;
        else if (times[i] < times[i - 1])
            offset += period_of_wrap(times[i - 1], times[i]);
        unwrapped[i] += offset;
    }
    return unwrapped;
}

double clock_wraps_between(double latest, double next) {
    for (size_t i = COUNT_OF(periods); i-- && periods[i] > 60;) {
        double shift = periods[i] * ceil((latest - next) / periods[i]);
        if (shift > 0 && fabs(next) < periods[i] && next + shift - latest <= margin_of(periods[i]))
            return shift;
    }
    return 0;
}
