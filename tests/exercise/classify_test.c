#include "tests/exercise/synthetic.h"

#include "solvers/random.h"

#include <math.h>
#include <string.h>

#define CLASSIFY "/v1/exercise/classify"

enum {
    STRANGER = 9
};

static int train_models(void **state) {
    daemon_setup(state);
    expect_ok(
        send_csv(*state, "PUT", "/v1/datasets/lab", session_csv(session_of_wearers(4), true)));
    expect_ok(http_post(*state, "/v1/exercise/train",
                        "{'name':'wrist','dataset':'lab','idle':" GATE "}"));
    expect_ok(http_post(*state, "/v1/exercise/train",
                        "{'name':'fitted','dataset':'lab','wearer':'calibrated','idle':" GATE "}"));
    return 0;
}

static const Reply *classify(Daemon *daemon, const Session *session) {
    return post_session(daemon, CLASSIFY "?model=wrist", session, false);
}

static Session *curls(Form form, int count) {
    Session *session = session_start();
    session_add(session, STRANGER, form, count * CURL_SECONDS);
    return session;
}

static Session *workout(void) {
    Session *session = session_start();
    session_add(session, STRANGER, FORM_REST, 5);
    session_add(session, STRANGER, FORM_CORRECT, 8 * CURL_SECONDS);
    session_add(session, STRANGER, FORM_REST, 12);
    session_add(session, STRANGER, FORM_HALF, 5 * CURL_SECONDS);
    session_add(session, STRANGER, FORM_REST, 5);
    return session;
}

static void a_new_wearer_is_labelled_and_counted(void **state) {
    json_t *reply = expect_ok(classify(*state, workout()));
    assert_int_equal(json_array_size(json_at(reply, "windows")), 102);
    assert_near(number_at(reply, "windows.3.start"), 1.5, 0);
    assert_near(number_at(reply, "windows.3.end"), 4, 0);
    assert_string_equal(text_at(reply, "windows.3.status"), "idle");
    assert_true(json_is_null(json_at(reply, "windows.3.label")));
    assert_string_equal(text_at(reply, "windows.25.label"), "correct");
    assert_string_equal(text_at(reply, "windows.82.label"), "half");
    double total = 0;
    for (Form form = 0; form < FORM_REST; form++)
        total += number_at(reply, "windows.25.probabilities.%s", form_names[form]);
    assert_near(total, 1, 1e-6);
    assert_near(number_at(reply, "summary.labels.correct.seconds"), 8 * CURL_SECONDS, 2);
    assert_near(number_at(reply, "summary.labels.half.repetitions"), 5, 0);
    assert_near(number_at(reply, "summary.repetitions"), 13, 0);
    assert_near(window_share(reply, "status", "out_of_range"), 0, 0);
}

/* Sends the session in pieces of random size, and compares all that they report with the whole. */
static void assert_live_matches_whole(Daemon *daemon, const Session *session, const char *model,
                                      const char *opening, Random *random) {
    json_t *whole =
        json_incref(expect_ok(http_post(daemon, CLASSIFY, "{'model':'%s','samples':%s%s}", model,
                                        session_columns(session, 0, MOST_ROWS), opening)));
    json_t *windows = json_array(), *repetitions = json_array(), *last = NULL;
    for (size_t first = 0, end; first < session->count; first = end) {
        end = first + random_below(random, 60);
        json_t *reply =
            expect_ok(http_post(daemon, CLASSIFY, "{'model':'%s','samples':%s,'memory':'%s'%s}",
                                model, session_columns(session, first, end),
                                last ? text_at(last, "memory") : "", last ? "" : opening));
        json_array_extend(windows, json_at(reply, "windows"));
        json_array_extend(repetitions, json_at(reply, "repetitions"));
        json_decref(last);
        last = json_incref(reply);
    }
    assert_true(json_array_size(repetitions) > 5);
    assert_true(json_equal(windows, json_at(whole, "windows")));
    assert_true(json_equal(repetitions, json_at(whole, "repetitions")));
    json_t *held[] = {whole, windows, repetitions, last};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        json_decref(held[i]);
}

static void a_live_stream_gives_the_windows_of_the_whole_file(void **state) {
    expect_ok(
        send_csv(*state, "PUT", "/v1/datasets/own", session_csv(curls(FORM_CORRECT, 3), false)));
    for (size_t trial = 0; trial < 6; trial++) {
        Random random = random_stream(4, trial);
        Session *session = workout();
        double clock = random_between(&random, -1e3, 2e9);
        for (size_t i = 0; i < session->count; i++) {
            double draw = random_unit(&random);
            clock += draw < 0.2     ? 0
                     : draw < 0.997 ? random_between(&random, 0, 0.1)
                                    : pow(500, random_unit(&random));
            session->rows[i].time = clock;
        }
        assert_live_matches_whole(*state, session, trial % 2 ? "fitted" : "wrist",
                                  trial % 2 ? ",'calibration':'own'" : "", &random);
    }
}

