#include "handlers/exercise/rows.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_EVIDENCE = 20 /* steps of the clock, before it is judged */
};

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool groups_read(Call *call, const Table *table, size_t column, size_t rows, Groups *groups) {
    const char *const *texts = column == TABLE_NO_COLUMN ? NULL : table_texts(call, table, column);
    const char **names = call_alloc(call, texts ? rows : 1, sizeof *names);
    *groups = (Groups){names, 1, call_alloc(call, rows, sizeof(size_t))};
    if (!texts || !call_ok(call))
        return call_ok(call);
    size_t runs = 0;
    for (size_t row = 0; row < rows; row++)
        if (!row || texts[row] != texts[row - 1])
            names[runs++] = texts[row];
    qsort(names, runs, sizeof *names, compare_texts);
    for (size_t i = 1; i < runs; i++)
        if (strcmp(names[i], names[groups->count - 1]) != 0)
            names[groups->count++] = names[i];
    const char **found = names;
    for (size_t row = 0; row < rows; row++) {
        if (!row || texts[row] != texts[row - 1])
            found = bsearch(&texts[row], names, groups->count, sizeof *names, compare_texts);
        groups->of_row[row] = (size_t)(found - names);
    }
    return true;
}

typedef struct {
    const size_t *keys;
    const double *times;
} Order;

static int compare_rows(const void *left, const void *right, void *context) {
    const Order *order = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    if (order->keys && order->keys[a] != order->keys[b])
        return order->keys[a] < order->keys[b] ? -1 : 1;
    if (order->times && order->times[a] != order->times[b])
        return order->times[a] < order->times[b] ? -1 : 1;
    return (a > b) - (a < b);
}

const size_t *rows_sort(Call *call, const size_t *keys, const double *times, size_t count) {
    size_t *rows = call_alloc(call, count, sizeof *rows);
    if (!rows)
        return NULL;
    Order order = {keys, times};
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        rows[i] = i;
        sorted = sorted && compare_rows(&rows[i - 1], &rows[i], &order) < 0;
    }
    if (!sorted)
        qsort_r(rows, count, sizeof *rows, compare_rows, &order);
    return rows;
}

Recording rows_take(Recording *rest, const size_t *keys) {
    Recording first = *rest;
    first.count = 0;
    while (first.count < rest->count && keys[rest->rows[first.count]] == keys[rest->rows[0]])
        first.count++;
    rest->rows += first.count;
    rest->count -= first.count;
    return first;
}

static bool check_clock(Call *call, const Recording *recording, const Windowing *windowing) {
    size_t slow = 0;
    double example = 0, most = seconds_of(windowing->length) / MIN_WINDOW_SAMPLES;
    for (size_t i = 1; i < recording->count; i++) {
        double step = recording_time(recording, i) - recording_time(recording, i - 1);
        if (step > most) {
            slow++;
            example = step;
        }
    }
    if (recording->count <= LEAST_EVIDENCE || slow <= recording->count / 2)
        return true;
    return call_fail(
        call, STATUS_INVALID,
        "most samples are too far apart in time (%.6g s, for one) for a window of %g s "
        "to hold %d; give time in seconds, not in milliseconds or sample numbers",
        example, seconds_of(windowing->length), MIN_WINDOW_SAMPLES);
}

static double variation(const double *values, const size_t *rows, size_t count) {
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += fabs(values[rows[i]] - values[rows[i - 1]]);
    return sum;
}

/* Sorting a shuffled recording makes it smoother. Sorting two whose clocks both start at zero
 * weaves them together: a few steps back in time become very many steps back in the file. */
static bool check_weave(Call *call, const Table *table, const Recording *recording, size_t channels,
                        const char *advice) {
    size_t count = recording->count, back_in_file = 0, back_in_time = 0, restart = 0, rougher = 0;
    for (size_t i = 1; i < count; i++)
        back_in_file += recording->rows[i] < recording->rows[i - 1];
    size_t *written =
        back_in_file > LEAST_EVIDENCE ? call_alloc(call, count, sizeof *written) : NULL;
    if (!written)
        return call_ok(call);
    qsort_r(memcpy(written, recording->rows, count * sizeof *written), count, sizeof *written,
            compare_rows, &(Order){0});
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
    return call_fail(call, STATUS_INVALID,
                     "%s %zu: time goes back to %.15g and runs over the same stretch again, as if "
                     "another recording began; %s",
                     table ? "line" : "sample", table ? table_line(table, restart) : restart,
                     recording->times[restart], advice);
}

bool recording_check(Call *call, const Table *table, const Recording *recording, size_t channels,
                     const Windowing *windowing, const char *advice) {
    return check_clock(call, recording, windowing) &&
           check_weave(call, table, recording, channels, advice);
}
