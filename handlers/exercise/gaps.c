#include "handlers/exercise/gaps.h"

#include "solvers/dispatch.h"

#include <sys/param.h>

enum {
    PERIOD_READINGS = 256, /* that a channel's period is measured over */
    FEW_ROWS = 20          /* a live batch this short may fall between a slow sensor's readings */
};

static const double bridged_periods = 2.5; /* one lost reading, with some jitter */
static const double longest_bridge_s = 2;

static size_t count_readings(const Recording *recording, const double *values) {
    size_t count = 0;
    for (size_t i = 0; i < recording->count; i++)
        count += !isnan(values[recording->rows[i]]);
    return count;
}

/* The index of the first reading from `index` on, or the count. */
static size_t next_reading(const Recording *recording, const double *values, size_t index) {
    while (index < recording->count && isnan(values[recording->rows[index]]))
        index++;
    return index;
}

/* With a single reading, the whole recording's length. */
static double period_of(const Recording *recording, const double *values) {
    size_t first = next_reading(recording, values, 0), last = first, steps = 0;
    for (size_t next; steps < PERIOD_READINGS &&
                      (next = next_reading(recording, values, last + 1)) < recording->count;
         steps++)
        last = next;
    return steps ? (recording_time(recording, last) - recording_time(recording, first)) /
                       (double)steps
                 : recording_time(recording, recording->count - 1) - recording_time(recording, 0);
}

/* Linearly between two readings that are near each other; past the ends, for one period. */
static void interpolate(const Recording *recording, double *values) {
    const size_t count = recording->count, *rows = recording->rows;
    const double bridge = fmin(bridged_periods * period_of(recording, values), longest_bridge_s);
    for (size_t start = 0, end; start < count; start = end + 1) {
        end = next_reading(recording, values, start);
        if (end == start || end - start == count)
            continue;
        size_t before = start ? start - 1 : end, after = end < count ? end : before;
        double from = recording_time(recording, before),
               span = recording_time(recording, after) - from;
        for (size_t i = start; i < end && span <= bridge; i++) {
            double offset = recording_time(recording, i) - from;
            if (span > 0)
                values[rows[i]] = values[rows[before]] +
                                  offset / span * (values[rows[after]] - values[rows[before]]);
            else if (fabs(offset) <= bridge / 2)
                values[rows[i]] = values[rows[before]];
        }
    }
}

typedef struct {
    double *values[MAX_CHANNELS]; /* NULL for a channel that lacks nothing */
    size_t channels;
    size_t *kept, kept_count;
    size_t lost, lacking; /* rows left out, and a channel that one of them lacked */
} Closing;

static void close_recording(Closing *closing, const Recording *recording) {
    size_t fastest = 0, most = 0;
    for (size_t i = 0; i < closing->channels; i++) {
        size_t count =
            closing->values[i] ? count_readings(recording, closing->values[i]) : recording->count;
        fastest = count > most ? i : fastest;
        most = MAX(most, count);
    }
    for (size_t i = 0; i < closing->channels; i++)
        if (closing->values[i] && i != fastest)
            interpolate(recording, closing->values[i]);
    for (const size_t *row = recording->rows; row < recording->rows + recording->count; row++) {
        size_t whole = 0;
        while (whole < closing->channels &&
               !(closing->values[whole] && isnan(closing->values[whole][*row])))
            whole++;
        if (whole == closing->channels) {
            closing->kept[closing->kept_count++] = *row;
        } else if (!closing->values[fastest] || !isnan(closing->values[fastest][*row])) {
            closing->lost++;
            closing->lacking = whole;
        }
    }
}

VECTORISED static bool has_nan(const double *values, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += isnan(values[i]) != 0;
    return found;
}

bool gaps_close(Call *call, Recording *all, const size_t *keys, const double **columns,
                const char *const *names, size_t channels, size_t rows, const Table *table,
                const size_t *places) {
    Closing closing = {.channels = channels};
    bool any = false;
    for (size_t i = 0; i < channels && call_ok(call); i++)
        if (table ? table_number_count(table, places[i]) < rows : has_nan(columns[i], rows)) {
            columns[i] = closing.values[i] = call_copy(call, columns[i], rows * sizeof(double));
            any = true;
        }
    closing.kept = any ? call_alloc(call, all->count, sizeof *closing.kept) : NULL;
    if (!closing.kept || !call_ok(call))
        return call_ok(call);
    for (Recording rest = *all; rest.count;) {
        Recording recording = rows_take(&rest, keys);
        close_recording(&closing, &recording);
    }
    if (!closing.kept_count && all->count > FEW_ROWS)
        return call_fail(call, STATUS_INVALID,
                         "no sample is whole: '%.80s' has no readings at the times of the other "
                         "channels; check that the sensors share one clock",
                         names[closing.lacking]);
    if (closing.lost)
        call_warn(call, "%zu samples lack a channel, such as '%.80s', and count as gaps",
                  closing.lost, names[closing.lacking]);
    all->rows = closing.kept;
    all->count = closing.kept_count;
    return true;
}
