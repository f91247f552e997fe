#include "tests/core/requests.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define POST_HEAD "POST " QUICK_PATH " HTTP/1.1\r\nHost: localhost\r\n"

/* Leaves the daemon this much more address space than it has now. Sanitizers need their own. */
static void cap_memory(const Daemon *daemon, size_t extra) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    (void)daemon, (void)extra;
#else
    Buffer pages = {0};
    run_shell(&pages, "cat /proc/%d/statm", daemon->pid);
    rlim_t cap = strtoul(buffer_text(&pages), NULL, 10) * (rlim_t)getpagesize() + extra;
    assert_int_equal(prlimit(daemon->pid, RLIMIT_AS, &(struct rlimit){cap, cap}, NULL), 0);
    buffer_free(&pages);
#endif
}

static void oversize_input_is_refused_under_a_memory_cap(void **state) {
    Daemon *daemon = *state;
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    cap_memory(daemon, 400 * MIB);
    int socket = connect_raw(daemon);
    send_raw(socket, POST_HEAD "Content-Length: 99000000000\r\n\r\n");
    assert_int_equal(read_status(socket), 413);
    close(socket);

    Buffer body = {0};
    for (int i = 0; i < 100000; i++)
        buffer_append_text(&body, "{\"a\":");
    expect_problem(send_text(daemon, "POST", QUICK_PATH, NULL, body.data), 400, "nesting");
    body.size = 0;
    buffer_append_text(&body, "{\"inputs\":[");
    while (body.size < 20 * MIB)
        buffer_append_text(&body, "{},{},{},{},{},{},{},{},");
    buffer_append_text(&body, "{}]}");
    assert_int_equal(send_text(daemon, "POST", QUICK_PATH, NULL, body.data)->status, 413);
    buffer_free(&body);

    expect_problem(http_post(daemon, ENDLESS_PATH, "{'trajectory':'circle','duration':1e12}"), 422,
                   "duration");
    expect_problem(
        http_post(daemon, ENDLESS_PATH, "{'trajectory':'circle','config':{'horizon':1e9}}"), 422,
        "config.horizon");
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
}

static void bodies_are_limited_singly_and_together(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--max-body", "1M", "--max-buffered", "1.2M");
    Buffer large = weld_batch(100000), fitting = weld_batch(5000);
    expect_problem(send_text(daemon, "POST", QUICK_PATH, NULL, large.data), 413, "--max-body");
    expect_problem(send_text(daemon, "POST", QUICK_PATH, "Transfer-Encoding: chunked", large.data),
                   413, "--max-body");

    int stalled = connect_raw(daemon);
    send_raw(stalled, POST_HEAD "Content-Length: 1000000\r\n\r\n{");
    for (int64_t since = 0; read_metric(daemon, "buffered_bytes") < 1e6;)
        wait_briefly(&since, "the upload to be counted");
    expect_problem(send_text(daemon, "POST", QUICK_PATH, NULL, fitting.data), 503,
                   "--max-buffered");
    start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    close(stalled);
    for (int64_t since = 0; read_metric(daemon, "buffered_bytes") > 0;)
        wait_briefly(&since, "the upload to be freed");
    start_run(daemon, QUICK_PATH, "Transfer-Encoding: chunked", fitting.data);
    buffer_free(&large);
    buffer_free(&fitting);
}

static void idle_and_trickling_clients_are_dropped(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--client-timeout", "1");
    const char *const openings[] = {POST_HEAD "X-Slow: ",
                                    POST_HEAD "Content-Length: 60000\r\n\r\n"};
    int idle = connect_raw(daemon);
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        int socket = connect_raw(daemon), sent = 0;
        send_raw(socket, "%s", openings[i]);
        for (; poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 50) == 0; sent++) {
            assert_in_range(sent, 0, 2000);
            send_raw(socket, "1");
        }
        assert_int_equal(read_status(socket), 0);
        close(socket);
    }
    assert_int_equal(read_status(idle), 0);
    close(idle);
}

static void any_number_of_connections_is_served(void **state) {
    Daemon *daemon = *state;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur < 2048)
        skip();
    static const size_t counts[] = {1, 127, 128, 129, 256, 1000};
    int sockets[1000];
    for (size_t trial = 0; trial < COUNT_OF(counts); trial++) {
        for (size_t i = 0; i < counts[trial]; i++)
            sockets[i] = connect_raw(daemon);
        for (int round = 0; round < 2; round++) {
            for (size_t i = 0; i < counts[trial]; i++)
                send_raw(sockets[i], POST_HEAD "Content-Length: %zu\r\n\r\n" QUICK_BODY,
                         strlen(QUICK_BODY));
            for (size_t i = 0; i < counts[trial]; i++)
                assert_int_equal(read_status(sockets[i]), 200);
        }
        for (size_t i = 0; i < counts[trial]; i++)
            close(sockets[i]);
    }
}

static void a_connection_past_the_limit_is_told_so(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--max-connections", "1");
    int holder = connect_raw(daemon);
    send_raw(holder, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert_int_equal(read_status(holder), 200);
    expect_problem(http_get(daemon, "/v1/runs"), 503, "--max-connections");
    close(holder);
    for (int64_t since = 0; http_get(daemon, "/v1/runs")->status != 200;)
        wait_briefly(&since, "a free connection");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(oversize_input_is_refused_under_a_memory_cap),
        daemon_test(bodies_are_limited_singly_and_together),
        daemon_test(idle_and_trickling_clients_are_dropped),
        daemon_test(any_number_of_connections_is_served),
        daemon_test(a_connection_past_the_limit_is_told_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
