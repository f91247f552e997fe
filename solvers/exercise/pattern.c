#include "solvers/exercise/pattern.h"

#include "base/budget.h"
#include "solvers/scalar.h"

#include <float.h>
#include <lapacke.h>

#define FLOOR_FRACTION 0.02 /* of a channel's mean deviation; below a 57-fold unit error */
#define COARSE_FRACTION                                                                            \
    0.1 /* likewise: the motion that may hide below a coarse channel's last digit */
/* Standard deviations, in ln units, that are added for an unseen wearer however alike the training
 * subjects were: to each channel alone, and to all together. */
#define OWN_SPREAD 0.15
#define VIGOUR_SPREAD 0.4
#define HISTORY_GAIN 0.3F /* the newest window's weight in the evidence */
#define LONE_WEIGHT 0.7F  /* weight of one window's evidence against the average's */
#define TRAINING_MARGIN 1.4F
/* Lower bounds of the limits. A unit error shifts a channel by ln 9.81 = 2.3 or more. */
#define AXIS_LIMIT 1.7
#define SENSOR_LIMIT 1.4
#define DISTANCE_LIMIT 1.3
/* Widens a limit in two cases: an axis that moves too little, which the wearer may have rotated out
 * of the movement; and a sensor that moves too much while the body rests, which is mostly noise. */
#define LENIENCE 1.4F

typedef struct {
    float value;    /* how far off it is in ln units; for the whole, the RMS Mahalanobis distance */
    float surprise; /* the squared distance that this alone explains */
    size_t channel;
} Test;

static float log_deviation(const Pattern *pattern, size_t channel, float deviation) {
    return logf((deviation > 0 ? deviation : pattern->unseen[channel]) + pattern->floors[channel]);
}

static void measure_departure(const Pattern *pattern, size_t count, const float *deviations,
                              float *departure) {
    for (size_t i = 0; i < count; i++)
        departure[i] = log_deviation(pattern, i, deviations[i]) - pattern->centre[i];
}

/* The likeliest common shift of `axes` channels, `stride` apart, given all the others. */
static Test test_shift(const Pattern *pattern, size_t count, const float *pull, size_t first,
                       size_t axes, size_t stride) {
    float sum = 0, weight = 0;
    for (size_t i = first; i < first + axes * stride; i += stride) {
        sum += pull[i];
        for (size_t j = first; j < first + axes * stride; j += stride)
            weight += pattern->precision[i * count + j];
    }
    return (Test){sum / weight, sum * sum / weight, first};
}

static void run_tests(const Pattern *pattern, Channels channels, const float *departure,
                      Test *tests) {
    size_t count = motion_channels(channels);
    float pull[MAX_CHANNELS], distance = 0;
    kernel_multiply(&(Product){1, count, count, {departure, count, 1}, pattern->precision, NULL, 0},
                    pull);
    for (size_t i = 0; i < count; i++) {
        tests[i] = test_shift(pattern, count, pull, i, 1, 1);
        distance += pull[i] * departure[i];
    }
    for (size_t i = 0; i < channels.triads; i++)
        tests[count + i] = test_shift(pattern, count, pull, i, 3, channels.triads);
    tests[count + channels.triads] = (Test){sqrtf(fmaxf(distance, 0) / (float)count), 0, 0};
}

static const float *row_of(const PatternExamples *examples, const float *table, size_t index) {
    return table + examples->rows[index] * examples->stride;
}

static void learn_centre(Pattern *pattern, size_t count, const PatternExamples *examples) {
    for (size_t i = 0; i < count; i++) {
        double sum = 0, logs = 0, rows = (double)examples->count;
        bool coarse = false;
        for (size_t row = 0; row < examples->count; row++) {
            float deviation = row_of(examples, examples->recorded, row)[i];
            sum += deviation;
            coarse = coarse || deviation == 0;
        }
        pattern->unseen[i] = coarse ? (float)(COARSE_FRACTION * sum / rows) : 0;
        /* The networks ignore a channel that was dead all through training, and so does this. */
        pattern->floors[i] =
            sum > 0 ? fmaxf((float)(FLOOR_FRACTION * sum / rows), FLT_MIN) : FLT_MAX / 2;
        for (size_t row = 0; row < examples->count; row++)
            logs += log_deviation(pattern, i, row_of(examples, examples->recorded, row)[i]);
        pattern->centre[i] = (float)(logs / rows);
    }
}

