/* Scores the product on the public recordings, and prints the figures that the manual gives. */
#include "tests/exercise/synthetic.h"

#include "solvers/random.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRAIN "/v1/exercise/train"
#define EXPORT "?name=m&label_column=classe&subject_column=user_name"
#define CURL_GATE "'idle':{'channels':['gyros_arm_x','gyros_arm_y','gyros_arm_z'],'below':0.5}"

enum {
    CHANNELS = 52,
    CURL_ROWS = 19622,
    LABELS = 5,
    PAPER_FEATURES = 35,
    PAPER_TRAINING = 238,
    PAPER_SAMPLES = 340,
    DRAWS = 30
};

typedef struct {
    const char *subject, *label;
    double time, values[CHANNELS];
} CurlRow;

static struct {
    Buffer text;
    const char *names[CHANNELS];
    size_t axes[36]; /* the channels of the triads */
    CurlRow rows[CURL_ROWS];
} curls;

static void load_curls(Daemon *daemon) {
    if (curls.text.size)
        return;
    curls.text = read_public_data("exercise/wle.csv.gz");
    expect_ok(send_csv(daemon, "PUT", "/v1/datasets/curls", curls.text.data));
    char *rest = curls.text.data + strlen("subject,time,window,");
    for (size_t i = 0, axes = 0; i < CHANNELS; i++) {
        curls.names[i] = strsep(&rest, ",");
        if (rest[-3] == '_')
            curls.axes[axes++] = i;
    }
    strsep(&rest, "\n");
    for (CurlRow *row = curls.rows; row < curls.rows + CURL_ROWS; row++) {
        row->subject = strsep(&rest, ",");
        row->time = strtod(strsep(&rest, ","), NULL);
        strsep(&rest, ",");
        for (size_t i = 0; i < CHANNELS; i++)
            row->values[i] = strtod(strsep(&rest, ","), NULL);
        row->label = strsep(&rest, "\n");
    }
}

static void assert_validation(const char *what, const Reply *reply, double least) {
    json_t *json = expect_ok(reply);
    print_message("%s: %.1f%% right, %.2f%% refused\n", what,
                  100 * number_at(json, "validation.accuracy"),
                  100 * number_at(json, "validation.refused"));
    assert_between(number_at(json, "validation.accuracy"), least, 1);
    assert_between(number_at(json, "validation.refused"), 0, 0.01);
}

