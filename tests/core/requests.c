#include "tests/core/requests.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const Reply *send_text(Daemon *daemon, const char *method, const char *path, const char *headers,
                       const char *body) {
    return http_send(daemon, method, path, headers, body, body ? strlen(body) : 0);
}

void await_step_log(Daemon *daemon) {
    for (int64_t since = 0; read_metric(daemon, "step_backlog_bytes") > 0;)
        wait_briefly(&since, "the steps to be logged");
}

Text start_run(Daemon *daemon, const char *path, const char *headers, const char *body) {
    json_t *reply = expect_ok(send_text(daemon, "POST", path, headers, body));
    const char *warning = json_string_value(json_at(reply, "warnings.0"));
    bool late = warning && strstr(warning, "not logged yet");
    if (late)
        await_step_log(daemon);
    Text id;
    COPY_TEXT(id.text, late ? text_at(expect_ok(http_get(daemon, "/v1/runs?limit=1")), "runs.0.id")
                            : text_at(reply, "run_id"));
    return id;
}

const Reply *on_run(Daemon *daemon, const char *method, const Text *id, const char *suffix) {
    char path[128];
    snprintf(path, sizeof path, "/v1/runs/%s%s", id->text, suffix);
    return send_text(daemon, method, path, NULL, NULL);
}

void await_status(Daemon *daemon, const Text *id, const char *status) {
    for (int64_t since = 0;; wait_briefly(&since, status)) {
        json_t *run = expect_ok(on_run(daemon, "GET", id, ""));
        if (strcmp(text_at(run, "status"), status) == 0)
            return;
        if (!json_is_null(json_at(run, "finished_at")))
            fail_msg("the run ended before it was %s: %s", status, daemon->reply.body.data);
    }
}

int run_shell(Buffer *output, const char *format, ...) {
    char *command;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&command, format, arguments) > 0);
    va_end(arguments);
    setenv("ROBOSOLVE", daemon_program, 1);
    FILE *pipe = popen(command, "r");
    free(command);
    assert_non_null(pipe);
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, pipe));)
        if (output)
            buffer_append(output, chunk, size);
    int status = pclose(pipe);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

Text create_token(const Daemon *daemon, const char *user, const char *role) {
    Buffer output = {0};
    assert_int_equal(run_shell(&output, "\"$ROBOSOLVE\" token create %s --role %s --data %s", user,
                               role, daemon->data),
                     0);
    Text token;
    assert_int_equal(sscanf(buffer_text(&output), "%63s", token.text), 1);
    buffer_free(&output);
    return token;
}

Text query_database(const char *data, const char *sql) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/robosolve.db", data);
    sqlite3 *database;
    sqlite3_stmt *statement;
    assert_int_equal(sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL), SQLITE_OK);
    sqlite3_busy_timeout(database, 10000);
    assert_int_equal(sqlite3_prepare_v2(database, sql, -1, &statement, NULL), SQLITE_OK);
    Text value = {""};
    if (sqlite3_step(statement) == SQLITE_ROW)
        COPY_TEXT(value.text, (const char *)sqlite3_column_text(statement, 0));
    assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
    sqlite3_close(database);
    return value;
}

int connect_raw(const Daemon *daemon) {
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)daemon->port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 120},
               sizeof(struct timeval));
    assert_int_equal(connect(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    return descriptor;
}

void send_raw(int socket, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    send(socket, text, (size_t)size, MSG_NOSIGNAL);
    free(text);
}

int read_status(int socket) {
    char text[4096] = "";
    ssize_t size = recv(socket, text, sizeof text - 1, 0);
    if (size < 0 && errno == EAGAIN)
        fail_msg("the daemon neither answered nor hung up");
    return size > 12 ? (int)strtol(text + 9, NULL, 10) : 0;
}

double read_metric(Daemon *daemon, const char *name) {
    char start[256];
    snprintf(start, sizeof start, "\nrobosolve_%s ", name);
    const char *text = buffer_text(&http_get(daemon, "/metrics")->body);
    assert_contains(text, start);
    return strtod(strstr(text, start) + strlen(start), NULL);
}

Buffer weld_batch(size_t count) {
    Buffer body = {0};
    buffer_append_text(&body, "{\"inputs\":[");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&body,
                      "%s{\"wire_feed_m_min\":%.4f,\"travel_speed_cm_min\":28,\"voltage_v\":19,"
                      "\"nozzle_distance_mm\":12}",
                      i ? "," : "", 4 + (double)i / (double)count);
    buffer_append_text(&body, "]}");
    return body;
}

void expect_refusal_to_start(const Daemon *daemon, const char *cause) {
    Buffer output = {0};
    assert_int_equal(
        run_shell(&output, "timeout 60 \"$ROBOSOLVE\" serve --listen 127.0.0.1:0 --data %s 2>&1",
                  daemon->data),
        1);
    assert_contains(output.data, cause);
    buffer_free(&output);
}
