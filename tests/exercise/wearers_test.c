/* What people do to a default model: other postures and tempos, short clips, a band worn another
 * way, and devices that freeze, slow down or drop out. */
#include "tests/exercise/synthetic.h"

#include "solvers/random.h"

#include <math.h>
#include <string.h>

#define TRAIN "/v1/exercise/train"
#define CLASSIFY "/v1/exercise/classify"

enum {
    STRANGER = 9
};

typedef void Movement(Session *session, int wearer, Form form, double seconds);

static json_t *train_on(Daemon *daemon, const char *path, Movement *add, Form forms) {
    Session *session = session_start();
    for (int wearer = 0; wearer < 5; wearer++)
        for (Form form = 0; form < forms; form++) {
            session->clock += 10;
            add(session, wearer, form, 5 * CURL_SECONDS);
        }
    return expect_ok(post_session(daemon, path, session, true));
}

static int train_with_rest(void **state) {
    daemon_setup(state);
    train_on(*state, TRAIN "?name=wrist", session_add, FORM_REST + 1);
    return 0;
}

static Session *curls(Form form, int count) {
    Session *session = session_start();
    session_add(session, STRANGER, form, count * CURL_SECONDS);
    return session;
}

static json_t *classify(Daemon *daemon, const Session *session) {
    return expect_ok(post_session(daemon, CLASSIFY "?model=wrist", session, false));
}

static void assert_repetitions(const json_t *reply, size_t count, double from, double tolerance) {
    assert_int_equal(json_array_size(json_at(reply, "repetitions")), count);
    for (size_t i = 0; i < count; i++) {
        double start = from + (double)i * CURL_SECONDS;
        assert_near(number_at(reply, "repetitions.%zu.start", i), start, tolerance);
        assert_near(number_at(reply, "repetitions.%zu.end", i), start + CURL_SECONDS, tolerance);
    }
}

static void each_repetition_has_its_span_and_rest_has_none(void **state) {
    assert_repetitions(classify(*state, curls(FORM_CORRECT, 5)), 5, 0, 0.2);
    Session *session = curls(FORM_REST, 5);
    session_add(session, STRANGER, FORM_HALF, 3 * CURL_SECONDS);
    session_add(session, STRANGER, FORM_REST, 20);
    assert_repetitions(classify(*state, session), 3, 5 * CURL_SECONDS, 0.2);
}

static void labels_can_be_left_uncounted(void **state) {
    json_t *reply = train_on(*state, TRAIN "?name=m&uncounted=%5B%22half%22%5D", session_add, 2);
    assert_near(number_at(reply, "periods.correct"), CURL_SECONDS, 0.1);
    assert_true(json_is_null(json_at(reply, "periods.half")));
    reply = expect_ok(post_session(*state, CLASSIFY "?model=m", curls(FORM_HALF, 5), false));
    assert_near(number_at(reply, "summary.repetitions"), 0, 0);
}

/* In place of the half curl, a lift that rocks the wrist on the way up and again on the way down.
 */
static void add_press(Session *session, int wearer, Form form, double seconds) {
    size_t first = session->count;
    session_add(session, wearer, form == FORM_HALF ? FORM_REST : form, seconds);
    for (size_t i = first; form == FORM_HALF && i < session->count; i++) {
        Row *row = &session->rows[i];
        double phase = 2 * M_PI * (double)(i - first) / RATE / CURL_SECONDS;
        row->form = form;
        row->values[0] += 1.2 * cos(phase) - 1.2 * cos(3 * phase);
        row->values[1] += 0.7 * (1 - cos(2 * phase));
        row->values[5] += 0.8 * sin(2 * phase);
    }
}

static void two_swings_of_a_press_are_one_repetition(void **state) {
    train_on(*state, TRAIN "?name=m", add_press, 2);
    Session *session = session_start();
    add_press(session, STRANGER, FORM_HALF, 6 * CURL_SECONDS);
    assert_repetitions(expect_ok(post_session(*state, CLASSIFY "?model=m", session, false)), 6, 0,
                       0.4);
}

