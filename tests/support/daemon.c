#include "tests/support/daemon.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_ARGUMENTS = 32,
    PATIENCE_S = 300
};

const char daemon_program[] = ROBOSOLVE_PROGRAM;

void wait_briefly(int64_t *since, const char *what) {
    if (!*since)
        *since = clock_steady_us();
    if (clock_steady_us() - *since > PATIENCE_S * MICROSECONDS)
        fail_msg("gave up waiting for %s", what);
    usleep(2000);
}

Daemon *daemon_create(const char *const *flags) {
    Daemon *daemon = malloc(sizeof *daemon);
    assert_non_null(daemon);
    *daemon = (Daemon){.folder = "/tmp/robosolve-test-XXXXXX", .flags = flags};
    assert_non_null(mkdtemp(daemon->folder));
    snprintf(daemon->data, sizeof daemon->data, "%s/data", daemon->folder);
    daemon->curl = curl_easy_init();
    return daemon;
}

static void clear_reply(Reply *reply) {
    buffer_free(&reply->body);
    buffer_free(&reply->headers);
    json_decref(reply->json);
    *reply = (Reply){0};
}

void daemon_destroy(Daemon *daemon) {
    if (daemon->pid)
        daemon_stop(daemon, SIGKILL);
    folder_remove(daemon->folder);
    clear_reply(&daemon->reply);
    curl_easy_cleanup(daemon->curl);
    free(daemon);
}

static void log_path(const Daemon *daemon, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/log", daemon->folder);
}

Buffer daemon_log(const Daemon *daemon) {
    char path[PATH_MAX];
    log_path(daemon, path);
    return read_file(path);
}

void daemon_start(Daemon *daemon) {
    const char *arguments[MAX_ARGUMENTS] = {daemon_program, "serve",  "--listen",
                                            "127.0.0.1:0",  "--data", daemon->data};
    for (size_t i = 0; daemon->flags && daemon->flags[i]; i++)
        arguments[6 + i] = daemon->flags[i];
    char path[PATH_MAX];
    log_path(daemon, path);
    int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    daemon->pid = fork();
    if (daemon->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDERR_FILENO);
        setenv("ROBOSOLVE_MIN_FREE", "64M",
               false); /* steps are logged on a nearly full laptop too */
        for (size_t i = 0; daemon->environment && daemon->environment[i]; i++)
            putenv((char *)daemon->environment[i]);
        execv(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    close(log);
    daemon->port = 0;
    for (int64_t since = 0; !daemon->port; wait_briefly(&since, "the daemon to listen")) {
        Buffer text = daemon_log(daemon);
        const char *line = strstr(buffer_text(&text), "listening on ");
        const char *end = line ? strchr(line, '\n') : NULL;
        if (end)
            daemon->port = (int)strtol((char *)memrchr(line, ':', end - line) + 1, NULL, 10);
        else if (waitpid(daemon->pid, NULL, WNOHANG) != 0)
            fail_msg("the daemon did not start: %s", buffer_text(&text));
        buffer_free(&text);
    }
}

int daemon_stop(Daemon *daemon, int signal) {
    int status = 0;
    kill(daemon->pid, signal);
    waitpid(daemon->pid, &status, 0);
    daemon->pid = 0;
    if (status != 0 && signal != SIGKILL) {
        Buffer text = daemon_log(daemon);
        fprintf(stderr, "the daemon ended with status %#x:\n%s", status, buffer_text(&text));
        buffer_free(&text);
    }
    return status;
}

void daemon_restart(Daemon *daemon) {
    assert_int_equal(daemon_stop(daemon, SIGTERM), 0);
    daemon_start(daemon);
}

int daemon_setup(void **state) {
    *state = daemon_create(NULL);
    daemon_start(*state);
    return 0;
}

int daemon_teardown(void **state) {
    Daemon *daemon = *state;
    int status = daemon->pid ? daemon_stop(daemon, SIGTERM) : 0;
    daemon_destroy(daemon);
    if (status != 0)
        exit(EXIT_FAILURE); /* cmocka does not count a failed group teardown */
    return 0;
}

static size_t collect(char *bytes, size_t size, size_t count, void *buffer) {
    buffer_append(buffer, bytes, size * count);
    return size * count;
}

static struct curl_slist *header_list(const Daemon *daemon, const char *headers) {
    Buffer lines = {0};
    buffer_printf(&lines, "Expect:\n%s\n", headers ? headers : "");
    if (daemon->token)
        buffer_printf(&lines, "Authorization: Bearer %s", daemon->token);
    struct curl_slist *list = NULL;
    for (char *rest = lines.data, *line; (line = strtok_r(rest, "\n", &rest));)
        list = curl_slist_append(list, line);
    buffer_free(&lines);
    return list;
}

const Reply *http_send(Daemon *daemon, const char *method, const char *path, const char *headers,
                       const void *body, size_t size) {
    Reply reply = {0};
    Buffer url = {0};
    buffer_printf(&url, "http://127.0.0.1:%d%s", daemon->port, path);
    struct curl_slist *list = header_list(daemon, headers);
    CURL *curl = daemon->curl;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url.data);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply.headers);
    if (body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    }
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
    curl_slist_free_all(list);
    buffer_free(&url);
    reply.json =
        json_loadb(buffer_text(&reply.body), reply.body.size, JSON_REJECT_DUPLICATES, NULL);
    /* Only now: the arguments may have pointed into the last reply. */
    clear_reply(&daemon->reply);
    daemon->reply = reply;
    return &daemon->reply;
}

