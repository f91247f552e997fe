/* A disk that fails, stalls or loses files. */
#include "tests/core/requests.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PATH_BODY "{'points':[[0,0],[1,0]]}"

static void restart_on_faulty_disk(Daemon *daemon) {
    static char library[PATH_MAX], folder[PATH_MAX];
    static const char *const environment[] = {library, folder,
                                              "ASAN_OPTIONS=verify_asan_link_order=0", NULL};
    snprintf(library, sizeof library, "LD_PRELOAD=%.*stests/core/libfaulty_disk.so",
             (int)(strlen(daemon_program) - strlen("robosolve")), daemon_program);
    snprintf(folder, sizeof folder, "FAULTY_DISK=%s", daemon->folder);
    daemon->environment = environment;
    daemon_restart(daemon);
}

static void set_fault(const Daemon *daemon, const char *fault, bool on) {
    assert_int_equal(run_shell(NULL, "%s %s/%s", on ? "touch" : "rm", daemon->folder, fault), 0);
}

static void put_large_table(Daemon *daemon, const char *path, long status) {
    Buffer table = {0};
    buffer_append_text(&table, "a,b\n");
    while (table.size < 100000)
        buffer_append_text(&table, "1,2\n");
    assert_int_equal(http_send_csv(daemon, "PUT", path, table.data)->status, status);
    buffer_free(&table);
}

static void await_readiness(Daemon *daemon) {
    for (int64_t since = 0; http_get(daemon, "/readyz")->status != 200;)
        wait_briefly(&since, "the daemon to be ready");
}

