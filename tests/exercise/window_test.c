#include "tests/support/check.h"

#include "solvers/exercise/validation.h"

#include <stdlib.h>

static void channels_group_into_triads_by_name(void **state) {
    (void)state;
    const char *names[] = {"flex",  "Gyro Z (deg/s)", "ay", "max_x", "Gyro X (deg/s)", "ax",
                           "max_y", "gyro y (deg/s)", "az"};
    const char *wanted[] = {"ax",   "Gyro X (deg/s)", "ay",   "gyro y (deg/s)",
                            "az",   "Gyro Z (deg/s)", "flex", "max_x",
                            "max_y"};
    assert_int_equal(channels_arrange(names, COUNT_OF(names)).triads, 2);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(names[i], wanted[i]);
}

/* x and y are a sine and its negative double on a large offset; z is the cosine. */
static void a_window_sums_up_a_known_signal(void **state) {
    (void)state;
    Channels channels = {3, 1};
    float tally[MAX_TALLY] = {0}, features[9];
    for (int i = 0; i < 100; i++) {
        float sine = (float)sin(M_PI * i / 50),
              sample[] = {1000 + sine, -2 * sine, (float)cos(M_PI * i / 50)};
        window_add(channels, tally, sample, i);
    }
    Summary summary;
    assert_false(window_summarise(channels, &(Windowing){.length = 200}, tally, &summary));
    assert_true(window_summarise(channels, &(Windowing){.length = 100}, tally, &summary));
    features_measure((FeatureSet){channels, WEARER_NEW, DETAIL_SPREAD}, &summary, NULL, NULL,
                     features);
    const double wanted[] = {M_SQRT1_2, M_SQRT2, M_SQRT1_2, 2, 4, 2, -1, 0, 0};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_near(features[i], wanted[i], 1e-4);
    assert_near(summary.mean[0], 1000, 1e-3);
}

static void assert_rows_near(const float *row, const float *wanted, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_near(row[i], wanted[i], 2e-4);
}

static void joined_parts_sum_up_as_their_samples_do(void **state) {
    (void)state;
    size_t gaps = 0, trials = 300;
    for (size_t trial = 0; trial < trials; trial++) {
        Random random = random_stream(4, trial);
        size_t triads = random_below(&random, 6);
        Channels channels = {3 * triads + 1 + random_below(&random, 4), triads};
        float whole[MAX_TALLY] = {0}, joined[MAX_TALLY] = {0};
        Windowing windowing = {.length = 100};
        for (Ticks time = (Ticks)random_below(&random, 5); time < windowing.length;) {
            float part[MAX_TALLY] = {0}, sample[MAX_CHANNELS];
            Ticks start = time;
            for (size_t left = random_below(&random, 20); left && time < windowing.length; left--) {
                for (size_t i = 0; i < channels.count; i++)
                    sample[i] = (float)(20 * (double)i + random_normal(&random));
                window_add(channels, whole, sample, time);
                window_add(channels, part, sample, time - start);
                time += (Ticks)random_below(&random, random_below(&random, 50) ? 4 : 80);
            }
            window_join(channels, joined, part, start);
        }
        Summary wanted, summary;
        bool complete = window_summarise(channels, &windowing, whole, &wanted);
        assert_int_equal(window_summarise(channels, &windowing, joined, &summary), complete);
        gaps += !complete;
        if (!complete)
            continue;
        assert_rows_near(summary.mean, wanted.mean, channels.count);
        assert_rows_near(summary.deviation, wanted.deviation, channels.count);
        assert_rows_near(summary.low, wanted.low, channels.count);
        assert_rows_near(summary.high, wanted.high, channels.count);
        assert_rows_near(summary.step, wanted.step, channels.count);
        assert_rows_near(summary.correlation, wanted.correlation, 3 * triads);
    }
    assert_in_range(gaps, trials / 10, trials / 2);
}

static void no_training_window_overlaps_a_held_out_one(void **state) {
    (void)state;
    enum {
        COUNT = 200
    };
    for (size_t trial = 0; trial < 20; trial++) {
        Random random = random_stream(5, trial);
        Example examples[COUNT] = {0};
        for (size_t i = 1; i < COUNT; i++) {
            Example last = examples[i - 1];
            bool new_label = random_below(&random, 40) == 0,
                 new_set = new_label || random_below(&random, 15) == 0;
            examples[i] = (Example){0, last.label + new_label, last.set + new_set,
                                    new_set ? 0 : last.start + 1 + (Ticks)random_below(&random, 2)};
        }
        Corpus corpus = {.count = COUNT, .examples = examples};
        HeldOutResult outcomes[COUNT] = {0};
        size_t rows[COUNT],
            folds = validation_assign(&corpus, HOLD_OUT_BLOCKS, MAX_FOLDS, outcomes);
        for (size_t fold = 0; fold < folds; fold++) {
            size_t count = validation_training_rows(&corpus, &(Windowing){.length = 5, .hop = 1},
                                                    outcomes, fold, rows),
                   next = 0;
            for (size_t i = 0; i < COUNT; i++) {
                bool clear = true;
                for (size_t held = 0; held < COUNT; held++)
                    clear &= outcomes[held].fold != fold || examples[held].set != examples[i].set ||
                             labs(examples[held].start - examples[i].start) >= 5;
                if (clear)
                    assert_int_equal(rows[next++], i);
            }
            assert_int_equal(count, next);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(channels_group_into_triads_by_name),
        cmocka_unit_test(a_window_sums_up_a_known_signal),
        cmocka_unit_test(joined_parts_sum_up_as_their_samples_do),
        cmocka_unit_test(no_training_window_overlaps_a_held_out_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
