#include "tests/core/requests.h"

#include <signal.h>

static double put_line(Daemon *daemon, double length) {
    return number_at(
        expect_ok(http_put(daemon, "/v1/trajectories/line", "{'points':[[0,0],[%g,0]]}", length)),
        "version");
}

static double last_x(json_t *result) {
    json_t *x = json_at(result, "trace.x");
    return number_at(x, "%zu", json_array_size(x) - 1);
}

static void versions_are_added_pinned_and_never_reused(void **state) {
    Daemon *daemon = *state;
    assert_near(put_line(daemon, 1), 1, 0);
    Text id = start_run(daemon, "/v1/nmpc/simulate", NULL, "{\"trajectory\":\"line\"}");
    assert_near(put_line(daemon, 2), 2, 0);
    daemon_restart(daemon);
    assert_near(last_x(http_post(daemon, "/v1/nmpc/simulate", "{'trajectory':'line'}")->json), 2,
                0.05);
    assert_near(last_x(http_post(daemon, "/v1/nmpc/simulate", "{'trajectory':'line@1'}")->json), 1,
                0.05);
    assert_near(last_x(on_run(daemon, "POST", &id, "/replay")->json), 1, 0.05);

    assert_int_equal(send_text(daemon, "DELETE", "/v1/trajectories/line", NULL, NULL)->status, 204);
    expect_problem(on_run(daemon, "POST", &id, "/replay"), 410, "line@1");
    expect_problem(http_get(daemon, "/v1/trajectories/line@1"), 404, "line@1");
    expect_problem(http_post(daemon, "/v1/nmpc/simulate", "{'trajectory':'circl'}"), 404,
                   "'circle'");
    daemon_restart(daemon);
    assert_near(put_line(daemon, 3), 3, 0);
    expect_problem(on_run(daemon, "POST", &id, "/replay"), 410, "line@1");
}

static void a_queued_run_keeps_a_deleted_input_through_a_crash(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--workers", "1");
    put_line(daemon, 1);
    Text blocker = start_run(daemon, ENDLESS_PATH, ASYNC, ENDLESS_BODY);
    Text id = start_run(daemon, "/v1/nmpc/simulate", ASYNC, "{\"trajectory\":\"line\"}");
    expect_ok(send_text(daemon, "DELETE", "/v1/trajectories/line", NULL, NULL));
    put_line(daemon, 2);
    daemon_stop(daemon, SIGKILL);
    daemon_start(daemon);
    expect_ok(on_run(daemon, "POST", &blocker, "/cancel"));
    await_status(daemon, &id, "succeeded");
    assert_near(last_x(on_run(daemon, "GET", &id, "/result")->json), 1, 0.05);
    const char *sql = "SELECT count(*) FROM sources JOIN resources USING (id) WHERE deleted";
    for (int64_t since = 0; strcmp(query_database(daemon->data, sql).text, "0") != 0;)
        wait_briefly(&since, "the deleted version to be purged");
}

static void built_ins_are_read_only_and_names_are_checked(void **state) {
    Daemon *daemon = *state;
    expect_problem(http_put(daemon, "/v1/trajectories/circle", "{'shape':'circle'}"), 409,
                   "built in");
    expect_problem(send_text(daemon, "DELETE", "/v1/datasets/xiong2014", NULL, NULL), 409,
                   "built in");
    expect_problem(http_put(daemon, "/v1/trajectories/a@2", "{'shape':'circle'}"), 422, "letters");
    expect_problem(http_put(daemon, "/v1/datasets/a", "x,y"), 422, "text/csv");
    daemon_restart(daemon);
    assert_near(number_at(http_get(daemon, "/v1/trajectories/circle")->json, "version"), 1, 0);
}

static void an_upgrade_versions_a_changed_built_in_and_spares_a_users_name(void **state) {
    Daemon *daemon = *state;
    daemon_stop(daemon, SIGTERM);
    query_database(daemon->data,
                   "UPDATE resources SET builtin_digest = 'old' WHERE name = 'circle'");
    query_database(daemon->data, "UPDATE resources SET builtin_digest = NULL, owner = 'local'"
                                 " WHERE name = 's_curve'");
    daemon_start(daemon);
    json_t *circle = expect_ok(http_get(daemon, "/v1/trajectories/circle"));
    assert_near(number_at(circle, "version"), 2, 0);
    assert_near(number_at(circle, "versions.0"), 1, 0);
    assert_string_equal(text_at(http_get(daemon, "/v1/trajectories/s_curve")->json, "owner"),
                        "local");
}

static void an_exported_model_answers_alike_on_another_server(void **state) {
    Daemon *daemon = *state, *other;
    json_t *trained = expect_ok(http_post(daemon, "/v1/weld/train",
                                          "{'name':'mine','dataset':'xiong2014','method':'svr'}"));
    assert_string_equal(text_at(trained, "model"), "mine@1");
    const Reply *exported = http_get(daemon, "/v1/models/mine");
    daemon_setup((void **)&other);
    expect_ok(send_text(other, "PUT", "/v1/models/560", NULL, exported->body.data));
    json_t *there = expect_ok(send_text(other, "POST", QUICK_PATH "?model=560", NULL, QUICK_BODY));
    json_t *here = expect_ok(send_text(daemon, "POST", QUICK_PATH "?model=mine", NULL, QUICK_BODY));
    assert_true(json_equal(json_at(here, "predictions"), json_at(there, "predictions")));
    expect_problem(http_put(other, "/v1/models/x", "{'kind':'weld','format':99,'model':{}}"), 422,
                   "upgrade");
    daemon_teardown((void **)&other);
}

static void a_dry_run_describes_an_upload_and_stores_nothing(void **state) {
    Daemon *daemon = *state;
    const char *table = "\"Width, mm\",gas\n9.5,Ar\n";
    json_t *tried =
        expect_ok(http_send_csv(daemon, "PUT", "/v1/datasets/xiong2014?dry_run=true", table));
    assert_int_equal(daemon->reply.status, 200);
    assert_string_equal(text_at(tried, "columns.0"), "Width, mm");
    expect_ok(http_put(daemon, "/v1/trajectories/tried?dry_run=true", "{'points':[[0,0],[1,0]]}"));
    expect_problem(
        http_send_csv(daemon, "PUT", "/v1/trajectories/tried?dry_run=true", "x,y\n0,0\n1,far\n"),
        422, "line 3");
    expect_problem(
        http_send_csv(daemon, "PUT", "/v1/trajectories/tried?dry_run=false", "x,y\n0,0\n"), 422,
        "leave it out");
    expect_problem(http_get(daemon, "/v1/trajectories/tried"), 404, "tried");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(versions_are_added_pinned_and_never_reused),
        daemon_test(a_queued_run_keeps_a_deleted_input_through_a_crash),
        daemon_test(built_ins_are_read_only_and_names_are_checked),
        daemon_test(an_upgrade_versions_a_changed_built_in_and_spares_a_users_name),
        daemon_test(an_exported_model_answers_alike_on_another_server),
        daemon_test(a_dry_run_describes_an_upload_and_stores_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