static bool learn_precision(Pattern *pattern, size_t count, const PatternExamples *examples) {
    double *matrix =
        budget_calloc(count * count + 1, sizeof *matrix); /* its lower triangle, by rows */
    if (!matrix)
        return false;
    for (size_t row = 0; row < examples->count; row++) {
        float departure[MAX_CHANNELS];
        measure_departure(pattern, count, row_of(examples, examples->remounted, row), departure);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j <= i; j++)
                matrix[i * count + j] += (double)departure[i] * departure[j];
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            matrix[i * count + j] = matrix[i * count + j] / (double)examples->count +
                                    square(VIGOUR_SPREAD) + (i == j ? square(OWN_SPREAD) : 0);
    /* The added spreads make it positive definite, so neither call can fail. */
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)count, matrix, (int)count);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (int)count, matrix, (int)count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            pattern->precision[i * count + j] = pattern->precision[j * count + i] =
                (float)matrix[i * count + j];
    budget_free(matrix);
    return true;
}

static void learn_limits(Pattern *pattern, Channels channels, const PatternExamples *examples) {
    size_t count = motion_channels(channels), whole = pattern_test_count(channels) - 1;
    /* Prediction error for a new person, given a mean estimated from few subjects. */
    double doubt = sqrt(1 + 1 / (double)examples->subjects);
    for (size_t i = 0; i < whole; i++)
        pattern->limits[i] = (float)(doubt * (i < count ? AXIS_LIMIT : SENSOR_LIMIT));
    /* A distance over few channels scatters more. */
    pattern->limits[whole] = (float)(doubt * (DISTANCE_LIMIT + 2 / sqrt((double)count)));
    for (size_t row = 0; row < examples->count; row++) {
        float departure[MAX_CHANNELS];
        Test tests[MAX_PATTERN_TESTS];
        measure_departure(pattern, count, row_of(examples, examples->recorded, row), departure);
        run_tests(pattern, channels, departure, tests);
        for (size_t i = 0; i <= whole; i++)
            pattern->limits[i] =
                fmaxf(pattern->limits[i], TRAINING_MARGIN * LONE_WEIGHT * fabsf(tests[i].value));
    }
}

bool pattern_learn(Pattern *pattern, Channels channels, const PatternExamples *examples) {
    learn_centre(pattern, motion_channels(channels), examples);
    if (!learn_precision(pattern, motion_channels(channels), examples))
        return false;
    learn_limits(pattern, channels, examples);
    return true;
}

/* Names the channel or triad that best explains a departure, whether or not a test fails. */
static Verdict judge_departure(const Pattern *pattern, Channels channels, const float *departure,
                               bool resting) {
    Test tests[MAX_PATTERN_TESTS];
    run_tests(pattern, channels, departure, tests);
    size_t whole = pattern_test_count(channels) - 1, best = 0;
    bool shifted = false;
    for (size_t i = 0; i < whole; i++) {
        bool lenient = tests[i].value > 0 ? resting : i < 3 * channels.triads;
        shifted = shifted || fabsf(tests[i].value) > pattern->limits[i] * (lenient ? LENIENCE : 1);
        best = tests[i].surprise > tests[best].surprise ? i : best;
    }
    Fault shift = tests[best].value > 0 ? FAULT_TOO_LIVELY : FAULT_TOO_STILL;
    bool refused = shifted || tests[whole].value > pattern->limits[whole];
    return (Verdict){refused ? WINDOW_OUT_OF_RANGE : WINDOW_OK, shifted ? shift : FAULT_UNFAMILIAR,
                     tests[best].channel};
}

Verdict pattern_judge(const Pattern *pattern, Channels channels, const float *deviations,
                      bool resting, float *history) {
    float departure[MAX_CHANNELS];
    measure_departure(pattern, motion_channels(channels), deviations, departure);
    for (size_t i = 0; i < motion_channels(channels); i++) {
        history[i] += HISTORY_GAIN * (departure[i] - history[i]);
        departure[i] *= LONE_WEIGHT;
    }
    Verdict now = judge_departure(pattern, channels, departure, resting);
    Verdict lately = judge_departure(pattern, channels, history, resting);
    return lately.status == WINDOW_OK ? now : lately;
}
