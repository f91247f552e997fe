/* libmicrohttpd's callbacks: how a connection's bytes become an exchange, and its response bytes.
 * Private to the HTTP front, and used on the I/O thread only. */
#pragma once

#include "server/http/http.h"
#include "server/http/linger.h"

#include <microhttpd.h>

typedef struct Connection Connection;

typedef struct {
    const Settings *settings;
    HttpHooks hooks;
    Connection *all;
    HttpLoad load;
    size_t connection_limit, active;
    Linger linger;
    int64_t now_us;
    bool draining;
    bool needs_run; /* a connection was resumed, and MHD_run has yet to see it */
} Connections;

/* Each takes the Connections as its first argument. */
void connection_notify(void *context, struct MHD_Connection *handle, void **state,
                       enum MHD_ConnectionNotificationCode code);
void *connection_begin_request(void *context, const char *target, struct MHD_Connection *handle);
enum MHD_Result connection_handle(void *context, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state);
void connection_end_request(void *context, struct MHD_Connection *handle, void **state,
                            enum MHD_RequestTerminationCode code);

/* Lets the response of a finished exchange go out. */
void connection_resume(Connections *connections, Exchange *exchange);

/* Polls the streams, drops clients that are out of time, and notices those that have left. */
void connections_tick(Connections *connections);
