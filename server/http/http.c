#include "server/http/http.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/http/connection.h"
#include "server/http/listener.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SURPLUS_CONNECTIONS = 128, /* accepted past the limit, only to be told so */
    OTHER_DESCRIPTORS = 256,
    BUSY_TICK_MS = 100,
    IDLE_TICK_MS = 1000,
    BUSY_POLL_US = 1000,
};

enum {
    WATCH_DAEMON,
    WATCH_FINISHED,
    WATCH_CALLER,
    WATCH_COUNT
};

struct Http {
    struct MHD_Daemon *daemon;
    Connections connections;
    Listener listener;
    char url[128];
    Buffer certificate, key;
    struct pollfd watched[WATCH_COUNT + LINGER_MAX];
    int finished_signal;
    _Atomic(Exchange *) finished; /* newest first */
    atomic_bool tick_due, asleep;
    int64_t last_tick_us, last_poll_us;
};

/* Raises the descriptor limit, and returns the connections that it leaves room for. */
static size_t connection_limit(const Settings *settings) {
    size_t wanted = (size_t)settings->max_connections;
    size_t spare = SURPLUS_CONNECTIONS + OTHER_DESCRIPTORS;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return wanted;
    limit.rlim_cur = MIN(limit.rlim_max, MAX(limit.rlim_cur, wanted + spare));
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur >= wanted + spare)
        return wanted;
    size_t possible = limit.rlim_cur > 2 * spare ? limit.rlim_cur - spare : limit.rlim_cur / 4;
    log_event("the limit on open files (ulimit -n) leaves room for %zu connections", possible);
    return MIN(wanted, possible);
}

static bool read_pem(Buffer *content, const char *flag, const char *path) {
    return buffer_append_file(content, path) ||
           log_error("TLS needs --tls-cert and --tls-key; cannot read %s '%s': %s", flag, path,
                     strerror(errno));
}

static bool start_daemon(Http *http, const Settings *settings) {
    bool tls = *settings->tls_cert || *settings->tls_key;
    if (tls && (!read_pem(&http->certificate, "--tls-cert", settings->tls_cert) ||
                !read_pem(&http->key, "--tls-key", settings->tls_key)))
        return false;
    if (!listener_open(&http->listener, settings->listen))
        return false;
    snprintf(http->url, sizeof http->url, "%s://%s", tls ? "https" : "http",
             http->listener.address);
    struct MHD_OptionItem tls_options[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, http->certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, http->key.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    Connections *set = &http->connections;
    /* clang-format off */
    http->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL,
        connection_handle, set,
        MHD_OPTION_LISTEN_SOCKET, http->listener.socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)(set->connection_limit + SURPLUS_CONNECTIONS),
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)settings->client_timeout,
        MHD_OPTION_NOTIFY_CONNECTION, connection_notify, set,
        MHD_OPTION_URI_LOG_CALLBACK, connection_begin_request, set,
        MHD_OPTION_NOTIFY_COMPLETED, connection_end_request, set,
        MHD_OPTION_ARRAY, tls ? tls_options : &tls_options[COUNT_OF(tls_options) - 1],
        MHD_OPTION_END);
    /* clang-format on */
    return http->daemon ||
           log_error("cannot start the HTTP server%s",
                     tls ? ": --tls-cert and --tls-key must be a matching pair in PEM" : "");
}

Http *http_open(const Settings *settings, const HttpHooks *hooks) {
    Http *http = calloc(1, sizeof *http);
    if (!http)
        return NULL;
    http->connections = (Connections){.settings = settings,
                                      .hooks = *hooks,
                                      .connection_limit = connection_limit(settings),
                                      .linger = {.sockets = http->watched + WATCH_COUNT}};
    http->finished_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (http->finished_signal < 0 || !start_daemon(http, settings)) {
        http_close(http);
        return NULL;
    }
    http->watched[WATCH_DAEMON].fd =
        MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    http->watched[WATCH_FINISHED].fd = http->finished_signal;
    for (size_t i = 0; i < WATCH_COUNT; i++)
        http->watched[i].events = POLLIN;
    return http;
}