/* The same curl, but with the arm raised, or at twice the tempo. */
static void add_variant(Session *session, int wearer, Form form, double seconds) {
    size_t first = session->count, speed = form == FORM_TWIST ? 2 : 1;
    session_add(session, wearer, FORM_CORRECT, (double)speed * seconds);
    session->count = first + (session->count - first) / speed;
    for (size_t i = 0; first + i < session->count; i++) {
        Row *row = &session->rows[first + i];
        memmove(row->values, session->rows[first + speed * i].values, sizeof row->values);
        row->form = form;
        row->values[0] -= form == FORM_HALF ? 6 : 0;
    }
}

static void posture_and_tempo_tell_movements_apart(void **state) {
    json_t *reply = train_on(*state, TRAIN "?name=m", add_variant, 3);
    assert_between(number_at(reply, "validation.accuracy"), 0.98, 1);
    assert_near(number_at(reply, "periods.twist"), CURL_SECONDS / 2, 0.1);
}

/* On a workout whose form changes every second repetition. */
static double workout_accuracy(Daemon *daemon, const char *training) {
    train_on(daemon, training, session_add, FORM_REST + 1);
    Session *session = session_start();
    for (int i = 0; i < 18; i++)
        session_add(session, STRANGER, (Form)(i % 3), 2 * CURL_SECONDS);
    return number_at(expect_ok(post_session(daemon, CLASSIFY "?model=m", session, true)),
                     "score.accuracy");
}

static void a_workout_that_keeps_changing_is_not_blurred(void **state) {
    double chosen = workout_accuracy(*state, TRAIN "?name=m");
    assert_between(workout_accuracy(*state, TRAIN "?name=m&smoothing=0"), 0, chosen + 0.02);
    assert_between(workout_accuracy(*state, TRAIN "?name=m&smoothing=2"), 0, chosen - 0.05);
}

static void clips_of_one_repetition_train_a_model(void **state) {
    Session *session = session_start();
    for (int clip = 0; clip < 45; clip++) {
        session->clock += 10;
        session_add(session, clip / 9, (Form)(clip % 3), CURL_SECONDS);
    }
    json_t *reply = expect_ok(post_session(*state, TRAIN "?name=m", session, true));
    assert_between(number_at(reply, "window"), 1.5, 2);
    assert_between(number_at(reply, "validation.accuracy"), 0.95, 1);
    reply = expect_ok(post_session(*state, CLASSIFY "?model=m", curls(FORM_TWIST, 1), false));
    assert_near(window_share(reply, "label", "twist"), 1, 0);
    assert_repetitions(reply, 1, 0, 0.3);
}

static void a_band_worn_another_way_is_recognised_and_corrected(void **state) {
    const struct {
        const char *name;
        double signs[AXES];
    } ways[] = {{"turned", {-1, -1, 1, -1, -1, 1}},
                {"other_wrist", {-1, 1, 1, 1, -1, -1}},
                {"other_wrist", {1, -1, 1, -1, 1, -1}}};
    for (size_t trial = 0; trial < 3 * COUNT_OF(ways); trial++) {
        Form form = (Form)(trial % 3);
        Session *session = curls(form, 8);
        assert_null(json_at(classify(*state, session), "warnings.0"));
        for (size_t i = 0; i < AXES * session->count; i++)
            session->rows[i / AXES].values[i % AXES] *= ways[trial / 3].signs[i % AXES];
        json_t *reply = classify(*state, session);
        assert_between(window_share(reply, "worn", ways[trial / 3].name), 0.9, 1);
        assert_between(window_share(reply, "label", form_names[form]), 0.9, 1);
        assert_near(number_at(reply, "summary.repetitions"), 8, 0);
        assert_contains(text_at(reply, "warnings.0"), "the band seems to be");
    }
}

