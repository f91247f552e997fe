#include "solvers/exercise/counters.h"

#include "base/common.h"
#include "solvers/statistics.h"

#include <string.h>

static const char *const counting_words[] = {
    "counter",    "frame", "id",      "idx", "index",     "packet", "rep",
    "repetition", "seq",   "session", "set", "timestamp", "trial",  "window"};

/* Whether a value comes back after the column has left it, as any measurement's does. */
static bool has_recurrence(const double *values, const Recording *recording, double *scratch) {
    size_t runs = 0;
    for (size_t i = 0; i < recording->count; i++)
        if (!runs || values[recording->rows[i]] != scratch[runs - 1])
            scratch[runs++] = values[recording->rows[i]];
    statistics_sort(scratch, runs);
    for (size_t i = 1; i < runs; i++)
        if (scratch[i] == scratch[i - 1])
            return true;
    return false;
}

bool column_is_counter(const char *name, const double *values, const Series *series, size_t count,
                       double *scratch) {
    size_t steps = 0, ones = 0, falls = 0;
    bool whole = true, timed = series->recording.times;
    for (const Series *one = series; one < series + count; one++)
        for (size_t i = 0; i < one->recording.count; i++) {
            const size_t *row = one->recording.rows + i;
            double value = values[row[0]], step = i ? value - values[row[-1]] : 0;
            whole = whole && value == floor(value);
            steps += i > 0;
            ones += step == 1;
            falls += step < 0;
            if (!whole && falls)
                return false;
        }
    /* A second clock, or a setting such as the load. A table of vectors may be sorted by one. */
    if (!whole)
        return timed || strcasestr(name, "time");
    if (channel_name_has_word(name, counting_words, COUNT_OF(counting_words)) ||
        ones > steps - steps / 5)
        return true;
    for (size_t i = 0; i < count; i++)
        if (has_recurrence(values, &series[i].recording, scratch))
            return false;
    return true;
}
