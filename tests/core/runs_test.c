#include "base/file.h"
#include "tests/core/requests.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static void a_run_is_logged_read_and_replayed(void **state) {
    Daemon *daemon = *state;
    Text id = start_run(daemon, QUICK_PATH, NULL, "\xEF\xBB\xBF" QUICK_BODY);
    assert_string_equal(reply_header(&daemon->reply, "Run-Id"), id.text);
    json_t *first = json_incref(daemon->reply.json);

    json_t *run = expect_ok(on_run(daemon, "GET", &id, ""));
    assert_string_equal(text_at(run, "operation"), "weld/predict");
    assert_string_equal(text_at(run, "status"), "succeeded");
    assert_near(number_at(run, "progress"), 1, 0);
    assert_near(number_at(run, "request.inputs.0.voltage_v"), 19, 0);
    assert_contains(text_at(run, "resources.0"), "models/");
    assert_true(json_equal(json_at(run, "result"), first));
    assert_string_equal(on_run(daemon, "GET", &id, "/request")->body.data,
                        "\xEF\xBB\xBF" QUICK_BODY);
    assert_true(json_equal(on_run(daemon, "GET", &id, "/result")->json, first));

    json_t *again = expect_ok(on_run(daemon, "POST", &id, "/replay"));
    assert_true(json_equal(json_at(again, "predictions"), json_at(first, "predictions")));
    assert_string_not_equal(text_at(again, "run_id"), id.text);
    json_decref(first);

    assert_int_equal(on_run(daemon, "DELETE", &id, "")->status, 204);
    expect_problem(on_run(daemon, "GET", &id, ""), 404, id.text);
}

static void bad_requests_name_their_cause_and_are_logged(void **state) {
    Daemon *daemon = *state;
    expect_problem(http_post(daemon, QUICK_PATH, "{\n'inputs': [1,]}"), 400, "line 2");
    expect_problem(http_post(daemon, QUICK_PATH, "{'inputs': 1, 'inputs': 2}"), 400, "duplicate");
    expect_problem(http_post(daemon, QUICK_PATH, "{'inputs': NaN}"), 400, "not JSON");
    expect_problem(http_post(daemon, QUICK_PATH, "[]"), 422, "JSON object");
    expect_problem(http_post(daemon, QUICK_PATH, "{'imputs': []}"), 422, "did you mean 'inputs'");
    assert_string_equal(text_at(daemon->reply.json, "field"), "imputs");
    expect_problem(http_post(daemon, QUICK_PATH "?model=a&model=b", "{}"), 400, "repeats");
    expect_problem(send_text(daemon, "POST", STEP_PATH, AS_CSV, "a\n1"), 422, "Content-Type");
    expect_problem(http_post(daemon, "/v1/weld/predicts", "{}"), 404, "nearest is " QUICK_PATH);
    expect_problem(http_get(daemon, QUICK_PATH), 405, "POST");
    expect_problem(http_get(daemon, "/v1/runs%%00x"), 400, "%00");
    expect_problem(http_get(daemon, "/v1/runs?limit=0"), 422, "limit");
    expect_problem(http_get(daemon, "/v1/runs/%%FF"), 404, "no run");

    json_t *runs = json_incref(expect_ok(http_get(daemon, "/v1/runs?status=failed")));
    assert_int_equal(json_array_size(json_at(runs, "runs")), 7);
    for (int i = 0; i < 7; i++) {
        json_t *run = expect_ok(http_get(daemon, "/v1/runs/%s", text_at(runs, "runs.%d.id", i)));
        assert_between(number_at(run, "error.status"), 400, 422);
    }
    json_decref(runs);
}

static void pages_cover_the_log_and_bulk_deletion_obeys_its_filter(void **state) {
    Daemon *daemon = *state;
    Text ids[7];
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ids[i] = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
        start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    }
    size_t left = COUNT_OF(ids);
    for (const char *next = ""; next;
         next = json_string_value(json_at(daemon->reply.json, "next"))) {
        json_t *page = expect_ok(
            http_get(daemon, "/v1/runs?operation=weld/predict&status=&limit=3&before=%s", next));
        for (size_t i = 0; i < json_array_size(json_at(page, "runs")); i++)
            assert_string_equal(text_at(page, "runs.%zu.id", i), ids[--left].text);
    }
    assert_int_equal(left, 0);
    assert_contains(send_text(daemon, "GET", "/v1/runs", "Accept: text/csv", NULL)->body.data,
                    "id,operation,status");
    assert_near(read_metric(daemon, "runs_total{operation=\"nmpc/step\",status=\"succeeded\"}"), 7,
                0);

    expect_problem(send_text(daemon, "DELETE", "/v1/runs", NULL, NULL), 422, "all=true");
    json_t *reply =
        expect_ok(send_text(daemon, "DELETE", "/v1/runs?operation=nmpc/step", NULL, NULL));
    assert_near(number_at(reply, "deleted"), 7, 0);
    assert_int_equal(json_array_size(json_at(http_get(daemon, "/v1/runs")->json, "runs")), 7);
}

