/* Starts the real daemon on a free loopback port and calls it through libcurl. */
#pragma once

#include "tests/support/check.h"

#include <curl/curl.h>
#include <limits.h>
#include <sys/types.h>

typedef struct {
    long status; /* 0 if the daemon did not answer */
    Buffer body, headers;
    json_t *json; /* NULL if the body is not JSON */
} Reply;

typedef struct {
    pid_t pid;
    int port;
    char folder[64]; /* scratch space that holds `data` and the log */
    char data[96];
    const char *const *flags;       /* further flags for `serve`, ending with NULL; or NULL */
    const char *const *environment; /* further NAME=VALUE for it, ending with NULL; or NULL */
    const char *token;              /* sent with each request unless NULL */
    CURL *curl;
    Reply reply;
} Daemon;

extern const char daemon_program[]; /* its path */

/* cmocka fixtures, for a test or a group: the state is a running Daemon. The teardown fails
 * unless the daemon exits with 0, which is how a sanitizer's finding shows. */
int daemon_setup(void **state);
int daemon_teardown(void **state);

/* For a test that takes a daemon of its own. */
#define daemon_test(test) cmocka_unit_test_setup_teardown(test, daemon_setup, daemon_teardown)

/* A daemon with an empty folder, not yet started. */
Daemon *daemon_create(const char *const *flags);
void daemon_destroy(Daemon *daemon);
void daemon_start(Daemon *daemon);
/* Sends the signal and returns the wait status. The data stays for the next start. */
int daemon_stop(Daemon *daemon, int signal);
void daemon_restart(Daemon *daemon);
/* Restarts it with these flags, which stay in force. */
#define daemon_restart_with(daemon, ...)                                                           \
    do {                                                                                           \
        static const char *const flags_[] = {__VA_ARGS__, NULL};                                   \
        (daemon)->flags = flags_;                                                                  \
        daemon_restart(daemon);                                                                    \
    } while (0)
/* What it has written to standard error; the caller frees it. */
Buffer daemon_log(const Daemon *daemon);

/* Each reply belongs to the daemon and lasts until its next request: json_incref what must last
 * longer. `headers` holds whole header lines with "\n" between, or is NULL. */
const Reply *http_send(Daemon *daemon, const char *method, const char *path, const char *headers,
                       const void *body, size_t size);
const Reply *http_send_csv(Daemon *daemon, const char *method, const char *path, const char *csv);
const Reply *http_get(Daemon *daemon, const char *path, ...) PRINTF_LIKE(2, 3);

/* The body is a printf format in which ' stands for ", to keep JSON readable in C. */
const Reply *http_post(Daemon *daemon, const char *path, const char *body, ...) PRINTF_LIKE(3, 4);
const Reply *http_put(Daemon *daemon, const char *path, const char *body, ...) PRINTF_LIKE(3, 4);

/* The value of a header, valid until the next call; NULL if it is absent. */
const char *reply_header(const Reply *reply, const char *name);

/* Polls a run until it has ended, and returns it. */
const Reply *daemon_await_run(Daemon *daemon, const char *id);

/* Asserts a 2xx status, and gives the JSON. */
#define expect_ok(reply) check_ok(reply, __FILE__, __LINE__)
/* Asserts a problem reply with that status, whose detail holds `part`. */
#define expect_problem(reply, status, part) check_problem(reply, status, part, __FILE__, __LINE__)

json_t *check_ok(const Reply *reply, const char *file, int line);
void check_problem(const Reply *reply, long status, const char *part, const char *file, int line);

/* Sleeps a moment; fails the test once five minutes have passed since `*since` (start it at 0). */
void wait_briefly(int64_t *since, const char *what);
