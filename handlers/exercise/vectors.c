#include "handlers/exercise/vectors.h"

#include "solvers/scalar.h"

#include <string.h>

enum {
    LEAST_RUN = 20 /* consecutive rows of one label; fewer make no recording */
};

static const char advice[] = "give the sampling rate, in Hz, as rate, or name the clock in "
                             "time_column; if each row is a ready-made feature vector, give "
                             "vectors: true";

/* Whether most channels change little from row to row. Von Neumann's ratio of squared steps to
 * variance is 2 for rows in random order, and under 1 counts as smooth. */
static bool is_smooth(const Recording *recording, size_t channels) {
    size_t smooth = 0;
    for (size_t k = 0; k < channels && recording->count > LEAST_RUN; k++) {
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

static bool is_mostly_smooth(const Labelled *data, size_t count) {
    size_t smooth_rows = 0;
    for (size_t i = 0; i < data->series_count; i++)
        if (is_smooth(&data->series[i].recording, count))
            smooth_rows += data->series[i].recording.count;
    return 2 * smooth_rows > table_rows(data->table);
}

/* A quarter of the columns will do. */
static bool is_named_for_statistics(const Labelled *data, size_t count) {
    static const char *const statistics[] = {
        "mean", "avg", "std", "sd",     "var",  "min",  "max",    "range",  "rms",
        "mad",  "iqr", "fft", "median", "corr", "skew", "energy", "stddev", "deviation"};
    size_t named = 0;
    for (size_t i = 0; i < count; i++)
        named += channel_name_has_word(data->channels[i], statistics, COUNT_OF(statistics));
    return 4 * named >= count;
}

/* Half of the columns come in x, y and z, or bear a sensor's name. */
static bool is_named_for_sensors(const Labelled *data, size_t count) {
    size_t named = 0;
    for (size_t i = 0; i < count; i++)
        named += name_is_made_of(span_of_text(data->channels[i]),
                                 "emg semg ch channel sensor adc acc accel gyr gyro", NULL);
    const char *names[MAX_CHANNELS];
    memcpy(names, data->channels, count * sizeof *names);
    return 2 * named >= count || 6 * channels_arrange(names, count).triads >= count;
}

static bool labels_come_in_runs(const Labelled *data) {
    const size_t rows = table_rows(data->table), *labels = data->labels.of_row;
    size_t runs = 1;
    for (size_t row = 1; row < rows; row++)
        runs += labels[row] != labels[row - 1];
    return rows >= LEAST_RUN * runs;
}

static const char *find_possible_clock(const Table *table) {
    for (size_t column = 0; column < table_columns(table); column++)
        if (strcasestr(table_name(table, column), "time"))
            return table_name(table, column);
    return NULL;
}

void vectors_check(Call *call, const Labelled *data, size_t count) {
    const bool may_be_raw = count <= MAX_CHANNELS && !is_named_for_statistics(data, count);
    const char *clock = find_possible_clock(data->table);
    if (may_be_raw && (is_named_for_sensors(data, count) || is_mostly_smooth(data, count)))
        call_fail(call, STATUS_INVALID,
                  "the table has no clock, but its rows look like raw samples; %s", advice);
    else if (clock)
        call_warn(call,
                  "the table has no column 'time', so each row is taken as a ready-made feature "
                  "vector; if '%.80s' is the clock of raw samples, name it in time_column",
                  clock);
    /* Noisy samples, such as EMG, look just like vectors that are sorted by label. */
    else if (may_be_raw && labels_come_in_runs(data))
        call_warn(call,
                  "the table has no clock, so its rows are taken as feature vectors, but they "
                  "could be raw samples; if so, %s",
                  advice);
}
