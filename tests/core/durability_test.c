#include "solvers/random.h"
#include "tests/core/requests.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>

enum {
    CLIENTS = 4,
    KILLS = 20
};

typedef struct {
    Daemon *link; /* only its connection is used */
    size_t kind;
    Buffer acknowledged; /* paths, each ending with a NUL */
    atomic_int count;
} Client;

static void *call_until_the_daemon_dies(void *argument) {
    Client *client = argument;
    Buffer batch = weld_batch(3000);
    const struct {
        const char *method, *path, *headers, *body;
    } calls[CLIENTS] = {{"POST", STEP_PATH, NULL, STEP_BODY},
                        {"POST", QUICK_PATH, NULL, batch.data},
                        {"POST", QUICK_PATH, ASYNC, QUICK_BODY},
                        {"PUT", "/v1/datasets/table", AS_CSV, "a,b\n1,2\n"}};
    for (;;) {
        const Reply *reply =
            send_text(client->link, calls[client->kind].method, calls[client->kind].path,
                      calls[client->kind].headers, calls[client->kind].body);
        if (reply->status / 100 != 2)
            break;
        const char *id = reply_header(reply, "Run-Id");
        if (id)
            buffer_printf(&client->acknowledged, "/v1/runs/%s/result%c", id, 0);
        else if (!reply_header(reply, "Location"))
            continue; /* a step that was answered before its commit */
        else
            buffer_printf(&client->acknowledged, "%s%c", reply_header(reply, "Location"), 0);
        client->count++;
    }
    buffer_free(&batch);
    return NULL;
}

static void expect_all_there(Daemon *daemon, const Buffer *paths) {
    assert_true(paths->size > 0);
    for (size_t at = 0; at < paths->size; at += strlen(paths->data + at) + 1) {
        for (int64_t since = 0; http_get(daemon, "%s", paths->data + at)->status == 409;)
            wait_briefly(&since, "an async run");
        assert_non_null(expect_ok(&daemon->reply));
    }
}

static void all_that_was_acknowledged_survives_kills_under_load(void **state) {
    Daemon *daemon = *state;
    Client clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++)
        clients[i] = (Client){.link = daemon_create(NULL), .kind = i};
    Random random = random_stream(6, 0);
    for (size_t kill = 0; kill < KILLS; kill++) {
        Client *watched = &clients[kill % CLIENTS];
        int goal = watched->count + 1 + (int)random_below(&random, 4);
        pthread_t threads[CLIENTS];
        for (size_t i = 0; i < CLIENTS; i++) {
            clients[i].link->port = daemon->port;
            pthread_create(&threads[i], NULL, call_until_the_daemon_dies, &clients[i]);
        }
        for (int64_t since = 0; watched->count < goal;)
            wait_briefly(&since, "load");
        daemon_stop(daemon, SIGKILL);
        for (size_t i = 0; i < CLIENTS; i++)
            pthread_join(threads[i], NULL);
        daemon_start(daemon);
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        expect_all_there(daemon, &clients[i].acknowledged);
        buffer_free(&clients[i].acknowledged);
        daemon_destroy(clients[i].link);
    }
    assert_string_equal(query_database(daemon->data, "PRAGMA integrity_check").text, "ok");
}

static void expect_full_disk_behaviour(Daemon *daemon) {
    json_t *reply = expect_ok(send_text(daemon, "POST", STEP_PATH, NULL, STEP_BODY));
    assert_true(json_is_null(json_at(reply, "run_id")) && json_at(reply, "v"));
    assert_contains(text_at(reply, "warnings.0"), "disk");
    await_step_log(daemon);
    expect_problem(http_get(daemon, "/readyz"), 503, "disk");
    expect_problem(send_text(daemon, "POST", QUICK_PATH, ASYNC, QUICK_BODY), 507, "disk");
    expect_problem(send_text(daemon, "PUT", "/v1/datasets/a", AS_CSV, "a,b\n1,2\n"), 507, "disk");
    expect_problem(http_post(daemon, "/v1/weld/train", "{'name':'m','dataset':'xiong2014'}"), 507,
                   "disk");
    expect_ok(http_get(daemon, "/healthz"));
}

static void a_nearly_full_disk_stops_storing_but_not_robots(void **state) {
    daemon_restart_with((Daemon *)*state, "--min-free", "1000T");
    expect_full_disk_behaviour(*state);
}

