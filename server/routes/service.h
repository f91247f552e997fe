/* The parts of a running daemon, as its routes see them. */
#pragma once

#include "server/http/access.h"
#include "server/http/http.h"
#include "server/remote/remote.h"
#include "server/runs/maintenance.h"

struct Service {
    const Settings *settings;
    Store *store;
    ResourceStore resources;
    Runs runs;
    Maintenance maintenance;
    Remote *remote; /* NULL without --nats */
    Access access;
    Http *http;
};