void http_close(Http *http) {
    if (!http)
        return;
    if (http->daemon) {
        connections_tick(&http->connections); /* stopping aborts on a suspended stream */
        MHD_stop_daemon(http->daemon);
    }
    linger_serve(&http->connections.linger, INT64_MAX);
    close(http->finished_signal);
    buffer_free(&http->certificate);
    buffer_free(&http->key);
    free(http);
}

bool http_is_loopback(const Http *http) {
    return http->listener.loopback;
}

const char *http_url(const Http *http) {
    return http->url;
}

HttpLoad http_load(const Http *http) {
    return http->connections.load;
}

static void wake(Http *http) {
    if (atomic_exchange(&http->asleep, false))
        eventfd_write(http->finished_signal, 1);
}

void http_finish(Http *http, Exchange *exchange) {
    Exchange *newest = http->finished;
    do
        exchange->next = newest;
    while (!atomic_compare_exchange_weak(&http->finished, &newest, exchange));
    wake(http);
}

void http_poll_streams(Http *http) {
    http->tick_due = true;
    wake(http);
}

static int wait_ms(Http *http) {
    const Connections *set = &http->connections;
    MHD_UNSIGNED_LONG_LONG daemon_ms;
    if (set->needs_run || http->finished || http->tick_due ||
        (MHD_get_timeout(http->daemon, &daemon_ms) == MHD_YES && daemon_ms == 0))
        return 0;
    if (set->active || set->draining)
        return BUSY_TICK_MS;
    return set->load.connections || set->linger.count ? IDLE_TICK_MS : -1;
}

/* `asleep` is set before the last look for work, so work that comes later always wakes the loop. */
static void await_work(Http *http) {
    Connections *set = &http->connections;
    int64_t longest_us = set->hooks.before_sleep(set->hooks.service);
    if (wait_ms(http) == 0 && set->now_us - http->last_poll_us < BUSY_POLL_US)
        return;
    http->asleep = true;
    int timeout_ms = wait_ms(http);
    if (timeout_ms && longest_us >= 0)
        timeout_ms = (int)(longest_us + 999) / 1000;
    poll(http->watched, WATCH_COUNT + set->linger.count, timeout_ms);
    http->asleep = false;
    http->last_poll_us = clock_steady_us();
    linger_serve(&set->linger, http->last_poll_us);
    if (http->watched[WATCH_FINISHED].revents)
        eventfd_read(http->finished_signal, &(eventfd_t){0});
}

static void turn(Http *http) {
    Connections *set = &http->connections;
    await_work(http);
    set->now_us = clock_steady_us();
    for (Exchange *exchange = atomic_exchange(&http->finished, NULL); exchange;
         exchange = exchange->next)
        connection_resume(set, exchange);
    if (http->tick_due || set->now_us - http->last_tick_us >= BUSY_TICK_MS * 1000) {
        http->tick_due = false;
        http->last_tick_us = set->now_us;
        connections_tick(set);
    }
    set->needs_run = false;
    pool_hold_wakes();
    MHD_run(http->daemon);
    pool_release_wakes();
}

void http_serve_until(Http *http, int descriptor) {
    http->watched[WATCH_CALLER].fd = descriptor;
    do
        turn(http);
    while (!http->watched[WATCH_CALLER].revents);
}

bool http_drain(Http *http, int64_t duration_us) {
    Connections *set = &http->connections;
    http->watched[WATCH_CALLER].fd = -1;
    if (!set->draining) {
        set->draining = set->needs_run = true;
        turn(http);
        close(MHD_quiesce_daemon(http->daemon));
    }
    for (int64_t end_us = clock_steady_us() + duration_us; set->active && set->now_us < end_us;)
        turn(http);
    return !set->active;
}
