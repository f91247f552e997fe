/* Catches an archive whose files hold different sensors under the same column names. Each file
 * would otherwise be taken as a set. */
#include "handlers/exercise/misreading.h"

#include "solvers/scalar.h"

#include <stdio.h>
#include <stdlib.h>

static const double least_dated_s = 1e9;    /* since 1970 */
static const double same_span_share = 0.02; /* of its length, at either end */
static const double unlike_ratio = 4;       /* of two files' signal levels */

/* The time that one file covers. */
typedef struct {
    size_t file, owner;
    double start, end;
} Stretch;

typedef struct {
    Stretch *items;
    size_t count;
} Stretches;

static bool is_dated(const Stretch *stretch) {
    return stretch->start > least_dated_s;
}

/* Undated clocks all start near zero, so there the end says more. */
static int compare_stretches(const void *left, const void *right) {
    const Stretch *a = left, *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    const double first = is_dated(a) ? a->start : a->end, second = is_dated(b) ? b->start : b->end;
    return first != second ? (first > second) - (first < second)
                           : (a->file > b->file) - (a->file < b->file);
}

/* Of the files that have the channel, sorted so that simultaneous ones are neighbours. */
static Stretches list_stretches(Call *call, const Table *table, const double *times,
                                const size_t *owners, size_t channel) {
    Stretches list = {call_alloc(call, table_file_count(table), sizeof *list.items), 0};
    if (!list.items)
        return list;
    for (size_t file = 0; file < table_file_count(table); file++) {
        size_t first = table_file_start(table, file), end = table_file_start(table, file + 1);
        while (first < end && isnan(times[first]))
            first++;
        while (first < end && isnan(times[end - 1]))
            end--;
        if (first < end && table_file_has(table, file, channel))
            list.items[list.count++] = (Stretch){file, owners[first], times[first], times[end - 1]};
    }
    qsort(list.items, list.count, sizeof *list.items, compare_stretches);
    return list;
}

/* One person cannot do two sets at once. Only a clock that tells the date shows that. */
static bool are_simultaneous(const Stretch *a, const Stretch *b) {
    return a->owner == b->owner && is_dated(a) &&
           fmin(a->end, b->end) - b->start > (a->end - a->start) / 2;
}

/* As two sensors of one recording have, but so do sets that were recorded for a fixed time. */
static bool have_same_span(const Stretch *a, const Stretch *b) {
    const double slack = same_span_share * (a->end - a->start);
    return a->owner == b->owner && !is_dated(a) && fabs(a->start - b->start) < slack &&
           fabs(a->end - b->end) < slack;
}

typedef struct {
    char text[600];
} Doubt;

static Doubt describe_doubt(const Table *table, size_t a, size_t b, size_t channel,
                            const char *sign) {
    const size_t names = table_find(table, "file");
    const bool same_name = names != TABLE_NO_COLUMN &&
                           spans_equal(table_cell(table, table_file_start(table, a), names),
                                       table_cell(table, table_file_start(table, b), names));
    Doubt doubt;
    snprintf(doubt.text, sizeof doubt.text,
             "the files '%.120s' and '%.120s' %s, and both have '%.60s'. If they are two sensors, "
             "give their columns different names; if two people, give subject_column; if two "
             "sets, give set_column: %s",
             table_file_path(table, a), table_file_path(table, b), sign, table_name(table, channel),
             same_name ? "folder" : "file");
    return doubt;
}

static bool refuse_files(Call *call, const Table *table, size_t a, size_t b, size_t channel,
                         const char *sign) {
    return call_fail(call, STATUS_INVALID, "%s", describe_doubt(table, a, b, channel, sign).text);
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

/* Files that lack the channel show that the sensors have names of their own. */
static bool all_have(const Table *table, size_t channel) {
    for (size_t file = 0; file < table_file_count(table); file++)
        if (!table_file_has(table, file, channel))
            return false;
    return true;
}

bool files_check(Call *call, const Table *table, const double *times, const size_t *owners,
                 size_t channel) {
    static const char accelerometer[] = "acc accel accelerometer acceleration",
                      gyroscope[] = "gyr gyro gyroscope";
    const size_t a = find_sensor_file(table, channel, accelerometer, gyroscope),
                 b = find_sensor_file(table, channel, gyroscope, accelerometer);
    if (a != SIZE_MAX && b != SIZE_MAX)
        return refuse_files(call, table, a, b, channel, "are named for different sensors");
    const Stretches list = list_stretches(call, table, times, owners, channel);
    size_t twins = 0, first = 0;
    for (size_t i = 1; i < list.count; i++) {
        const Stretch *earlier = &list.items[i - 1], *later = &list.items[i];
        if (are_simultaneous(earlier, later))
            return refuse_files(call, table, earlier->file, later->file, channel,
                                "cover the same time");
        if (have_same_span(earlier, later) && !twins++)
            first = i;
    }
    /* With several sensors every file has a twin; among many sets a few match by chance. */
    if (twins && 2 * twins >= list.count && all_have(table, channel))
        call_warn(call, "each file is taken as a set, but %s",
                  describe_doubt(table, list.items[first - 1].file, list.items[first].file, channel,
                                 "start and end together")
                      .text);
    return call_ok(call);
}

/* Summed over the channels. */
typedef struct {
    double steady, moving; /* squared mean, and variance */
} Power;

static Power power_of(const Table *table, size_t file, const double *const *columns, size_t count) {
    Power power = {0};
    for (size_t k = 0; k < count; k++) {
        double readings = 0, mean = 0, squares = 0;
        for (size_t row = table_file_start(table, file); row < table_file_start(table, file + 1);
             row++) {
            const double value = columns[k][row], offset = value - mean;
            if (isnan(value))
                continue;
            mean += offset / ++readings;
            squares += offset * (value - mean);
        }
        power.steady += square(mean);
        power.moving += squares / fmax(readings, 1);
    }
    return power;
}

/* They differ in scale, or one has a steady part such as gravity, which the other lacks. */
static bool are_unlike(Power a, Power b) {
    const double ratio = square(unlike_ratio);
    return a.steady + a.moving > ratio * (b.steady + b.moving) ||
           (a.steady > a.moving && b.moving > ratio * b.steady);
}

bool files_check_alike(Call *call, const Table *table, const Recording *all, const size_t *owners,
                       size_t channel, size_t count) {
    if (!all_have(table, channel))
        return true;
    const Stretches list = list_stretches(call, table, all->times, owners, channel);
    size_t unlike = 0, first = 0;
    for (size_t i = 1; i < list.count; i++) {
        if (!have_same_span(&list.items[i - 1], &list.items[i]))
            continue;
        const Power a = power_of(table, list.items[i - 1].file, all->columns, count),
                    b = power_of(table, list.items[i].file, all->columns, count);
        if ((are_unlike(a, b) || are_unlike(b, a)) && !unlike++)
            first = i;
    }
    if (!unlike || 4 * unlike < list.count)
        return call_ok(call);
    return refuse_files(call, table, list.items[first - 1].file, list.items[first].file, channel,
                        "start and end together with signals of different kinds");
}