static void large_bodies_go_to_files_and_leave_with_their_run(void **state) {
    Daemon *daemon = *state;
    Buffer body = weld_batch(5000);
    Text id = start_run(daemon, QUICK_PATH, NULL, body.data);
    size_t size = daemon->reply.body.size;
    json_t *run = expect_ok(on_run(daemon, "GET", &id, ""));
    assert_true(json_is_null(json_at(run, "request")) && json_is_null(json_at(run, "result")));
    assert_int_equal(http_get(daemon, "%s", text_at(run, "result_url"))->body.size, size);
    assert_string_equal(on_run(daemon, "GET", &id, "/request")->body.data, body.data);
    assert_int_equal(run_shell(NULL, "exit $(ls %s/payloads | grep -c %s)", daemon->data, id.text),
                     2);
    assert_int_equal(on_run(daemon, "DELETE", &id, "")->status, 204);
    assert_int_equal(run_shell(NULL, "exit $(ls %s/payloads | grep -c %s)", daemon->data, id.text),
                     0);
    buffer_free(&body);
}

static void control_steps_are_logged_whole_in_a_third_of_the_room(void **state) {
    Daemon *daemon = *state;
    Text id;
    do /* until one is answered with what is logged */
        id = start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    while (!json_at(daemon->reply.json, "memory"));
    json_t *first = json_incref(daemon->reply.json);
    double plain = 0;
    for (int i = 1; i < 512; i++) {
        json_t *reply = expect_ok(http_post(
            daemon, STEP_PATH, "{'trajectory':'circle','t':%g,'state':[0.3,%g,1.57],'memory':'%s'}",
            0.01 * i, 0.0009 * i, text_at(daemon->reply.json, "memory")));
        plain += (double)(daemon->reply.body.size + strlen(text_at(reply, "memory")) + 70);
    }
    await_step_log(daemon);
    const char *sql = "SELECT total(length(pack)) FROM step_packs";
    assert_between(strtod(query_database(daemon->data, sql).text, NULL), 1, plain / 3);
    assert_true(json_equal(json_at(expect_ok(on_run(daemon, "GET", &id, "")), "result"), first));
    json_decref(first);
}

static void steps_past_their_budget_answer_unlogged_until_some_are_deleted(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--step-log-size", "4K");
    for (int i = 0; i < 20; i++) {
        await_step_log(daemon);
        expect_ok(send_text(daemon, "POST", STEP_PATH, NULL, STEP_BODY));
    }
    assert_true(json_is_null(json_at(daemon->reply.json, "run_id")));
    assert_contains(text_at(daemon->reply.json, "warnings.0"), "--step-log-size");
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    expect_ok(send_text(daemon, "DELETE", "/v1/runs?operation=nmpc/step", NULL, NULL));
    start_run(daemon, STEP_PATH, NULL, STEP_BODY);
}

static void await_deletion(Daemon *daemon, const Text *id) {
    for (int64_t since = 0; on_run(daemon, "GET", id, "")->status != 404;)
        wait_briefly(&since, "retention");
}

static void retention_deletes_the_oldest_runs(void **state) {
    Daemon *daemon = *state;
    Buffer body = weld_batch(1000);
    Text oldest = start_run(daemon, QUICK_PATH, NULL, body.data), newest;
    for (int i = 0; i < 12; i++)
        newest = start_run(daemon, QUICK_PATH, NULL, body.data);
    daemon_restart_with(daemon, "--keep-size", "1M");
    await_deletion(daemon, &oldest);
    daemon_restart(daemon);
    expect_ok(on_run(daemon, "GET", &newest, ""));
    daemon_restart_with(daemon, "--keep-age", "1s");
    await_deletion(daemon, &newest);
    buffer_free(&body);
}

static void files_that_a_backup_holds_do_not_count_against_retention(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--keep-size", "2M");
    char folder[128];
    snprintf(folder, sizeof folder, "%s/payloads", daemon->data);
    int backup = folder_lock(folder, LOCK_EX);
    Buffer body = weld_batch(1000);
    Text oldest = start_run(daemon, QUICK_PATH, NULL, body.data), newest;
    for (int i = 0; i < 12; i++)
        newest = start_run(daemon, QUICK_PATH, NULL, body.data);
    await_deletion(daemon, &oldest);
    assert_int_equal(run_shell(NULL, "test -f %s/%s.result", folder, oldest.text), 0);
    close(backup);
    for (int64_t since = 0; run_shell(NULL, "test -f %s/%s.result", folder, oldest.text) == 0;)
        wait_briefly(&since, "the file to go");
    expect_ok(on_run(daemon, "GET", &newest, ""));
    buffer_free(&body);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(a_run_is_logged_read_and_replayed),
        daemon_test(bad_requests_name_their_cause_and_are_logged),
        daemon_test(pages_cover_the_log_and_bulk_deletion_obeys_its_filter),
        daemon_test(large_bodies_go_to_files_and_leave_with_their_run),
        daemon_test(control_steps_are_logged_whole_in_a_third_of_the_room),
        daemon_test(steps_past_their_budget_answer_unlogged_until_some_are_deleted),
        daemon_test(retention_deletes_the_oldest_runs),
        daemon_test(files_that_a_backup_holds_do_not_count_against_retention),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