static void row_order_ties_and_spikes_change_no_label(void **state) {
    Session *session = curls(FORM_TWIST, 6);
    json_t *clean = json_incref(expect_ok(classify(*state, session)));
    session_shuffle(session);
    assert_true(json_equal(json_at(expect_ok(classify(*state, session)), "windows"),
                           json_at(clean, "windows")));
    json_decref(clean);

    session = curls(FORM_TWIST, 6);
    for (size_t i = 0; i < session->count; i++) {
        session->rows[i].time = session->rows[i - i % 3].time;
        session->rows[i].values[i % AXES] += i % 50 ? 0 : 3000;
    }
    assert_near(window_share(expect_ok(classify(*state, session)), "label", "twist"), 1, 0);
}

static void lost_samples_are_gaps_and_a_long_pause_is_one_entry(void **state) {
    Session *session = curls(FORM_CORRECT, 10);
    session_remove(session, (size_t)10 * RATE, (size_t)2 * RATE);
    json_t *reply = expect_ok(classify(*state, session));
    for (int i = 0; i < 43; i++)
        assert_string_equal(text_at(reply, "windows.%d.status", i),
                            i >= 17 && i <= 22 ? "gap" : "ok");
    session->clock += 1e9;
    session_add(session, STRANGER, FORM_CORRECT, 10);
    reply = expect_ok(classify(*state, session));
    assert_between(json_array_size(json_at(reply, "windows")), 60, 75);
    assert_near(number_at(reply, "summary.statuses.gap.seconds"), 1e9, 10);
}

static void wrong_units_get_no_label_and_name_the_sensor(void **state) {
    const struct {
        size_t first_axis;
        double factor;
    } slips[] = {{0, 9.81}, {0, 1 / 9.81}, {3, 57.3}, {3, 1 / 57.3}, {3, 0}};
    for (size_t slip = 0; slip < COUNT_OF(slips); slip++) {
        Session *session = curls(FORM_CORRECT, 5);
        for (size_t i = 0; i < 3 * session->count; i++)
            session->rows[i / 3].values[slips[slip].first_axis + i % 3] *= slips[slip].factor;
        json_t *reply = expect_ok(classify(*state, session));
        assert_near(window_share(reply, "status", "out_of_range"), 1, 0);
        assert_near(window_share(reply, "channel", axis_names[slips[slip].first_axis]), 1, 0);
        assert_true(json_is_null(json_at(reply, "windows.0.probabilities")));
        assert_contains(text_at(reply, "warnings.0"), "units");
    }
}

static void one_axis_in_the_wrong_units_is_named(void **state) {
    const struct {
        size_t axis;
        double factor;
    } slips[] = {{1, 9.81}, {2, 9.81}, {4, 57.3}, {5, 57.3}, {3, 0}};
    for (size_t slip = 0; slip < COUNT_OF(slips); slip++) {
        Session *session = curls(FORM_CORRECT, 8);
        for (size_t i = 0; i < session->count; i++)
            session->rows[i].values[slips[slip].axis] *= slips[slip].factor;
        json_t *reply = expect_ok(classify(*state, session));
        assert_between(window_share(reply, "channel", axis_names[slips[slip].axis]), 0.85, 1);
    }
}

static void a_dead_device_is_not_a_resting_one(void **state) {
    Session *session = curls(FORM_REST, 3);
    assert_near(window_share(expect_ok(classify(*state, session)), "status", "idle"), 1, 0);
    for (size_t i = 0; i < session->count; i++)
        memset(session->rows[i].values, 0, sizeof session->rows[i].values);
    assert_near(window_share(expect_ok(classify(*state, session)), "channel", "accel_x"), 1, 0);
}

static void noise_of_the_usual_size_gets_no_label(void **state) {
    Session *session = curls(FORM_CORRECT, 10);
    session_shuffle(session);
    for (size_t i = 0; i < session->count; i++)
        session->rows[i].time = (double)i / RATE;
    assert_near(window_share(expect_ok(classify(*state, session)), "status", "out_of_range"), 1, 0);
}

static void subjects_in_one_table_are_classified_apart(void **state) {
    json_t *reply = expect_ok(http_post(*state, CLASSIFY, "{'model':'wrist','dataset':'lab'}"));
    assert_near(window_share(reply, "subject", "wearer2"), 0.25, 0);
    assert_near(window_share(reply, "label", "twist"), 1.0 / 3, 0.05);
    assert_true(json_is_null(json_at(reply, "memory")));
    Session *session = curls(FORM_CORRECT, 5);
    session->clock = 1;
    session_add(session, STRANGER, FORM_TWIST, 10);
    expect_problem(classify(*state, session), 422, "line 302: time goes back to 1");
}