static void a_frozen_sensor_gets_no_label_even_as_rest(void **state) {
    for (size_t first_frozen = 0; first_frozen < AXES; first_frozen += 3) {
        Session *session = curls(FORM_REST, 4);
        for (size_t i = 0; i < session->count; i++)
            for (size_t axis = first_frozen; axis < AXES; axis++)
                session->rows[i].values[axis] = session->rows[0].values[axis];
        json_t *reply = classify(*state, session);
        assert_near(window_share(reply, "channel", axis_names[first_frozen]), 1, 0);
        assert_contains(text_at(reply, "warnings.0"), "frozen");
    }
}

static void a_low_rate_is_named_and_units_are_not_blamed(void **state) {
    for (size_t step = 3; step < 12; step += 2) {
        Session *session = curls(FORM_CORRECT, 10);
        session->count /= step;
        for (size_t i = 0; i < session->count; i++)
            session->rows[i] = session->rows[i * step];
        json_t *reply = classify(*state, session);
        assert_contains(text_at(reply, "warnings.0"), "sample rate is about");
        assert_null(json_at(reply, "warnings.1"));
        if (step > 3)
            assert_near(window_share(reply, "status", "ok"), 0, 0);
    }
}

static void a_short_loss_of_samples_is_counted_through_and_a_long_one_is_not(void **state) {
    for (size_t lost = 1; lost < 4; lost += 2) {
        Session *session = curls(FORM_CORRECT, 10);
        size_t curl = (size_t)(CURL_SECONDS * RATE);
        session_remove(session, 4 * curl, lost * curl);
        json_t *reply = classify(*state, session);
        assert_near(number_at(reply, "summary.repetitions"), lost == 1 ? 10 : 7, 0);
        assert_int_equal(json_is_true(json_at(reply, "repetitions.4.estimated")), lost == 1);
    }
}

static void a_labelled_recording_is_scored(void **state) {
    Session *session = curls(FORM_CORRECT, 10);
    assert_null(json_at(classify(*state, session), "score"));
    /* The last 11 of its 43 windows are now mostly called half. */
    for (Row *row = session->rows; row < session->rows + session->count; row++)
        row->form = row->time > 17 ? FORM_HALF : FORM_CORRECT;
    json_t *reply = expect_ok(post_session(*state, CLASSIFY "?model=wrist", session, true));
    assert_near(number_at(reply, "score.windows"), 43, 0);
    assert_near(number_at(reply, "score.accuracy"), 32.0 / 43, 1e-9);
    assert_near(number_at(reply, "score.f1.correct"), 64.0 / 75, 1e-9);
    assert_near(number_at(reply, "score.f1.half"), 0, 0);
    assert_true(json_is_null(json_at(reply, "score.f1.twist")));
}

static void the_usual_subject_column_may_be_named_though_it_is_absent(void **state) {
    Session *session = curls(FORM_CORRECT, 2);
    expect_ok(post_session(*state, CLASSIFY "?model=wrist&subject_column=subject", session, false));
    expect_problem(post_session(*state, CLASSIFY "?model=wrist&subject_column=who", session, false),
                   422, "who");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_repetition_has_its_span_and_rest_has_none),
        cmocka_unit_test(labels_can_be_left_uncounted),
        cmocka_unit_test(two_swings_of_a_press_are_one_repetition),
        cmocka_unit_test(posture_and_tempo_tell_movements_apart),
        cmocka_unit_test(a_workout_that_keeps_changing_is_not_blurred),
        cmocka_unit_test(clips_of_one_repetition_train_a_model),
        cmocka_unit_test(a_band_worn_another_way_is_recognised_and_corrected),
        cmocka_unit_test(a_frozen_sensor_gets_no_label_even_as_rest),
        cmocka_unit_test(a_low_rate_is_named_and_units_are_not_blamed),
        cmocka_unit_test(a_short_loss_of_samples_is_counted_through_and_a_long_one_is_not),
        cmocka_unit_test(a_labelled_recording_is_scored),
        cmocka_unit_test(the_usual_subject_column_may_be_named_though_it_is_absent),
    };
    return cmocka_run_group_tests(tests, train_with_rest, daemon_teardown);
}
