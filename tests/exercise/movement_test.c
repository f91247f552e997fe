/* The grid, the features that are measured on it, smoothing and the counter, each alone. */
#include "tests/support/check.h"

#include "solvers/exercise/smoothing.h"

#include <string.h>

static void cells_hold_a_ramp_whatever_the_rate(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 20; trial++) {
        Random random = random_stream(1, trial);
        float values[(2 + TRACE_CELLS) * 2];
        Trace trace = {2, 100, &(TracePosition){0}, values};
        trace_restart(&trace, 0, (float[]){0, 0.3F});
        for (Ticks time = 0; time < 20000;) {
            time += 1 + (Ticks)random_below(&random, 30 * (trial + 1));
            float sample[] = {(float)time / 100, 0.3F};
            while (trace_fill_cell(&trace, time, sample, time)) {
                int64_t cell = trace.position->next_cell - 1;
                assert_near(trace_cell(&trace, cell)[0], (double)cell + 0.5, 1e-3);
                assert_near(trace_cell(&trace, cell)[1], 0.3F, 0);
            }
            trace_arrive(&trace, time, sample);
            assert_int_equal(trace.position->next_cell, time / 100);
        }
    }
}

/* x and y go twice round a circle, and z is still. */
static void a_circle_has_a_known_shape(void **state) {
    (void)state;
    float cells[3 * WINDOW_CELLS + TRACE_SLACK] = {0};
    double pace = 4 * M_PI / WINDOW_CELLS;
    for (size_t t = 0; t < WINDOW_CELLS; t++)
        memcpy(cells + 3 * t,
               (float[]){3 * (float)cos(pace * (double)t), 3 * (float)sin(pace * (double)t), 4},
               3 * sizeof *cells);
    WindowShape shape;
    shape_measure((Channels){3, 1}, cells, &shape);
    assert_near(shape.axes.autocorrelation[2][0], cos(10 * pace), 0.1);
    assert_near(shape.axes.skew[0], 0, 1e-4);
    assert_near(shape.lead[0], 2 * sin(3 * pace), 1e-3);
    assert_near(shape.lead[1], 0, 0);
    assert_near(shape.norm_low[0], 5, 1e-5);
    assert_near(shape.norm_high[0], 5, 1e-5);
}

static void measure(FeatureSet set, const float *samples, const float *signs, float *features) {
    float tally[MAX_TALLY] = {0}, cells[WINDOW_CELLS * MAX_CHANNELS + TRACE_SLACK] = {0};
    float sample[MAX_CHANNELS];
    size_t width = motion_channels(set.channels);
    Reference reference = {0};
    for (size_t t = 0; t < WINDOW_CELLS; t++) {
        for (size_t i = 0; i < set.channels.count; i++) {
            sample[i] = signs[i] * samples[t * set.channels.count + i];
            reference.low[i] = signs[i] > 0 ? -1 : -2;
            reference.high[i] = signs[i] > 0 ? 2 : 1;
        }
        window_add(set.channels, tally, sample, (Ticks)t);
        memcpy(cells + t * width, sample, width * sizeof *cells);
    }
    Summary summary;
    assert_true(
        window_summarise(set.channels, &(Windowing){.length = WINDOW_CELLS}, tally, &summary));
    features_measure(set, &summary, cells, &reference, features);
}

static void reflected_features_are_those_of_reflected_samples(void **state) {
    (void)state;
    for (size_t trial = 0; trial < 60; trial++) {
        Random random = random_stream(2, trial);
        size_t triads = 1 + random_below(&random, 11);
        FeatureSet set = {{3 * triads + random_below(&random, 3), triads},
                          (Wearer)(trial % 3),
                          (FeatureDetail)random_below(&random, DETAIL_COUNT)};
        float samples[WINDOW_CELLS * MAX_CHANNELS], usual[MAX_CHANNELS], signs[MAX_CHANNELS];
        bool gyroscopes[MAX_CHANNELS] = {true};
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            samples[i] = (float)exp(random_normal(&random) / 2);
        wearing_signs(set.channels, gyroscopes, WORN_AS_TRAINED, usual);
        wearing_signs(set.channels, gyroscopes, (Wearing)(1 + random_below(&random, 3)), signs);
        float features[MAX_FEATURES], wanted[MAX_FEATURES];
        measure(set, samples, usual, features);
        measure(set, samples, signs, wanted);
        features_reflect(set, signs, features);
        for (size_t i = 0; i < features_count(set); i++)
            assert_near(features[i], wanted[i], 1e-4);
    }
}

