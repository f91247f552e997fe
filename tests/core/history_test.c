/* What happens to runs once they are in the log: replays, retention and dates. */
#include "base/clock.h"
#include "server/runs/retention.h"
#include "tests/core/requests.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define TRAINING(members)                                                                          \
    "{\"name\":\"arm\",\"robot\":\"puma560\",\"center\":[0,0.5,-2,0,1,0],\"half_width\":0.1,"      \
    "\"generations\":2" members "}"

static void a_replayed_training_answers_as_before_and_stores_nothing(void **state) {
    Daemon *daemon = *state;
    Text alice = create_token(daemon, "alice", "user"), bob = create_token(daemon, "bob", "user");
    daemon->token = alice.text;
    Text first = start_run(daemon, "/v1/ik/train", NULL, TRAINING(",\"shared\":true"));
    json_t *answer = json_incref(daemon->reply.json);
    start_run(daemon, "/v1/ik/train", NULL, TRAINING(",\"random_seed\":1"));
    expect_ok(send_text(daemon, "PATCH", "/v1/models/arm", NULL, "{\"shared\":false}"));
    const Text *replayers[] = {&bob, &alice};
    Text replay;
    for (size_t i = 0; i < COUNT_OF(replayers); i++) {
        daemon->token = replayers[i]->text;
        json_t *again = expect_ok(on_run(daemon, "POST", &first, "/replay"));
        assert_string_equal(text_at(again, "model"), "arm@1");
        assert_true(json_equal(json_at(again, "joint_mse"), json_at(answer, "joint_mse")));
        COPY_TEXT(replay.text, text_at(again, "run_id"));
    }
    assert_near(number_at(expect_ok(http_get(daemon, "/v1/models/arm")), "version"), 2, 0);
    daemon->token = bob.text;
    assert_int_equal(http_get(daemon, "/v1/models/arm")->status, 404);
    assert_int_equal(on_run(daemon, "GET", &replay, "")->status, 404);
    json_decref(answer);
}

static void a_name_keeps_its_kind_of_model(void **state) {
    Daemon *daemon = *state;
    start_run(daemon, "/v1/ik/train", NULL, TRAINING(""));
    expect_problem(http_post(daemon, "/v1/weld/train", "{'name':'arm','dataset':'xiong2014'}"), 409,
                   "kind 'ik'");
    const char *other = http_get(daemon, "/v1/models/weld_xiong2014")->body.data;
    expect_problem(send_text(daemon, "PUT", "/v1/models/arm", NULL, other), 409, "kind 'ik'");
}

static void runs_of_an_unknown_operation_are_read_but_not_run(void **state) {
    Daemon *daemon = *state;
    Text ended = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    Text unfinished = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    daemon_stop(daemon, SIGTERM);
    query_database(daemon->data, "UPDATE runs SET operation = 'later/version'");
    daemon_start(daemon);
    expect_problem(on_run(daemon, "POST", &ended, "/replay"), 409, "later/version");
    expect_ok(on_run(daemon, "GET", &ended, "/result"));
    await_status(daemon, &unfinished, "failed");
}

static void one_huge_run_does_not_push_out_the_others(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--keep-size", "2M");
    Text small = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    const char *long_trace = "{\"trajectory\":\"circle\",\"duration\":2000}";
    json_t *reply = expect_ok(send_text(daemon, "POST", "/v1/nmpc/simulate", NULL, long_trace));
    assert_true(json_is_null(json_at(reply, "run_id")) && json_at(reply, "trace"));
    assert_contains(text_at(reply, "warnings.0"), "--keep-size");
    Text huge = start_run(daemon, "/v1/nmpc/simulate", ASYNC, long_trace);
    await_status(daemon, &huge, "failed");
    assert_contains(text_at(daemon->reply.json, "error.detail"), "--keep-size");
    assert_int_equal(run_shell(NULL, "test -z \"$(ls %s/payloads)\"", daemon->data), 0);
    expect_ok(on_run(daemon, "GET", &small, ""));
}

static void await_deletion(Daemon *daemon, const Text *id) {
    for (int64_t since = 0; on_run(daemon, "GET", id, "")->status != 404;)
        wait_briefly(&since, "retention");
}

static void keep_steps_makes_a_ring_of_the_steps_alone(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--keep-steps", "40K");
    Text other = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    Text oldest = start_run(daemon, STEP_PATH, NULL, STEP_BODY), newest;
    for (int i = 0; i < 390; i++)
        newest = start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    await_deletion(daemon, &oldest);
    for (int64_t since = 0; read_metric(daemon, "step_log_bytes") > 40 * KIB;)
        wait_briefly(&since, "retention");
    expect_ok(on_run(daemon, "GET", &newest, ""));
    daemon_restart_with(daemon, "--keep-steps", "1s");
    await_deletion(daemon, &newest);
    expect_ok(on_run(daemon, "GET", &other, ""));
}

static void a_clock_that_was_once_ahead_does_not_date_later_runs(void **state) {
    Daemon *daemon = *state;
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    daemon_stop(daemon, SIGTERM);
    Text ahead =
        query_database(daemon->data, "UPDATE runs SET id = id + 31536000000000 RETURNING id");
    daemon_start(daemon);
    time_t before = time(NULL);
    Text later = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    daemon_restart(daemon);
    json_t *listed = json_at(expect_ok(http_get(daemon, "/v1/runs")), "runs.0");
    assert_string_equal(text_at(listed, "id"), later.text);
    struct tm created = {0};
    strptime(text_at(listed, "created_at"), "%FT%T", &created);
    assert_in_range(timegm(&created), before - 1, time(NULL) + 1);
    daemon_restart_with(daemon, "--keep-age", "1s");
    await_deletion(daemon, &later);
    await_deletion(daemon, &ahead);
}

static void a_clock_that_jumps_forward_ages_runs_only_gradually(void **state) {
    (void)state;
    Retention retention = {0};
    assert_int_equal(retention_date(&retention, 1000, 10), 1000);
    assert_int_equal(retention_date(&retention, 1005, 15), 1005);
    assert_int_equal(retention_date(&retention, 9010, 20), 1015);
    assert_int_equal(retention_date(&retention, 1015, 25), 1015); /* it was put right */
    assert_int_equal(retention_date(&retention, 1120, 30), 1025);
    assert_int_equal(retention_date(&retention, 1220, 130), 1220); /* this jump was meant */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(a_replayed_training_answers_as_before_and_stores_nothing),
        daemon_test(a_name_keeps_its_kind_of_model),
        daemon_test(runs_of_an_unknown_operation_are_read_but_not_run),
        daemon_test(one_huge_run_does_not_push_out_the_others),
        daemon_test(keep_steps_makes_a_ring_of_the_steps_alone),
        cmocka_unit_test(a_clock_that_jumps_forward_ages_runs_only_gradually),
        daemon_test(a_clock_that_was_once_ahead_does_not_date_later_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
