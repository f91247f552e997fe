/* A link to a NATS JetStream work queue of run ids. Use it from one thread, which may block for
 * seconds. Start from {.url = ...}. The URL may hold a password, so it is never logged.
 *
 * All daemons on a broker share one stream. Each start of a daemon has a queue of its own in it,
 * under a random name; the broker drops old messages and unused queues by itself. */
#pragma once

#include "server/remote/protocol.h"

#include <nats/nats.h>

typedef struct {
    const char *url;
    const char
        *certificates; /* a PEM file to trust over TLS, beside the system's authorities; or "" */
    char queue[QUEUE_NAME_SIZE];
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription;
    bool complained;
} Broker;

/* False, after logging it, if the URL cannot be a broker's. */
bool broker_check_url(const char *url);

/* Any failure below drops the connection and is logged, once for each outage. */

/* For the daemon: connects if need be, and makes the queue if the broker does not have it. */
bool broker_keep_queue(Broker *broker);
bool broker_publish(Broker *broker, int64_t run_id);

/* For a worker: connects if need be, and binds to the daemon's queue. */
bool broker_join_queue(Broker *broker, const char *queue);
/* The next run's id, or 0 if none comes within half a second. */
int64_t broker_pull(Broker *broker);

/* Once in a process, at its end. */
void broker_close(Broker *broker);
