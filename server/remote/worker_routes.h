/* The routes that workers call. Each is as HttpHooks.serve. */
#pragma once

#include "server/router.h"

bool serve_heartbeat(Exchange *exchange);
bool serve_claim(Exchange *exchange);
bool serve_outcome(Exchange *exchange);

RouteHandler route_list_workers;
