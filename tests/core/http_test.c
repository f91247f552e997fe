/* The rules of HTTP and of the process that clients and operators rely on. */
#include "tests/core/requests.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static void conditions_guard_every_change(void **state) {
    Daemon *daemon = *state;
    const char *path = "/v1/trajectories/p", *points = "{\"points\":[[0,0],[1,0]]}";
    expect_problem(send_text(daemon, "PUT", path, "If-Match: *", points), 412, "If-Match");
    expect_ok(send_text(daemon, "PUT", path, "If-None-Match: *", points));
    assert_string_equal(reply_header(http_get(daemon, "%s", path), "ETag"), "\"p@1\"");
    expect_problem(send_text(daemon, "PUT", path, "If-None-Match: *", points), 412,
                   "If-None-Match");
    expect_ok(send_text(daemon, "PUT", path, "If-Match: \"p@1\"", points));
    expect_problem(send_text(daemon, "DELETE", path, "If-Match: \"p@1\"", NULL), 412, "p@2");
    expect_problem(send_text(daemon, "PATCH", path, "If-Match: W/\"p@2\"", "{\"shared\":true}"),
                   412, "p@2");
    expect_ok(send_text(daemon, "DELETE", path, "If-Match: \"other\", \"p@2\"", NULL));

    Text id = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    char run[128], condition[128];
    snprintf(run, sizeof run, "/v1/runs/%s", id.text);
    expect_problem(send_text(daemon, "DELETE", run, "If-Match: \"x\"", NULL), 412, "If-Match");
    expect_problem(send_text(daemon, "DELETE", "/v1/runs?all=true", "If-Match: \"x\"", NULL), 412,
                   "If-Match");
    snprintf(condition, sizeof condition, "If-Match: %s",
             reply_header(on_run(daemon, "GET", &id, ""), "ETag"));
    expect_ok(send_text(daemon, "DELETE", run, condition, NULL));
}

static void accept_weights_choose_the_type(void **state) {
    const char *const cases[][2] = {{"Accept: text/csv;q=0.1, application/json", "json"},
                                    {"Accept: application/json;q=0.5, text/csv", "csv"},
                                    {"Accept: text/csv;q=0", "json"},
                                    {"Accept: text/csv; q=0.8, */*;q=0.9", "json"},
                                    {"Accept: */*, text/csv", "csv"},
                                    {"Accept: application/json, text/csv", "json"},
                                    {"Accept: text/html,application/xml;q=0.9,*/*;q=0.8", "json"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(reply_header(send_text(*state, "POST", QUICK_PATH, cases[i][0], QUICK_BODY),
                                     "Content-Type"),
                        cases[i][1]);
}

static void a_browser_may_not_guess_at_a_type(void **state) {
    const char *const paths[] = {"/", "/v1/datasets/xiong2014/source"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_contains(reply_header(http_get(*state, "%s", paths[i]), "X-Content-Type-Options"),
                        "nosniff");
}

static void a_browser_is_told_not_to_reconnect_to_an_ended_run(void **state) {
    Daemon *daemon = *state;
    Text id = start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    assert_contains(on_run(daemon, "GET", &id, "/events")->body.data, "\nid: ended\n\n");
    char path[128];
    snprintf(path, sizeof path, "/v1/runs/%s/events", id.text);
    assert_int_equal(send_text(daemon, "GET", path, "Last-Event-ID: ended", NULL)->status, 204);
}

static void a_stream_ends_when_its_reader_loses_access(void **state) {
    Daemon *daemon = *state;
    Text alice = create_token(daemon, "alice", "user");
    daemon->token = alice.text;
    Text id = start_run(daemon, ENDLESS_PATH "?shared", ASYNC, ENDLESS_BODY);
    for (int revokes = 1; revokes >= 0; revokes--) {
        int stream = connect_raw(daemon);
        send_raw(stream,
                 "GET /v1/runs/%s/events HTTP/1.1\r\nHost: localhost\r\nConnection: "
                 "close\r\nAuthorization: Bearer %s\r\n\r\n",
                 id.text, create_token(daemon, "bob", "user").text);
        assert_int_equal(read_status(stream), 200);
        if (revokes)
            run_shell(NULL, "\"$ROBOSOLVE\" token revoke bob --data %s", daemon->data);
        else
            expect_ok(on_run(daemon, "PATCH", &id, "?shared=false"));
        char events[4096];
        for (int64_t since = 0; recv(stream, events, sizeof events, 0) != 0;)
            wait_briefly(&since, "the stream to end");
        close(stream);
    }
    await_status(daemon, &id, "running");
}

static void a_directory_that_had_an_environment_token_stays_closed(void **state) {
    Daemon *daemon = *state;
    daemon->environment = (const char *const[]){"ROBOSOLVE_TOKEN=a-secret-of-some-length", NULL};
    daemon_restart(daemon);
    daemon->environment = NULL;
    daemon_restart(daemon);
    assert_int_equal(http_get(daemon, "/v1/runs")->status, 401);
    run_shell(NULL, "rm %s/tokens", daemon->data);
    daemon_restart(daemon);
    expect_ok(http_get(daemon, "/v1/runs"));
}

static void a_hangup_stops_it_like_a_termination(void **state) {
    Daemon *daemon = *state;
    signal(SIGHUP, SIG_DFL); /* this test may run under nohup */
    daemon_restart(daemon);
    assert_int_equal(daemon_stop(daemon, SIGHUP), 0);
}

static void it_listens_on_its_own_address_alone(void **state) {
    Daemon *daemon = *state;
    expect_ok(http_post(daemon, "/v1/nmpc/simulate",
                        "{'trajectory':'circle','duration':0.2,'solver':'ipopt'}"));
    Buffer listening = {0};
    run_shell(&listening,
              "for s in $(readlink /proc/%d/fd/* | sed -n 's/socket:\\[\\(.*\\)\\]/\\1/p'); do"
              " awk -v s=$s '$4 == \"0A\" && $10 == s { print $2 }' /proc/net/tcp*; done",
              daemon->pid);
    char own[32];
    snprintf(own, sizeof own, "0100007F:%04X\n", (unsigned)daemon->port);
    assert_string_equal(buffer_text(&listening), own);
    buffer_free(&listening);
}

static void the_build_names_the_processor_and_the_blas_kernel(void **state) {
    Text id = start_run(*state, QUICK_PATH, NULL, QUICK_BODY);
    json_t *run = expect_ok(on_run(*state, "GET", &id, ""));
    assert_true(strstr(text_at(run, "instruction_set"), "64") && *text_at(run, "blas_kernel"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(conditions_guard_every_change),
        daemon_test(accept_weights_choose_the_type),
        daemon_test(a_browser_may_not_guess_at_a_type),
        daemon_test(a_browser_is_told_not_to_reconnect_to_an_ended_run),
        daemon_test(a_stream_ends_when_its_reader_loses_access),
        daemon_test(a_directory_that_had_an_environment_token_stays_closed),
        daemon_test(a_hangup_stops_it_like_a_termination),
        daemon_test(it_listens_on_its_own_address_alone),
        daemon_test(the_build_names_the_processor_and_the_blas_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
