#include "handlers/exercise/misreading.h"

#include "handlers/exercise/timing.h"
#include "solvers/scalar.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    LEAST_EVIDENCE = 20,       /* steps of the clock, before it is judged */
    LEAST_HASTY_SAMPLES = 200, /* more than arrive in one burst, and are stamped together */
    TURN_ROWS = 200,           /* that are searched for turns */
    LONGEST_TURN = 16          /* rows */
};

static const double least_dated_s = 1e9; /* since 1970 */

static const char parting_advice[] =
    "name the column that tells them apart in subject_column or set_column";

/* The unit that would make a step of so many ticks one of 2 to 2,000 Hz. */
static const char *likely_unit(double step) {
    return step < 500 ? "ms" : step < 5e5 ? "us" : "ns";
}

static bool check_clock(Call *call, const Recording *recording, const Windowing *windowing) {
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

/* A spreadsheet counts time in days. */
static bool check_haste(Call *call, const Recording *recording) {
    if (recording->count < LEAST_HASTY_SAMPLES)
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
 * weaves them together: a few steps back in time become very many steps back in the file. */
static bool check_weave(Call *call, const Table *table, const Recording *recording,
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
    return check_clock(call, recording, windowing) && check_haste(call, recording) &&
           check_weave(call, table, recording, channels);
}

/* A text keeps coming back, and its rows lie nearer to each other than to those between them. */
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

typedef struct {
    size_t file, owner;
    double start, end;
} Stretch;

static int compare_stretches(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : compare_sizes(&a->file, &b->file);
}

static bool refuse_files(Call *call, const Table *table, size_t a, size_t b, size_t channel,
                         const char *sign) {
    return call_fail(call, STATUS_INVALID,
                     "the files '%.120s' and '%.120s' %s, and both have '%.60s'. If they are two "
                     "sensors, give their columns different names; if two people, give "
                     "subject_column; if two sets, give set_column: file",
                     table_file_path(table, a), table_file_path(table, b), sign,
                     table_name(table, channel));
}

/* One person cannot do two sets at once. Only a clock that tells the date shows that. */
static bool check_overlap(Call *call, const Table *table, const double *times, const size_t *owners,
                          size_t channel, Stretch *stretches) {
    size_t count = 0;
    for (size_t file = 0; file < table_file_count(table); file++) {
        size_t first = table_file_start(table, file), end = table_file_start(table, file + 1);
        while (first < end && isnan(times[first]))
            first++;
        while (first < end && isnan(times[end - 1]))
            end--;
        if (first < end && times[first] > least_dated_s && table_file_has(table, file, channel))
            stretches[count++] = (Stretch){file, owners[first], times[first], times[end - 1]};
    }
    qsort(stretches, count, sizeof *stretches, compare_stretches);
    for (size_t i = 1; i < count; i++) {
        const Stretch *a = &stretches[i - 1], *b = &stretches[i];
        if (a->owner == b->owner && fmin(a->end, b->end) - b->start > (a->end - a->start) / 2)
            return refuse_files(call, table, a->file, b->file, channel, "cover the same time");
    }
    return true;
}

static size_t find_sensor_file(const Table *table, size_t channel, const char *own,
                               const char *other) {
    for (size_t file = 0; file < table_file_count(table); file++) {
        Span path = span_of_text(table_file_path(table, file));
        if (table_file_has(table, file, channel) && name_is_made_of(path, own, NULL) &&
            !name_is_made_of(path, other, NULL))
            return file;
    }
    return SIZE_MAX;
}

bool files_check(Call *call, const Table *table, const double *times, const size_t *owners,
                 size_t channel) {
    static const char accelerometer[] = "acc accel accelerometer acceleration",
                      gyroscope[] = "gyr gyro gyroscope";
    const size_t a = find_sensor_file(table, channel, accelerometer, gyroscope),
                 b = find_sensor_file(table, channel, gyroscope, accelerometer);
    if (a != SIZE_MAX && b != SIZE_MAX)
        return refuse_files(call, table, a, b, channel, "are named for different sensors");
    Stretch *stretches = call_alloc(call, table_file_count(table), sizeof *stretches);
    return stretches && check_overlap(call, table, times, owners, channel, stretches);
}

/* Von Neumann's ratio of squared steps to variance, which is 2 for rows in no order. */
bool recording_is_smooth(const Recording *recording, size_t channels) {
    size_t smooth = 0;
    for (size_t k = 0; k < channels && recording->count > LEAST_EVIDENCE; k++) {
        const double *values = recording->columns[k];
        double mean = 0, spread = 0, steps = 0;
        for (size_t i = 0; i < recording->count; i++) {
            double value = values[recording->rows[i]], offset = value - mean;
            mean += offset / (double)(i + 1);
            spread += offset * (value - mean);
            steps += i ? square(value - values[recording->rows[i - 1]]) : 0;
        }
        smooth += steps < spread;
    }
    return 2 * smooth >= channels;
}
