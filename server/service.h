/* `robosolve serve`: the parts of a running daemon, and the order in which they start and stop. */
#pragma once

#include "server/access.h"
#include "server/http.h"
#include "server/maintenance.h"
#include "server/metrics.h"
#include "server/remote/remote.h"

struct Service {
    const Options *options;
    Store *store;
    Library library;
    Access access;
    Http *http;
    Lane *quick_lane;     /* cheap operations, control steps among them */
    Lane *slow_step_lane; /* control steps too costly to go beside other robots' */
    Lane *intake_lane;    /* whatever takes a while to read or write: uploads, large requests */
    Lane *service_lane;   /* brief waits for the disk: listings, cancellations, accepting runs */
    Lane *long_lane;      /* costly operations */
    Remote *remote;       /* NULL without --nats */
    Register runs;
    pthread_mutex_t suspects; /* held while a run that may have crashed the daemon is tried */
    Maintenance maintenance;
    Metrics metrics;
    _Atomic int64_t last_step_us; /* on the steady clock */
    atomic_bool stopping, step_log_full;
};

/* Serves until SIGTERM or SIGINT. False if it could not start. */
bool service_run(const Options *options);
