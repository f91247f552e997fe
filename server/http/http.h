/* The HTTP front: libmicrohttpd, driven by our own loop on one thread that never waits for a pool
 * or the disk. (Its internal epoll thread stalls when exactly 128 or 256 connections are ready.) */
#pragma once

#include "server/http/exchange.h"
#include "server/settings.h"

/* All are called on the I/O thread. */
typedef struct {
    Service *service;
    /* The headers are in. Setting a response refuses the request before its body is kept. */
    void (*screen)(Exchange *exchange);
    /* The body is in. True if the response is set; false if http_finish will be called. */
    bool (*serve)(Exchange *exchange);
    /* Before the thread sleeps. Returns for how many microseconds it may, or -1 for any time. */
    int64_t (*before_sleep)(Service *service);
} HttpHooks;

typedef struct Http Http;

/* Binds the address. NULL after logging the cause. */
Http *http_open(const Settings *settings, const HttpHooks *hooks);
/* No exchange may still be with a pool. */
void http_close(Http *http);

bool http_is_loopback(const Http *http);
const char *http_url(const Http *http);

/* Serves until `descriptor` is readable. */
void http_serve_until(Http *http, int descriptor);

/* Stops accepting, and serves until no request is under way (true) or the time is up. */
bool http_drain(Http *http, int64_t duration_us);

/* From any thread: sends the exchange's response. */
void http_finish(Http *http, Exchange *exchange);

/* From any thread: polls the streams now, not at the next tick. */
void http_poll_streams(Http *http);

typedef struct {
    size_t connections, buffered_bytes, unanswered;
} HttpLoad;

/* On the I/O thread only. */
HttpLoad http_load(const Http *http);
