#include "tests/core/requests.h"

#include <stdio.h>

static void a_web_page_cannot_reach_an_open_daemon(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--cors", "https://lab.example, http://wall.example:3000/");
    expect_problem(send_text(daemon, "GET", "/v1/runs", "Host: rebound.example", NULL), 403,
                   "Host");
    expect_problem(send_text(daemon, "GET", "/v1/runs", "Host: 127.0.0.1.example", NULL), 403,
                   "Host");
    const char *const strangers[] = {"Origin: https://lab.example.org", "Origin: null",
                                     "Origin: http://localhost:1"};
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        expect_problem(send_text(daemon, "POST", QUICK_PATH, strangers[i], QUICK_BODY), 403,
                       "--cors");
    start_run(daemon, QUICK_PATH, "Host: localhost:9\nOrigin: http://localhost:9", QUICK_BODY);
    assert_null(reply_header(&daemon->reply, "Access-Control-Allow-Origin"));
    start_run(daemon, QUICK_PATH, "Origin: http://wall.example:3000", QUICK_BODY);
    assert_string_equal(reply_header(&daemon->reply, "Access-Control-Allow-Origin"),
                        "http://wall.example:3000");
    create_token(daemon, "a", "user");
    assert_int_equal(
        send_text(daemon, "OPTIONS", QUICK_PATH, "Origin: https://lab.example", NULL)->status, 204);
    assert_contains(reply_header(&daemon->reply, "Access-Control-Allow-Headers"), "Authorization");
}

static void tokens_close_the_daemon_for_good_and_are_never_written_down(void **state) {
    Daemon *daemon = *state;
    Text token = create_token(daemon, "a", "user");
    expect_problem(http_get(daemon, "/v1/runs"), 401, "Bearer");
    expect_problem(http_get(daemon, "/metrics"), 401, "Bearer");
    expect_ok(http_get(daemon, "/healthz"));
    expect_ok(http_get(daemon, "/readyz"));
    daemon->token = token.text;
    start_run(daemon, QUICK_PATH, NULL, QUICK_BODY);
    assert_int_equal(run_shell(NULL, "grep -rqF -- %s %s", token.text, daemon->folder), 1);
    assert_int_equal(run_shell(NULL, "exit $(find %s -perm /077 | wc -l)", daemon->data), 0);
    assert_int_equal(run_shell(NULL,
                               "export ROBOSOLVE_DATA=%s; \"$ROBOSOLVE\" token revoke "
                               "$(\"$ROBOSOLVE\" token list | cut -d' ' -f1)",
                               daemon->data),
                     0);
    expect_problem(http_get(daemon, "/v1/runs"), 401, "revoked");
    daemon->token = NULL;
    daemon_restart(daemon);
    expect_problem(http_get(daemon, "/v1/runs"), 401, "Bearer");
}

static void another_address_gets_an_admin_token_in_a_private_file(void **state) {
    Daemon *daemon = *state;
    daemon_restart_with(daemon, "--listen", "0.0.0.0:0");
    expect_problem(http_get(daemon, "/v1/runs"), 401, "Bearer");
    Buffer token = {0}, log = daemon_log(daemon);
    assert_int_equal(
        run_shell(&token, "find %s/admin.token -perm 600 | xargs cat | tr -d '\n'", daemon->data),
        0);
    daemon->token = token.data;
    assert_string_equal(text_at(expect_ok(http_get(daemon, "/v1/me")), "role"), "admin");
    assert_contains(log.data, "admin.token");
    assert_null(strstr(log.data, token.data));
    buffer_free(&token);
    buffer_free(&log);
}

static size_t visible_runs(Daemon *daemon, const Text *token) {
    daemon->token = token->text;
    return json_array_size(json_at(expect_ok(http_get(daemon, "/v1/runs")), "runs"));
}

static void runs_are_private_unless_shared(void **state) {
    Daemon *daemon = *state;
    Text a = create_token(daemon, "a", "user"), b = create_token(daemon, "b", "user");
    Text viewer = create_token(daemon, "wall", "viewer"),
         admin = create_token(daemon, "root", "admin");
    Text worker = create_token(daemon, "node", "worker");
    daemon->token = a.text;
    Text private = start_run(daemon, QUICK_PATH, "Idempotency-Key: k", QUICK_BODY);
    Text shared = start_run(daemon, QUICK_PATH "?shared=true", NULL, QUICK_BODY);
    assert_int_equal(visible_runs(daemon, &b), 1);
    const char *const parts[] = {"", "/request", "/result", "/events"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_int_equal(on_run(daemon, "GET", &private, parts[i])->status, 404);
        assert_int_equal(on_run(daemon, "GET", &shared, parts[i])->status, 200);
    }
    assert_int_equal(on_run(daemon, "POST", &private, "/replay")->status, 404);
    assert_int_equal(on_run(daemon, "POST", &shared, "/cancel")->status, 403);
    assert_int_equal(on_run(daemon, "DELETE", &shared, "")->status, 403);
    assert_string_not_equal(start_run(daemon, QUICK_PATH, "Idempotency-Key: k", QUICK_BODY).text,
                            private.text);
    assert_near(
        number_at(send_text(daemon, "DELETE", "/v1/runs?all=true", NULL, NULL)->json, "deleted"), 1,
        0);

    assert_int_equal(visible_runs(daemon, &viewer), 2);
    expect_problem(send_text(daemon, "POST", QUICK_PATH, NULL, QUICK_BODY), 403, "viewer");
    daemon->token = worker.text;
    expect_problem(http_get(daemon, "/v1/runs"), 403, "worker");
    daemon->token = admin.text;
    expect_ok(on_run(daemon, "PATCH", &shared, "?shared=false"));
    assert_int_equal(visible_runs(daemon, &b), 0);
}

