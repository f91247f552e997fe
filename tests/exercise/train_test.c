#include "tests/exercise/synthetic.h"

#include "solvers/random.h"

#include <stdlib.h>
#include <string.h>

#define TRAIN "/v1/exercise/train"

static int upload_recordings(void **state) {
    daemon_setup(state);
    expect_ok(
        send_csv(*state, "PUT", "/v1/datasets/lab", session_csv(session_of_wearers(4), true)));
    return 0;
}

static void assert_names(const json_t *reply, const char *key, const char *wanted) {
    Buffer list = {0};
    for (size_t i = 0; i < json_array_size(json_at(reply, "%s", key)); i++)
        buffer_printf(&list, "%s%s", i ? " " : "", text_at(reply, "%s.%zu", key, i));
    assert_string_equal(buffer_text(&list), wanted);
    buffer_free(&list);
}

static void each_method_learns_and_is_scored_by_subject(void **state) {
    const char *const methods[] = {"ensemble", "bpnn", "ibka_bpnn"};
    json_t *reply = NULL;
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        reply = expect_ok(
            http_post(*state, TRAIN, "{'name':'m','dataset':'lab','method':'%s'}", methods[i]));
        assert_string_equal(text_at(reply, "validation.held_out"), "subjects");
        assert_between(number_at(reply, "validation.accuracy"), 0.95, 1);
        assert_near(number_at(reply, "validation.subjects.3.windows"), 75, 0);
        assert_between(number_at(reply, "validation.confusion.1.1"), 90, 100);
        size_t epochs = json_array_size(json_at(reply, "convergence"));
        assert_true(number_at(reply, "convergence.%zu", epochs - 1) <
                    number_at(reply, "convergence.0") / 3);
    }
    assert_between(number_at(reply, "hidden_units"), 4, 15);
    assert_true(number_at(reply, "search_convergence.29") <
                number_at(reply, "search_convergence.0"));
    assert_names(reply, "labels", "correct half twist");
}

/* Each wearer calls the forms by other names, which only a leak could score well on. */
static void validation_cannot_see_the_subject_that_it_scores(void **state) {
    Session *session = session_of_wearers(3);
    for (Row *row = session->rows; row < session->rows + session->count; row++)
        row->form = (row->form + row->wearer) % FORM_REST;
    json_t *reply = expect_ok(post_session(*state, TRAIN "?name=m", session, true));
    assert_between(number_at(reply, "validation.accuracy"), 0, 0.1);
    reply = expect_ok(post_session(*state, TRAIN "?name=m&wearer=known", session, true));
    assert_string_equal(text_at(reply, "validation.held_out"), "time_blocks");
    reply = expect_ok(post_session(*state, TRAIN "?name=m", session_of_wearers(1), true));
    assert_string_equal(text_at(reply, "validation.held_out"), "time_blocks");
    assert_contains(text_at(reply, "warnings.0"), "one subject");
}

static json_t *export_model(Daemon *daemon) {
    return json_incref(json_at(expect_ok(http_get(daemon, "/v1/models/m")), "model"));
}

static void row_order_and_worker_count_do_not_change_the_model(void **state) {
    expect_ok(http_post(*state, TRAIN, "{'name':'m','dataset':'lab'}"));
    json_t *first = export_model(*state);
    Daemon *other = daemon_create((const char *[]){"--workers", "5", NULL});
    daemon_start(other);
    Session *session = session_of_wearers(4);
    session_shuffle(session);
    expect_ok(post_session(other, TRAIN "?name=m", session, true));
    json_t *second = export_model(other);
    assert_true(json_equal(first, second));
    json_decref(first);
    json_decref(second);
    daemon_teardown((void **)&other);
}

static void an_exported_model_is_checked_when_it_comes_back(void **state) {
    expect_ok(http_post(*state, TRAIN, "{'name':'m','dataset':'lab','idle':" GATE "}"));
    json_t *document = json_incref(expect_ok(http_get(*state, "/v1/models/m")));
    for (int damaged = 0; damaged < 2; damaged++) {
        if (damaged)
            json_object_set_new(json_at(document, "model.windows.sensors.0"), "partner",
                                json_integer(2));
        char *text = json_dumps(document, 0);
        const Reply *reply = http_send(*state, "PUT", "/v1/models/copy", NULL, text, strlen(text));
        free(text);
        if (damaged)
            expect_problem(reply, 422, "model.windows.sensors[0].partner");
        else
            expect_ok(reply);
    }
    json_decref(document);
    json_t *copied = json_incref(
        expect_ok(http_post(*state, "/v1/exercise/classify", "{'model':'copy','dataset':'lab'}")));
    json_t *original =
        expect_ok(http_post(*state, "/v1/exercise/classify", "{'model':'m','dataset':'lab'}"));
    assert_true(json_equal(json_at(copied, "windows"), json_at(original, "windows")));
    json_decref(copied);
}