static void a_failed_flush_is_never_acknowledged(void **state) {
    Daemon *daemon = *state;
    restart_on_faulty_disk(daemon);
    for (int kind = 0; kind < 4; kind++) {
        set_fault(daemon, "failing", true);
        if (kind == 0)
            expect_problem(http_put(daemon, "/v1/trajectories/p", PATH_BODY), 507, "disk");
        else if (kind == 1)
            put_large_table(daemon, "/v1/datasets/d", 507);
        else if (kind == 2)
            expect_problem(send_text(daemon, "POST", QUICK_PATH, ASYNC, QUICK_BODY), 507, "disk");
        else
            expect_problem(http_post(daemon, "/v1/ik/train",
                                     "{'name':'m','robot':'puma560','center':[0,0.5,-2,0,1,0],"
                                     "'half_width':0.1,'generations':1}"),
                           507, "disk");
        expect_problem(http_get(daemon, "/readyz"), 503, "disk");
        expect_problem(http_put(daemon, "/v1/trajectories/p", PATH_BODY), 507, "disk");
        set_fault(daemon, "failing", false);
        await_readiness(daemon);
    }
    daemon_restart(daemon);
    const char *const refused[] = {"trajectories/p", "datasets/d", "models/m"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(http_get(daemon, "/v1/%s", refused[i])->status, 404);
    assert_null(json_at(http_get(daemon, "/v1/runs?status=succeeded")->json, "runs.0"));
    expect_ok(http_put(daemon, "/v1/trajectories/p", PATH_BODY));
}

/* Returns how many were answered before their commit. */
static size_t drive(Daemon *daemon, size_t steps) {
    size_t late = 0;
    for (size_t i = 0; i < steps; i++) {
        json_t *reply = expect_ok(send_text(daemon, "POST", STEP_PATH, NULL, STEP_BODY));
        assert_true(json_is_number(json_at(reply, "v")));
        late += json_is_null(json_at(reply, "run_id"));
    }
    return late;
}

static void await_logged_steps(Daemon *daemon, size_t count) {
    await_step_log(daemon);
    json_t *runs = json_at(expect_ok(http_get(daemon, "/v1/runs?limit=1000")), "runs");
    assert_int_equal(json_array_size(runs), count);
    assert_non_null(
        json_at(expect_ok(http_get(daemon, "/v1/runs/%s", text_at(runs, "0.id"))), "result.v"));
}

static void steps_are_answered_through_a_write_lock_and_logged_after_it(void **state) {
    Daemon *daemon = *state;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/robosolve.db", daemon->data);
    sqlite3 *holder;
    sqlite3_open(path, &holder);
    sqlite3_busy_timeout(holder, 60000);
    assert_int_equal(sqlite3_exec(holder, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(drive(daemon, 20), 20);
    assert_contains(text_at(daemon->reply.json, "warnings.0"), "not logged yet");
    expect_ok(http_get(daemon, "/healthz"));
    /* This outlasts SQLite's own patience, and so must the steps. */
    assert_true(json_is_null(
        json_at(expect_ok(send_text(daemon, "POST", QUICK_PATH, NULL, QUICK_BODY)), "run_id")));
    sqlite3_close(holder);
    await_logged_steps(daemon, 20);
}

static void steps_are_answered_through_a_stalled_checkpoint(void **state) {
    Daemon *daemon = *state;
    restart_on_faulty_disk(daemon);
    set_fault(daemon, "stalled", true);
    size_t steps = 0;
    while ((steps += 20) < 900 && drive(daemon, 20) < 20)
        continue;
    assert_true(steps < 900);
    set_fault(daemon, "stalled", false);
    await_logged_steps(daemon, steps);
}

static void steps_do_not_wait_for_the_disk_to_be_measured(void **state) {
    Daemon *daemon = *state;
    restart_on_faulty_disk(daemon);
    set_fault(daemon, "hung", true);
    for (int i = 0; i < 3; i++) {
        usleep(30000); /* a measurement is good for less */
        drive(daemon, 1);
    }
    set_fault(daemon, "hung", false);
    await_logged_steps(daemon, 3);
}

static void a_lost_or_stale_database_costs_no_payload(void **state) {
    Daemon *daemon = *state;
    const char *count = "test $(find %s -name '*.source' | wc -l) = 1";
    daemon_stop(daemon, SIGTERM);
    run_shell(NULL, "cd %s && cp data/robosolve.db old.db", daemon->folder);
    daemon_start(daemon);
    put_large_table(daemon, "/v1/datasets/d", 201);
    daemon_stop(daemon, SIGTERM);
    const char *const losses[] = {"rm data/robosolve.db", "touch data/robosolve.db"};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        run_shell(NULL, "cd %s && %s", daemon->folder, losses[i]);
        expect_refusal_to_start(daemon, "missing or empty");
        assert_int_equal(run_shell(NULL, count, daemon->data), 0);
    }
    run_shell(NULL, "cd %s && cp old.db data/robosolve.db", daemon->folder);
    daemon_start(daemon);
    daemon_restart(daemon);
    assert_int_equal(run_shell(NULL, count, daemon->data), 0);
}

static void a_damaged_payload_is_neither_served_nor_backed_up(void **state) {
    Daemon *daemon = *state;
    const char *const damage[] = {
        "printf 7 | dd of=$(ls *.source) bs=1 seek=4 conv=notrunc status=none", "rm *.source"};
    const char *backup = "\"$ROBOSOLVE\" backup --data %s %s/copy 2>&1";
    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        put_large_table(daemon, "/v1/datasets/d", 201);
        assert_int_equal(run_shell(NULL, "cd %s/payloads && %s", daemon->data, damage[i]), 0);
        daemon_restart(daemon);
        expect_problem(http_get(daemon, "/v1/datasets/d/source"), 500, "damaged");
        expect_problem(http_get(daemon, "/v1/datasets/d"), 500, "damaged");
        Buffer output = {0};
        assert_int_equal(run_shell(&output, backup, daemon->data, daemon->folder), 1);
        assert_contains(output.data, "/v1/datasets/d@");
        buffer_free(&output);
        expect_ok(send_text(daemon, "DELETE", "/v1/datasets/d", NULL, NULL));
    }
    assert_int_equal(run_shell(NULL, backup, daemon->data, daemon->folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(a_failed_flush_is_never_acknowledged),
        daemon_test(steps_are_answered_through_a_write_lock_and_logged_after_it),
        daemon_test(steps_are_answered_through_a_stalled_checkpoint),
        daemon_test(steps_do_not_wait_for_the_disk_to_be_measured),
        daemon_test(a_lost_or_stale_database_costs_no_payload),
        daemon_test(a_damaged_payload_is_neither_served_nor_backed_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