static void bad_samples_are_refused_with_their_cause(void **state) {
    Session *session = curls(FORM_CORRECT, 2);
    for (size_t i = 0; i < session->count; i++)
        session->rows[i].time *= 1000;
    expect_problem(classify(*state, session), 422, "time_unit (ms");
    const char *const cases[][2] = {
        {"", "exactly one of"},
        {",'samples':{'time':[0],'accel_x':[1]}", "missing from the samples: gyro_x, accel_y"},
        {",'samples':{'time':[1.7e13]}", "give time_unit"},
        {",'samples':[1]", "samples must be an object"},
        {",'features':[[1,2]]", "features[0] must be an array of 118 numbers"},
        {",'dataset':'lab','calibration':'lab'", "wearer: calibrated"},
        {",'dataset':'lab','memory':'abc'", "memory is damaged"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(http_post(*state, CLASSIFY, "{'model':'wrist'%s}", cases[i][0]), 422,
                       cases[i][1]);
    expect_problem(http_post(*state, CLASSIFY, "{'model':'fitted','dataset':'lab'}"), 422,
                   "calibration is missing");
    expect_problem(http_post(*state, CLASSIFY,
                             "{'model':'fitted','samples':%1$s,'calibration':%1$s}",
                             session_columns(curls(FORM_REST, 3), 0, MOST_ROWS)),
                   422, "no whole window of movement");
}

static void memory_keeps_to_its_model_and_its_clock(void **state) {
    const char *samples = session_columns(curls(FORM_CORRECT, 2), 0, 100);
    json_t *first = json_incref(
        expect_ok(http_post(*state, CLASSIFY, "{'model':'wrist','samples':%s}", samples)));
    const char *memory = text_at(first, "memory");
    expect_problem(http_post(*state, CLASSIFY, "{'model':'wrist','samples':%s,'memory':'%s'}",
                             samples, memory),
                   422, "send only new samples");
    expect_problem(http_post(*state, CLASSIFY, "{'model':'fitted','samples':%s,'memory':'%s'}",
                             samples, memory),
                   422, "another model");
    json_decref(first);
}

static void the_built_in_models_label_the_synthetic_example(void **state) {
    Buffer csv = read_file("examples/datasets/synthetic_curls.csv");
    expect_ok(send_csv(*state, "PUT", "/v1/datasets/example", csv.data));
    buffer_free(&csv);
    const char *const options[] = {"", ",'model':'exercise_curl_ibka'", ",'calibration':'example'"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        json_t *reply =
            expect_ok(http_post(*state, CLASSIFY, "{'dataset':'example'%s}", options[i]));
        assert_string_equal(text_at(reply, "windows.0.status"), "idle");
        assert_int_equal(json_object_size(json_at(reply, "windows.20.probabilities")), 5);
        assert_between(window_share(reply, "status", "ok"), 0.8, 0.95);
        assert_near(number_at(reply, "summary.repetitions"), 16, 1);
    }
}

/* It holds one whole curl, between parts of two others. */
static void the_first_example_needs_no_warning(void **state) {
    Buffer body = read_file("examples/exercise-classify.json");
    json_t *reply = expect_ok(http_send(*state, "POST", CLASSIFY, NULL, body.data, body.size));
    buffer_free(&body);
    assert_null(json_at(reply, "warnings.0"));
    assert_near(window_share(reply, "label", "standard"), 1, 0);
    assert_near(number_at(reply, "summary.repetitions"), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_wearer_is_labelled_and_counted),
        cmocka_unit_test(a_live_stream_gives_the_windows_of_the_whole_file),
        cmocka_unit_test(row_order_ties_and_spikes_change_no_label),
        cmocka_unit_test(lost_samples_are_gaps_and_a_long_pause_is_one_entry),
        cmocka_unit_test(wrong_units_get_no_label_and_name_the_sensor),
        cmocka_unit_test(one_axis_in_the_wrong_units_is_named),
        cmocka_unit_test(a_dead_device_is_not_a_resting_one),
        cmocka_unit_test(noise_of_the_usual_size_gets_no_label),
        cmocka_unit_test(subjects_in_one_table_are_classified_apart),
        cmocka_unit_test(bad_samples_are_refused_with_their_cause),
        cmocka_unit_test(memory_keeps_to_its_model_and_its_clock),
        cmocka_unit_test(the_built_in_models_label_the_synthetic_example),
        cmocka_unit_test(the_first_example_needs_no_warning),
    };
    return cmocka_run_group_tests(tests, train_models, daemon_teardown);
}
