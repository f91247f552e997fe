#include "tests/core/requests.h"

#include <signal.h>
#include <unistd.h>

static int post_raw(const Daemon *daemon, const char *path, const char *headers, const char *body) {
    int socket = connect_raw(daemon);
    send_raw(socket, "POST %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %zu\r\n\r\n%s", path,
             headers, strlen(body), body);
    return socket;
}

static Text await_running_run(Daemon *daemon) {
    for (int64_t since = 0; !json_at(http_get(daemon, "/v1/runs?status=running")->json, "runs.0");)
        wait_briefly(&since, "a run to start");
    Text id;
    COPY_TEXT(id.text, text_at(daemon->reply.json, "runs.0.id"));
    return id;
}

static void an_async_run_gives_the_answer_of_a_waited_one(void **state) {
    Daemon *daemon = *state;
    Text id = start_run(daemon, QUICK_PATH, ASYNC, QUICK_BODY);
    assert_int_equal(daemon->reply.status, 202);
    assert_contains(reply_header(&daemon->reply, "Location"), id.text);
    assert_contains(on_run(daemon, "GET", &id, "/events")->body.data,
                    "\"status\":\"succeeded\",\"progress\":1}\n\n");
    json_t *later = json_incref(on_run(daemon, "GET", &id, "/result")->json);
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    assert_true(
        json_equal(json_at(later, "predictions"), json_at(daemon->reply.json, "predictions")));
    json_decref(later);
    expect_problem(send_text(daemon, "POST", QUICK_PATH, ASYNC, "{}"), 422, "inputs");
    expect_problem(on_run(daemon, "POST", &id, "/cancel"), 409, "succeeded");
}

static void busy_workers_hold_up_neither_steps_nor_cancellation(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--workers", "1", "--queue-limit", "1");
    Text running = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    await_status(daemon, &running, "running");
    Text queued = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    expect_problem(send_text(daemon, "POST", ENDLESS_PATH, ASYNC, ENDLESS_BODY), 503,
                   "--queue-limit");
    assert_non_null(reply_header(&daemon->reply, "Retry-After"));
    start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    expect_ok(http_get(daemon, "/healthz"));
    assert_near(read_metric(daemon, "queue_depth{pool=\"batch\"}"), 1, 0);
    for (int64_t since = 0; number_at(on_run(daemon, "GET", &running, "")->json, "progress") == 0;)
        wait_briefly(&since, "progress");

    expect_problem(on_run(daemon, "DELETE", &queued, ""), 409, "cancel it first");
    assert_string_equal(text_at(on_run(daemon, "POST", &queued, "/cancel")->json, "status"),
                        "cancelled");
    expect_ok(on_run(daemon, "POST", &running, "/cancel"));
    assert_contains(on_run(daemon, "GET", &running, "/events")->body.data, "cancelled");
    expect_problem(on_run(daemon, "GET", &running, "/result"), 409, "cancelled");
}

static void busy_workers_hold_up_no_check_no_first_use_and_no_costly_step(void **state) {
    Daemon *daemon = *state;
    Buffer path = {0}, large = weld_batch(1000);
    buffer_append_text(&path, "x,y\n");
    for (int i = 0; i < 10000; i++)
        buffer_printf(&path, "%.4f,0\n", 0.0001 * i);
    expect_ok(send_text(daemon, "PUT", "/v1/trajectories/dense", AS_CSV, path.data));
    daemon_restart_with(daemon, "--workers", "1");
    Text running = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    await_status(daemon, &running, "running");
    expect_ok(http_post(daemon, STEP_PATH, "{'trajectory':'dense','t':0,'state':[0,0,0]}"));
    expect_ok(http_post(
        daemon, STEP_PATH,
        "{'trajectory':'circle','t':0,'state':[0.3,0,1.5],'controller':'rk4','solver':'ipopt'}"));
    expect_problem(send_text(daemon, "POST", QUICK_PATH "?model=none", NULL, large.data), 404,
                   "none");
    await_status(daemon, &running, "running");
    buffer_free(&path);
    buffer_free(&large);
}

