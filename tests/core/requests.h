/* Requests and commands that the tests of the service share. */
#pragma once

#include "tests/support/daemon.h"

#define QUICK_PATH "/v1/weld/predict"
#define QUICK_BODY                                                                                 \
    "{\"inputs\":[{\"wire_feed_m_min\":4.8,\"travel_speed_cm_min\":28,\"voltage_v\":19,"           \
    "\"nozzle_distance_mm\":12}]}"
#define STEP_PATH "/v1/nmpc/step"
#define STEP_BODY "{\"trajectory\":\"circle\",\"t\":0,\"state\":[0.3,0,1.57]}"
/* Far more work than any test waits for. */
#define ENDLESS_PATH "/v1/nmpc/simulate"
#define ENDLESS_MEMBERS                                                                            \
    "\"trajectory\":\"circle\",\"duration\":10000,\"trace\":false,\"controller\":\"rk4\","         \
    "\"solver\":\"ipopt\""
#define ENDLESS_BODY "{" ENDLESS_MEMBERS "}"
#define ASYNC "Prefer: respond-async"
#define AS_CSV "Content-Type: text/csv"

typedef struct {
    char text[64];
} Text;

const Reply *send_text(Daemon *daemon, const char *method, const char *path, const char *headers,
                       const char *body);

/* Waits for the steps that were answered before their commit. */
void await_step_log(Daemon *daemon);

/* The run_id of a POST that must succeed. */
Text start_run(Daemon *daemon, const char *path, const char *headers, const char *body);

/* `suffix` follows /v1/runs/ID. */
const Reply *on_run(Daemon *daemon, const char *method, const Text *id, const char *suffix);
void await_status(Daemon *daemon, const Text *id, const char *status);

/* Runs a shell command in which $ROBOSOLVE is the program. Returns its exit code, and appends what
 * it printed to `output` unless that is NULL. */
int run_shell(Buffer *output, const char *format, ...) PRINTF_LIKE(2, 3);

Text create_token(const Daemon *daemon, const char *user, const char *role);

/* The first column of the first row, read from the daemon's database. */
Text query_database(const char *data, const char *sql);

/* A raw connection to the daemon. */
int connect_raw(const Daemon *daemon);
void send_raw(int socket, const char *format, ...) PRINTF_LIKE(2, 3);
/* The status of the next response, or 0 if the daemon closes the connection instead. */
int read_status(int socket);

/* The value of a line of /metrics. */
double read_metric(Daemon *daemon, const char *name);

/* A weld/predict request of `count` rows; the caller frees it. */
Buffer weld_batch(size_t count);

/* Asserts that `serve` exits with 1 on the daemon's directory, and names the cause. */
void expect_refusal_to_start(const Daemon *daemon, const char *cause);