static void an_average_ends_at_a_window_that_rules_its_label_out(void **state) {
    (void)state;
    const float windows[][2] = {{0.9F, 0.1F}, {0.9F, 0.1F}, {0.3F, 0.7F}, {0.01F, 0.99F}};
    for (int breaks = 0; breaks < 2; breaks++) {
        float rows[5 * 2] = {0}, average[2];
        Smoother smoother = {rows, 5, 2, breaks ? 0.05F : 0};
        for (int64_t i = 0; i < 4; i++) {
            smoother_clear(&smoother, i, 1);
            assert_int_equal(smoother_add(&smoother, i, windows[i], average), breaks && i == 3);
        }
        assert_near(average[1], breaks ? 0.99 : 0.4725, 1e-6);
    }
}

static void every_cycle_is_counted_by_its_end_at_any_usual_tempo(void **state) {
    (void)state;
    const Rhythm rhythm = {.period = 50, .smoothing = 0.1F, .least_swing = 0.1F};
    for (size_t trial = 0; trial < 100; trial++) {
        Random random = random_stream(3, trial);
        double period = random_between(&random, 35, 75), size = random_between(&random, 0.5, 5);
        double rest = random_between(&random, 0, 100),
               cycles = 1 + (double)random_below(&random, 12);
        CycleCounter counter = {0};
        Cycle cycle = {0};
        double counted = 0;
        cycles_start(&counter, &rhythm, 0, 7);
        for (int64_t cell = 0; (double)cell < rest + cycles * period; cell++) {
            double phase = 2 * M_PI * fmax((double)cell - rest, 0) / period, end = cycle.end;
            double signal = 7 + size * (1 - cos(phase)) + 0.03 * random_normal(&random);
            if (!cycles_add(&counter, &rhythm, cell, (float)signal, 0, &cycle))
                continue;
            assert_true(cycle.start >= end);
            assert_near(cycle.start, rest + counted * period, period / 4);
            counted++;
            assert_near(cycle.end, rest + counted * period, period / 4);
        }
        assert_near(counted, cycles, 0);
    }
}

/* Two channels, of which the second moves ten times as much as a rule. */
static void a_share_is_of_the_scaled_motion_whatever_the_posture(void **state) {
    (void)state;
    const Rhythm rhythm = {.direction = {2, 0}};
    const float scales[] = {1, 0.1F}, signs[] = {1, 1};
    for (int across = 0; across < 5; across++) {
        float cells[2 * WINDOW_CELLS];
        for (size_t t = 0; t < WINDOW_CELLS; t++) {
            float swing = sinf(0.2F * (float)t);
            cells[2 * t] = 9 + swing;
            cells[2 * t + 1] = -40 + 10 * (float)across * swing;
        }
        assert_near(rhythm_share(&rhythm, (Channels){2, 0}, scales, signs, cells, WINDOW_CELLS),
                    1.0 / (1 + across * across), 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_hold_a_ramp_whatever_the_rate),
        cmocka_unit_test(a_circle_has_a_known_shape),
        cmocka_unit_test(reflected_features_are_those_of_reflected_samples),
        cmocka_unit_test(an_average_ends_at_a_window_that_rules_its_label_out),
        cmocka_unit_test(every_cycle_is_counted_by_its_end_at_any_usual_tempo),
        cmocka_unit_test(a_share_is_of_the_scaled_motion_whatever_the_posture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