static void resources_are_private_unless_shared(void **state) {
    Daemon *daemon = *state;
    Text a = create_token(daemon, "a", "user"), b = create_token(daemon, "b", "user");
    const char *path = "/v1/trajectories/secret", *use = "{'trajectory':'secret','duration':1}";
    daemon->token = a.text;
    expect_ok(http_put(daemon, path, "{'shape':'circle'}"));
    expect_ok(
        http_post(daemon, "/v1/weld/train", "{'name':'m','dataset':'xiong2014','method':'svr'}"));
    daemon->token = b.text;
    assert_null(strstr(http_get(daemon, "/v1/trajectories")->body.data, "secret"));
    assert_int_equal(http_get(daemon, "%s/source", path)->status, 404);
    assert_int_equal(http_get(daemon, "/v1/models/m@1")->status, 404);
    assert_null(strstr(http_post(daemon, "/v1/nmpc/simulate", "{'trajectory':'secre'}")->body.data,
                       "secret"));
    assert_int_equal(http_post(daemon, "/v1/nmpc/simulate", "%s", use)->status, 404);
    expect_problem(http_put(daemon, path, "{'shape':'circle'}"), 409, "another user");
    expect_problem(http_post(daemon, "/v1/weld/train", "{'name':'m','dataset':'xiong2014'}"), 409,
                   "another user");
    daemon->token = a.text;
    expect_ok(send_text(daemon, "PATCH", path, NULL, "{\"shared\":true}"));
    daemon_restart(daemon);
    daemon->token = b.text;
    expect_ok(http_post(daemon, "/v1/nmpc/simulate", "%s", use));
    expect_problem(send_text(daemon, "DELETE", path, NULL, NULL), 403, "admin");
}

static void replaying_a_shared_run_does_not_open_its_private_inputs(void **state) {
    Daemon *daemon = *state;
    Text a = create_token(daemon, "a", "user"), b = create_token(daemon, "b", "user");
    daemon->token = a.text;
    expect_ok(
        http_post(daemon, "/v1/weld/train", "{'name':'m','dataset':'xiong2014','method':'svr'}"));
    Buffer large = weld_batch(5000);
    Text id = start_run(daemon, QUICK_PATH "?model=m&shared=true", NULL, large.data);
    daemon->token = b.text;
    expect_ok(on_run(daemon, "GET", &id, ""));
    expect_problem(on_run(daemon, "POST", &id, "/replay"), 404, "names no model");
    buffer_free(&large);
}

static void tls_serves_with_the_given_certificate(void **state) {
    Daemon *daemon = *state;
    char certificate[128], key[128];
    snprintf(certificate, sizeof certificate, "%s/cert.pem", daemon->folder);
    snprintf(key, sizeof key, "%s/key.pem", daemon->folder);
    assert_int_equal(
        run_shell(NULL,
                  "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
                  " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out %s"
                  " -keyout %s 2>&1",
                  certificate, key),
        0);
    daemon->flags = (const char *[]){"--tls-cert", certificate, "--tls-key", key, NULL};
    daemon_restart(daemon);
    assert_int_equal(run_shell(NULL,
                               "curl -sf --noproxy '*' --cacert %s https://127.0.0.1:%d" QUICK_PATH
                               " -d '" QUICK_BODY "' | grep -q width_mm",
                               certificate, daemon->port),
                     0);
    assert_int_equal(http_get(daemon, "/healthz")->status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        daemon_test(a_web_page_cannot_reach_an_open_daemon),
        daemon_test(tokens_close_the_daemon_for_good_and_are_never_written_down),
        daemon_test(another_address_gets_an_admin_token_in_a_private_file),
        daemon_test(runs_are_private_unless_shared),
        daemon_test(resources_are_private_unless_shared),
        daemon_test(replaying_a_shared_run_does_not_open_its_private_inputs),
        daemon_test(tls_serves_with_the_given_certificate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