static void counters_and_identifiers_are_not_channels(void **state) {
    Session *session = session_of_wearers(2);
    Buffer csv = {0};
    buffer_append_text(&csv, ",who,t,n,tick,chunk,load,trialId,raw,GyroZ,note,class\n");
    for (size_t i = 0; i < session->count; i++) {
        const Row *row = &session->rows[i];
        buffer_printf(&csv, "%zu,%d,%.2f,%zu,%.3f,%zu,%.1f,%zu,%.0f,%.4f,fine,%d\n", i, row->wearer,
                      row->time, i % 256, 7 + row->time, i / 25 * 7919 % 1009, 2.5 * row->form,
                      i % 2, 10 * row->values[0], row->values[5], row->form);
    }
    json_t *reply = expect_ok(
        send_csv(*state, "POST",
                 TRAIN "?name=m&time_column=t&subject_column=who&label_column=class", csv.data));
    assert_names(reply, "channels", "raw GyroZ");
    assert_names(reply, "counters", "n tick chunk load trialId");
    assert_between(window_share(expect_ok(send_csv(
                                    *state, "POST",
                                    "/v1/exercise/classify?model=m&subject_column=who", csv.data)),
                                "status", "ok"),
                   0.99, 1);
    buffer_free(&csv);
}

static void a_table_without_time_holds_ready_made_vectors(void **state) {
    Random random = random_stream(6, 0);
    Buffer csv = {0};
    buffer_append_text(&csv, "width,depth,label\n");
    for (int i = 0; i < 200; i++)
        buffer_printf(&csv, "%.4f,%.4f,%s\n", random_normal(&random) + (i % 2 ? 6 : 0),
                      100 + random_normal(&random), i % 2 ? "wide" : "narrow");
    json_t *reply = expect_ok(send_csv(*state, "POST", TRAIN "?name=m", csv.data));
    assert_names(reply, "features", "width depth");
    assert_between(number_at(reply, "validation.accuracy"), 0.98, 1);
    expect_problem(send_csv(*state, "POST", TRAIN "?name=m&window=2", csv.data), 422,
                   "time_column");
    buffer_free(&csv);
    for (int as_table = 0; as_table < 2; as_table++) {
        reply = expect_ok(as_table ? send_csv(*state, "POST", "/v1/exercise/classify?model=m",
                                              "Depth,Width\n100,6\n100,0\n1,0\n")
                                   : http_post(*state, "/v1/exercise/classify",
                                               "{'model':'m','features':[[6,100],[0,100],[0,1]]}"));
        assert_string_equal(text_at(reply, "windows.0.label"), "wide");
        assert_string_equal(text_at(reply, "windows.1.label"), "narrow");
        assert_string_equal(text_at(reply, "windows.2.channel"), "depth");
    }
}

static void a_failed_training_names_its_cause_and_stores_nothing(void **state) {
    const char *const cases[][2] = {
        {"'channels':['accel_x','acel_y']", "the nearest in its header, on line 1, is 'accel_y'"},
        {"'channels':['accel_x','Accel X']", "repeats"},
        {"'channels':['time']", "no channel"},
        {"'idle':{'channels':['emg'],'below':1}", "idle.channels[0]"},
        {"'idle':{'channels':['gyro_x'],'below':100}", "300 idle"},
        {"'skip_start':20", "300 by skip_start"},
        {"'hop':3", "hop must be"},
        {"'label_column':'gyro_x'", "2 to 64 labels"},
        {"'label_column':'subject'", "same column"},
        {"'wearer':'calibrated','reference_label':'good'", "one of correct, half, twist"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(
            http_post(*state, TRAIN, "{'name':'failed','dataset':'lab',%s}", cases[i][0]), 422,
            cases[i][1]);
    Session *session = session_of_wearers(2);
    session->clock = 0;
    session_add(session, 1, FORM_CORRECT, 15);
    for (size_t i = 1; i <= (size_t)15 * RATE; i++)
        session->rows[session->count - i].time += 0.7;
    expect_problem(post_session(*state, TRAIN "?name=failed", session, true), 422, "set_column");
    expect_problem(
        send_csv(*state, "POST", TRAIN "?name=failed", "subject,x,label\nanna,1.5,a\nAnna,0.5,b\n"),
        422, "line 3, column 'subject': 'Anna' is spelt 'anna'");
    assert_int_equal(http_get(*state, "/v1/models/failed")->status, 404);
}

static void a_cancelled_training_stores_nothing(void **state) {
    const char body[] = "{\"name\":\"cancelled\",\"dataset\":\"lab\",\"method\":\"ibka_bpnn\","
                        "\"window\":0.5,\"hop\":0.01}";
    json_t *accepted = json_incref(
        expect_ok(http_send(*state, "POST", TRAIN, "Prefer: respond-async", body, strlen(body))));
    const char *id = text_at(accepted, "run_id");
    for (int64_t since = 0;
         number_at(expect_ok(http_get(*state, "/v1/runs/%s", id)), "progress") <= 0.1;)
        wait_briefly(&since, "progress");
    Buffer path = {0};
    buffer_printf(&path, "/v1/runs/%s/cancel", id);
    expect_ok(http_post(*state, path.data, "{}"));
    assert_string_equal(text_at(daemon_await_run(*state, id)->json, "status"), "cancelled");
    assert_int_equal(http_get(*state, "/v1/models/cancelled")->status, 404);
    buffer_free(&path);
    json_decref(accepted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_learns_and_is_scored_by_subject),
        cmocka_unit_test(validation_cannot_see_the_subject_that_it_scores),
        cmocka_unit_test(row_order_and_worker_count_do_not_change_the_model),
        cmocka_unit_test(an_exported_model_is_checked_when_it_comes_back),
        cmocka_unit_test(counters_and_identifiers_are_not_channels),
        cmocka_unit_test(a_table_without_time_holds_ready_made_vectors),
        cmocka_unit_test(a_failed_training_names_its_cause_and_stores_nothing),
        cmocka_unit_test(a_cancelled_training_stores_nothing),
    };
    return cmocka_run_group_tests(tests, upload_recordings, daemon_teardown);
}