static void a_run_ends_at_its_time_limit_or_when_its_client_leaves(void **state) {
    Daemon *daemon = *state;
    expect_problem(http_post(daemon, ENDLESS_PATH, "{" ENDLESS_MEMBERS ",'time_limit':0.05}"), 422,
                   "time limit");
    int socket = post_raw(daemon, ENDLESS_PATH, "", ENDLESS_BODY);
    Text id = await_running_run(daemon);
    close(socket);
    await_status(daemon, &id, "cancelled");
}

static void an_idempotency_key_runs_once(void **state) {
    Daemon *daemon = *state;
    Text first = start_run(daemon, QUICK_PATH, "Idempotency-Key: a", QUICK_BODY);
    daemon_restart(daemon);
    assert_string_equal(start_run(daemon, QUICK_PATH, "Idempotency-Key: a", QUICK_BODY).text,
                        first.text);
    expect_problem(send_text(daemon, "POST", QUICK_PATH, "Idempotency-Key: a", "{}"), 422,
                   "Idempotency-Key");
    first = start_run(daemon, ENDLESS_PATH, ASYNC "\nIdempotency-Key: b", ENDLESS_BODY);
    assert_string_equal(
        start_run(daemon, ENDLESS_PATH, ASYNC "\nIdempotency-Key: b", ENDLESS_BODY).text,
        first.text);

    int sockets[16];
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        sockets[i] = post_raw(daemon, "/v1/weld/train", "Idempotency-Key: c\r\n",
                              "{\"name\":\"once\",\"dataset\":\"xiong2014\",\"method\":\"svr\"}");
    expect_ok(on_run(daemon, "POST", &first, "/cancel"));
    for (size_t i = 0; i < COUNT_OF(sockets); i++) {
        assert_int_equal(read_status(sockets[i]), 200);
        close(sockets[i]);
    }
    assert_near(number_at(http_get(daemon, "/v1/models/once")->json, "version"), 1, 0);
    assert_int_equal(json_array_size(json_at(http_get(daemon, "/v1/runs")->json, "runs")), 3);
}

static void stopping_answers_waiting_clients_and_keeps_async_runs(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--workers", "2", "--drain", "0");
    int waiting = post_raw(daemon, ENDLESS_PATH, "", ENDLESS_BODY);
    await_running_run(daemon);
    Text id = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    int watching = connect_raw(daemon);
    send_raw(watching, "GET /v1/runs/%s/events HTTP/1.1\r\nHost: localhost\r\n\r\n", id.text);
    assert_int_equal(read_status(watching), 200);
    for (int i = 0; i < 7; i++) { /* more than a run's attempts */
        daemon_restart(daemon);
        await_status(daemon, &id, "running");
    }
    assert_int_equal(read_status(waiting), 503);
    close(waiting);
    close(watching);
}

static void a_run_that_keeps_going_down_with_the_daemon_is_given_up(void **state) {
    Daemon *daemon = *state;
    Text id = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    for (int i = 0; i < 5; i++) {
        await_status(daemon, &id, "running");
        daemon_stop(daemon, SIGKILL);
        daemon_start(daemon);
    }
    await_status(daemon, &id, "failed");
    assert_contains(text_at(daemon->reply.json, "error.detail"), "each attempt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(an_async_run_gives_the_answer_of_a_waited_one),
        daemon_test(busy_workers_hold_up_neither_steps_nor_cancellation),
        daemon_test(busy_workers_hold_up_no_check_no_first_use_and_no_costly_step),
        daemon_test(a_run_ends_at_its_time_limit_or_when_its_client_leaves),
        daemon_test(an_idempotency_key_runs_once),
        daemon_test(stopping_answers_waiting_clients_and_keeps_async_runs),
        daemon_test(a_run_that_keeps_going_down_with_the_daemon_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