static void curls_are_told_apart(void **state) {
    load_curls(*state);
    Buffer axes = {0};
    for (size_t i = 0; i < COUNT_OF(curls.axes); i++)
        buffer_printf(&axes, "%s'%s'", i ? "," : "", curls.names[curls.axes[i]]);
    const struct {
        const char *options;
        double least;
    } cases[] = {
        {"'wearer':'new','skip_start':5", 0.80},        {"'wearer':'known','skip_start':5", 0.89},
        {"'wearer':'calibrated','skip_start':5", 0.82}, {"'wearer':'new'", 0.72},
        {"'method':'ibka_bpnn','skip_start':5", 0.6},   {"'method':'bpnn','skip_start':5", 0.6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_validation(cases[i].options,
                          http_post(*state, TRAIN,
                                    "{'name':'m','dataset':'curls','channels':[%s]," CURL_GATE
                                    ",%s}",
                                    axes.data, cases[i].options),
                          cases[i].least);
    buffer_free(&axes);
    assert_validation(
        "with Euler angles",
        http_post(*state, TRAIN, "{'name':'m','dataset':'curls','skip_start':5," CURL_GATE "}"),
        0.8);
    assert_validation("all defaults", http_post(*state, TRAIN, "{'name':'m','dataset':'curls'}"),
                      0.72);
}

static void other_exercises_are_told_apart_with_the_defaults(void **state) {
    Buffer csv = read_public_data("exercise/dsa.csv.gz");
    assert_validation("sports", send_csv(*state, "POST", TRAIN "?name=m", csv.data), 0.97);
    buffer_free(&csv);
}

static void the_original_export_trains_once_its_rows_are_called_vectors(void **state) {
    Buffer csv = read_public_data("exercise/pml-training-excerpt.csv");
    expect_problem(send_csv(*state, "POST", TRAIN EXPORT, csv.data), 422, "raw samples");
    json_t *reply = expect_ok(send_csv(*state, "POST", TRAIN EXPORT "&vectors=true", csv.data));
    assert_int_equal(json_array_size(json_at(reply, "channels")), CHANNELS);
    assert_int_equal(json_array_size(json_at(reply, "counters")), 3);
    buffer_free(&csv);
}

/* Classifies all the curls, with the channels whose names start with `sensor` scaled. */
static json_t *classify_scaled(Daemon *daemon, const char *sensor, double factor) {
    Buffer csv = {0};
    buffer_append_text(&csv, "subject,time");
    for (size_t i = 0; i < COUNT_OF(curls.axes); i++)
        buffer_printf(&csv, ",%s", curls.names[curls.axes[i]]);
    for (const CurlRow *row = curls.rows; row < curls.rows + CURL_ROWS; row++) {
        buffer_printf(&csv, "\n%s,%.6f", row->subject, row->time);
        for (const size_t *axis = curls.axes; axis < curls.axes + COUNT_OF(curls.axes); axis++)
            buffer_printf(&csv, ",%g",
                          row->values[*axis] *
                              (strncmp(curls.names[*axis], sensor, strlen(sensor)) ? 1 : factor));
    }
    json_t *reply = expect_ok(send_csv(daemon, "POST", "/v1/exercise/classify", csv.data));
    buffer_free(&csv);
    print_message("%s x %.3g: %.1f%% ok, %.1f%% idle, %.1f%% out of range\n", sensor, factor,
                  100 * window_share(reply, "status", "ok"),
                  100 * window_share(reply, "status", "idle"),
                  100 * window_share(reply, "status", "out_of_range"));
    return reply;
}

static void wrong_units_get_no_label_and_right_ones_a_count(void **state) {
    load_curls(*state);
    json_t *reply = classify_scaled(*state, "", 1);
    assert_between(window_share(reply, "status", "out_of_range"), 0, 0.01);
    /* Each of the 30 sets was meant to have ten. */
    print_message("%.0f repetitions\n", number_at(reply, "summary.repetitions"));
    assert_near(number_at(reply, "summary.repetitions"), 300, 30);
    const struct {
        const char *sensor;
        double factor;
    } slips[] = {{"gyros", 57.3},
                 {"gyros", 1 / 57.3},
                 {"accel", 9.81},
                 {"accel", 1 / 9.81},
                 {"magnet", 0.1}};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        reply = classify_scaled(*state, slips[i].sensor, slips[i].factor);
        assert_near(window_share(reply, "status", "ok"), 0, 0);
        assert_between(window_share(reply, "status", "out_of_range"), 0.8, 1);
    }
}

static void one_sensor_in_the_wrong_units_seldom_gets_a_label(void **state) {
    static const char *const kinds[] = {"gyros", "accel", "magnet"};
    static const char *const places[] = {"belt", "arm", "dumbbell", "forearm"};
    load_curls(*state);
    for (size_t i = 0; i < 12; i++) {
        char sensor[32];
        snprintf(sensor, sizeof sensor, "%s_%s", kinds[i / 4], places[i % 4]);
        json_t *reply = classify_scaled(*state, sensor, i < 4 ? 1 / 57.3 : 1 / 9.81);
        assert_between(window_share(reply, "status", "ok"), 0, 0.08);
    }
}

/* The deviations of the first 35 axes over windows of 1.5 s that do not overlap and are not idle.
 */
static size_t cut_short_windows(CurlRow *windows) {
    size_t count = 0;
    for (const CurlRow *first = curls.rows, *end = first; first < curls.rows + CURL_ROWS;
         first = end) {
        while (end < curls.rows + CURL_ROWS && strcmp(end->label, first->label) == 0 &&
               end->time < first->time + 1.5)
            end++;
        CurlRow *window = &windows[count];
        window->label = first->label;
        for (size_t i = 0; i < PAPER_FEATURES; i++) {
            double values[200];
            assert_true(end - first <= 200);
            for (const CurlRow *row = first; row < end; row++)
                values[row - first] = row->values[curls.axes[i]];
            window->values[i] = statistics_deviation(values, (size_t)(end - first));
        }
        const double *arm = window->values + 9;
        count += end - first >= 15 && square(arm[0]) + square(arm[1]) + square(arm[2]) >= 0.25;
    }
    return count;
}

/* Draws 68 of each label, which take turns, so that the first 238 are as even as the paper's. */
static void draw_samples(const CurlRow *pool, size_t count, size_t draw, const CurlRow **drawn) {
    static const char *const labels[LABELS] = {"standard", "elbow_fling", "partial_up",
                                               "partial_down", "hip_swing"};
    static size_t order[CURL_ROWS];
    Random random = random_stream(7, draw);
    random_permutation(&random, order, count);
    for (size_t label = 0; label < LABELS; label++)
        for (size_t i = 0, place = label; place < PAPER_SAMPLES; i++) {
            assert_true(i < count);
            if (strcmp(pool[order[i]].label, labels[label]) == 0) {
                drawn[place] = &pool[order[i]];
                place += LABELS;
            }
        }
}

static Buffer vectors_csv(const CurlRow *const *drawn, size_t first, size_t end) {
    Buffer csv = {0};
    buffer_append_text(&csv, "label");
    for (size_t i = 0; i < PAPER_FEATURES; i++)
        buffer_printf(&csv, ",f%zu", i);
    for (size_t row = first; row < end; row++) {
        buffer_printf(&csv, "\n%s", drawn[row]->label);
        for (size_t i = 0; i < PAPER_FEATURES; i++)
            buffer_printf(&csv, ",%g", drawn[row]->values[i]);
    }
    return csv;
}

/* In percent. A refused vector counts as wrong. */
static double test_accuracy(Daemon *daemon, const CurlRow *const *drawn, const char *method,
                            size_t seed) {
    char path[120];
    snprintf(path, sizeof path, TRAIN "?name=m&validate=false&method=%s&random_seed=%zu", method,
             seed);
    Buffer training = vectors_csv(drawn, 0, PAPER_TRAINING),
           test = vectors_csv(drawn, PAPER_TRAINING, PAPER_SAMPLES);
    expect_ok(send_csv(daemon, "POST", path, training.data));
    json_t *reply = expect_ok(send_csv(daemon, "POST", "/v1/exercise/classify?model=m", test.data));
    double right = 0;
    for (size_t row = PAPER_TRAINING; row < PAPER_SAMPLES; row++) {
        const char *label =
            json_string_value(json_at(reply, "windows.%zu.label", row - PAPER_TRAINING));
        right += label && strcmp(label, drawn[row]->label) == 0;
    }
    buffer_free(&training);
    buffer_free(&test);
    return 100 * right / (PAPER_SAMPLES - PAPER_TRAINING);
}

static void compare_methods(Daemon *daemon, const char *what, const CurlRow *pool, size_t count,
                            double least) {
    double plain[DRAWS], gains[DRAWS], ensemble[DRAWS];
    for (size_t draw = 0; draw < DRAWS; draw++) {
        const CurlRow *drawn[PAPER_SAMPLES];
        draw_samples(pool, count, draw, drawn);
        plain[draw] = test_accuracy(daemon, drawn, "bpnn", draw);
        gains[draw] = test_accuracy(daemon, drawn, "ibka_bpnn", draw) - plain[draw];
        ensemble[draw] = test_accuracy(daemon, drawn, "ensemble", draw);
    }
    double bpnn = statistics_mean(plain, DRAWS), gain = statistics_mean(gains, DRAWS);
    print_message("%s: bpnn %.1f%%, ibka_bpnn %.1f%% (gain %.1f +- %.1f), ensemble %.1f%%\n", what,
                  bpnn, bpnn + gain, gain, 2.05 * statistics_deviation(gains, DRAWS) / sqrt(DRAWS),
                  statistics_mean(ensemble, DRAWS));
    assert_between(bpnn, least, 100);
    assert_between(gain, -3, 6);
    assert_between(statistics_mean(ensemble, DRAWS), bpnn + gain, 100);
}

static void ibka_gains_little_on_the_papers_protocol(void **state) {
    static CurlRow windows[1000];
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its 180 trainings are slow there, and other tests cover their paths */
#endif
    load_curls(*state);
    compare_methods(*state, "single rows", curls.rows, CURL_ROWS, 48);
    compare_methods(*state, "short windows", windows, cut_short_windows(windows), 65);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curls_are_told_apart),
        cmocka_unit_test(other_exercises_are_told_apart_with_the_defaults),
        cmocka_unit_test(the_original_export_trains_once_its_rows_are_called_vectors),
        cmocka_unit_test(wrong_units_get_no_label_and_right_ones_a_count),
        cmocka_unit_test(one_sensor_in_the_wrong_units_seldom_gets_a_label),
        cmocka_unit_test(ibka_gains_little_on_the_papers_protocol),
    };
    int failures = cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
    buffer_free(&curls.text);
    return failures;
}
