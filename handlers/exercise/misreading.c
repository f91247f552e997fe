#include "handlers/exercise/misreading.h"

#include "handlers/exercise/timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    LEAST_EVIDENCE = 20,      /* steps of the clock, before it is judged */
    LEAST_FAST_SAMPLES = 200, /* more than arrive in one burst, and are stamped together */
    TURN_ROWS = 200,          /* that are searched for turns */
    LONGEST_TURN = 16         /* rows */
};

static const char parting_advice[] =
    "name the column that tells them apart in subject_column or set_column";

/* The unit that would make a step of so many ticks one of 2 to 2,000 Hz. */
static const char *likely_unit(double step) {
    return step < 500 ? "ms" : step < 5e5 ? "us" : "ns";
}

static bool check_slow_clock(Call *call, const Recording *recording, const Windowing *windowing) {
    size_t slow = 0;
    double least = INFINITY, most = seconds_of(windowing->length) / MIN_WINDOW_SAMPLES;
    for (size_t i = 1; i < recording->count; i++) {
        double step = recording_time(recording, i) - recording_time(recording, i - 1);
        slow += step > most;
        least = step > most ? fmin(least, step) : least;
    }
    if (recording->count <= LEAST_EVIDENCE || slow <= recording->count / 2)
        return true;
    return call_fail(call, STATUS_INVALID,
                     "most samples are too far apart in time, at a rate of %.3g Hz or less, for a "
                     "window of %g s to hold %d. If the clock is not in seconds, give time_unit "
                     "(%s, it seems); if it counts samples, give rate",
                     1 / least, seconds_of(windowing->length), MIN_WINDOW_SAMPLES,
                     likely_unit(least));
}

/* An impossibly high rate, as when a spreadsheet counts time in days. */
static bool check_fast_clock(Call *call, const Recording *recording) {
    if (recording->count < LEAST_FAST_SAMPLES)
        return true;
    const double span =
        recording_time(recording, recording->count - 1) - recording_time(recording, 0);
    return span == 0 || (double)recording->count < MOST_RATE * span ||
           call_fail(call, STATUS_INVALID,
                     "%zu samples lie within %.3g s, so the clock is not in seconds; if it counts "
                     "days, save it as times of day, or give the sampling rate, in Hz, as rate",
                     recording->count, span);
}

static int compare_sizes(const void *left, const void *right) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static double variation(const double *values, const size_t *rows, size_t count) {
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += fabs(values[rows[i]] - values[rows[i - 1]]);
    return sum;
}

/* Sorting a shuffled recording makes it smoother. Sorting two whose clocks both start at zero
 * interleaves them: a few steps back in time become very many steps back in the file. */
static bool check_restart(Call *call, const Table *table, const Recording *recording,
                          size_t channels) {
    size_t count = recording->count, back_in_file = 0, back_in_time = 0, restart = 0, rougher = 0;
    for (size_t i = 1; i < count; i++)
        back_in_file += recording->rows[i] < recording->rows[i - 1];
    size_t *written =
        back_in_file > LEAST_EVIDENCE ? call_alloc(call, count, sizeof *written) : NULL;
    if (!written)
        return call_ok(call);
    qsort(memcpy(written, recording->rows, count * sizeof *written), count, sizeof *written,
          compare_sizes);
    for (size_t i = count - 1; i > 0; i--)
        if (recording->times[written[i]] < recording->times[written[i - 1]]) {
            back_in_time++;
            restart = written[i];
        }
    if (back_in_file <= LEAST_EVIDENCE * back_in_time)
        return true;
    for (size_t i = 0; i < channels; i++)
        rougher += variation(recording->columns[i], recording->rows, count) >
                   1.1 * variation(recording->columns[i], written, count);
    if (2 * rougher < channels)
        return true;
    TablePlace place;
    if (table)
        place = table_place(table, restart);
    else
        snprintf(place.text, sizeof place.text, "sample %zu", restart);
    return call_fail(call, STATUS_INVALID,
                     "%s: time goes back to %.15g and runs over the same stretch again, as if "
                     "another recording began; %s",
                     place.text, recording->times[restart],
                     table ? parting_advice : "send them apart");
}

bool recording_check(Call *call, const Table *table, const Recording *recording, size_t channels,
                     const Windowing *windowing) {
    return check_slow_clock(call, recording, windowing) && check_fast_clock(call, recording) &&
           check_restart(call, table, recording, channels);
}

/* True if the column's values alternate, and each row's signals are nearer to the last row with the
 * same value than to the row just before it. */
static bool takes_turns(const Table *table, size_t column, const Recording *recording,
                        size_t channels) {
    const size_t count = MIN(recording->count, TURN_ROWS), *rows = recording->rows;
    Span cells[TURN_ROWS];
    double to_last[MAX_CHANNELS] = {0}, to_own[MAX_CHANNELS] = {0};
    size_t returns = 0, smoother = 0;
    for (size_t i = 0; i < count; i++) {
        cells[i] = table_cell(table, rows[i], column);
        size_t back = 1;
        while (back <= MIN(i, LONGEST_TURN) && !spans_equal(cells[i], cells[i - back]))
            back++;
        if (back == 1 || back > MIN(i, LONGEST_TURN))
            continue;
        returns++;
        for (size_t k = 0; k < channels; k++) {
            const double *values = recording->columns[k];
            to_last[k] += fabs(values[rows[i]] - values[rows[i - 1]]);
            to_own[k] += fabs(values[rows[i]] - values[rows[i - back]]);
        }
    }
    for (size_t k = 0; k < channels; k++)
        smoother += to_last[k] > 2 * to_own[k];
    return returns > LEAST_EVIDENCE && 3 * smoother >= channels;
}

bool recording_check_turns(Call *call, const Table *table, const Recording *recording,
                           size_t channels) {
    for (size_t column = 0; recording->count > LEAST_EVIDENCE && column < table_columns(table);
         column++)
        if (!table_number_count(table, column) && takes_turns(table, column, recording, channels))
            return call_fail(call, STATUS_INVALID,
                             "the rows take turns between the values of column '%.80s'. If those "
                             "are people, %s; if they are sensors, give each its own columns",
                             table_name(table, column), parting_advice);
    return true;
}