static void limit_files(const Daemon *daemon, rlim_t size) {
    assert_int_equal(
        prlimit(daemon->pid, RLIMIT_FSIZE, &(struct rlimit){size, RLIM_INFINITY}, NULL), 0);
}

static void failing_writes_are_survived_and_recovered_from(void **state) {
    Daemon *daemon = *state;
    start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    limit_files(daemon, 1024);
    expect_full_disk_behaviour(daemon);
    expect_problem(send_text(daemon, "DELETE", "/v1/runs?all=true", NULL, NULL), 507, "disk");
    limit_files(daemon, RLIM_INFINITY);
    start_run(daemon, STEP_PATH, NULL, STEP_BODY);
    expect_ok(http_get(daemon, "/readyz"));
    assert_string_equal(query_database(daemon->data, "PRAGMA integrity_check").text, "ok");
}

static void runs_that_end_on_a_full_disk_hold_up_nothing(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--workers", "1");
    Text blocker = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    await_status(daemon, &blocker, "running");
    limit_files(daemon, 1024);
    assert_int_equal(on_run(daemon, "POST", &blocker, "/cancel")->status, 202);
    limit_files(daemon, 2 * MIB);
    await_status(daemon, &blocker, "cancelled");

    const char *long_trace = "{\"trajectory\":\"circle\",\"duration\":3000}";
    Text id = start_run(daemon, "/v1/nmpc/simulate", ASYNC, long_trace);
    await_status(daemon, &id, "failed");
    assert_near(number_at(daemon->reply.json, "error.status"), 507, 0);
    json_t *waited = expect_ok(send_text(daemon, "POST", "/v1/nmpc/simulate", NULL, long_trace));
    assert_true(json_is_null(json_at(waited, "run_id")) && json_at(waited, "trace"));
    for (int64_t since = 0; json_at(http_get(daemon, "/v1/runs?status=running")->json, "runs.0");)
        wait_briefly(&since, "the row to be closed");
}

static void a_backup_taken_under_load_restores(void **state) {
    Daemon *daemon = *state, *restored = daemon_create(NULL);
    Text token = create_token(daemon, "a", "user");
    Client client = {.link = daemon_create(NULL), .kind = 1};
    client.link->port = daemon->port;
    daemon->token = restored->token = client.link->token = token.text;
    expect_ok(send_text(daemon, "PUT", "/v1/datasets/kept", AS_CSV, "a,b\n1,2\n"));
    Buffer batch = weld_batch(5000);
    Text id = start_run(daemon, QUICK_PATH, NULL, batch.data);
    pthread_t thread;
    pthread_create(&thread, NULL, call_until_the_daemon_dies, &client);
    const char *command = "\"$ROBOSOLVE\" backup --data %s %s 2>&1";
    assert_int_equal(run_shell(NULL, command, daemon->data, restored->data), 0);
    assert_int_equal(run_shell(NULL, command, daemon->data, restored->data), 1);
    assert_int_equal(daemon_stop(daemon, SIGTERM), 0);
    pthread_join(thread, NULL);

    daemon_start(restored);
    assert_string_equal(on_run(restored, "GET", &id, "/request")->body.data, batch.data);
    assert_near(number_at(expect_ok(http_get(restored, "/v1/datasets/kept")), "rows"), 1, 0);
    restored->token = NULL;
    assert_int_equal(http_get(restored, "/v1/runs")->status, 401);
    daemon_teardown((void **)&restored);
    daemon_destroy(client.link);
    buffer_free(&client.acknowledged);
    buffer_free(&batch);
}

static void a_second_daemon_and_a_newer_database_are_refused(void **state) {
    Daemon *daemon = *state;
    expect_refusal_to_start(daemon, "in use");
    daemon_stop(daemon, SIGTERM);
    query_database(daemon->data, "PRAGMA user_version = 1000");
    expect_refusal_to_start(daemon, "newer robosolve");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(all_that_was_acknowledged_survives_kills_under_load),
        daemon_test(a_nearly_full_disk_stops_storing_but_not_robots),
        daemon_test(failing_writes_are_survived_and_recovered_from),
        daemon_test(runs_that_end_on_a_full_disk_hold_up_nothing),
        daemon_test(a_backup_taken_under_load_restores),
        daemon_test(a_second_daemon_and_a_newer_database_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