const Reply *http_send_csv(Daemon *daemon, const char *method, const char *path, const char *csv) {
    return http_send(daemon, method, path, "Content-Type: text/csv", csv, strlen(csv));
}

const Reply *http_get(Daemon *daemon, const char *path, ...) {
    char full[PATH_MAX];
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(full, sizeof full, path, arguments);
    va_end(arguments);
    return http_send(daemon, "GET", full, NULL, NULL, 0);
}

static const Reply *send_json(Daemon *daemon, const char *method, const char *path,
                              const char *format, va_list arguments) {
    char *body;
    int size = vasprintf(&body, format, arguments);
    assert_true(size >= 0);
    for (char *quote = body; (quote = strchr(quote, '\''));)
        *quote = '"';
    const Reply *reply = http_send(daemon, method, path, NULL, body, (size_t)size);
    free(body);
    return reply;
}

const Reply *http_post(Daemon *daemon, const char *path, const char *body, ...) {
    va_list arguments;
    va_start(arguments, body);
    const Reply *reply = send_json(daemon, "POST", path, body, arguments);
    va_end(arguments);
    return reply;
}

const Reply *http_put(Daemon *daemon, const char *path, const char *body, ...) {
    va_list arguments;
    va_start(arguments, body);
    const Reply *reply = send_json(daemon, "PUT", path, body, arguments);
    va_end(arguments);
    return reply;
}

const char *reply_header(const Reply *reply, const char *name) {
    static _Thread_local char value[1024];
    snprintf(value, sizeof value, "\n%s: ", name);
    const char *line = strcasestr(buffer_text(&reply->headers), value);
    if (!line)
        return NULL;
    line += strlen(value);
    snprintf(value, sizeof value, "%.*s", (int)strcspn(line, "\r\n"), line);
    return value;
}

const Reply *daemon_await_run(Daemon *daemon, const char *id) {
    char path[64];
    snprintf(path, sizeof path, "/v1/runs/%s", id);
    for (int64_t since = 0;; wait_briefly(&since, path)) {
        const char *status = text_at(expect_ok(http_get(daemon, "%s", path)), "status");
        if (strcmp(status, "queued") != 0 && strcmp(status, "running") != 0)
            return &daemon->reply;
    }
}

static void refuse_reply(const Reply *reply, const char *file, int line) {
    print_error("unexpected reply %ld: %.2000s\n", reply->status, buffer_text(&reply->body));
    _fail(file, line);
}

json_t *check_ok(const Reply *reply, const char *file, int line) {
    if (reply->status / 100 != 2)
        refuse_reply(reply, file, line);
    return reply->json;
}

void check_problem(const Reply *reply, long status, const char *part, const char *file, int line) {
    if (reply->status != status)
        refuse_reply(reply, file, line);
    check_contains(reply_header(reply, "Content-Type"), "application/problem+json", file, line);
    check_contains(text_at(reply->json, "detail"), part, file, line);
}
