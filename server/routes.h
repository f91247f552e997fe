/* The handlers in the table of routes. */
#pragma once

#include "server/router.h"

bool serve_health(Exchange *exchange);
bool serve_readiness(Exchange *exchange);
bool serve_metrics(Exchange *exchange);
bool serve_reference(Exchange *exchange);
bool serve_dashboard(Exchange *exchange);
RouteHandler route_identity;

RouteHandler route_list_runs, route_delete_runs, route_get_run, route_share_run, route_delete_run;
RouteHandler route_run_request, route_run_result, route_run_events;
RouteHandler route_cancel_run, route_replay_run;

RouteHandler route_list_resources, route_put_resource, route_get_resource, route_resource_source;
RouteHandler route_share_resource, route_delete_resource;

/* Sends a body that a user uploaded, in a way that no browser will run. */
bool respond_upload(Exchange *exchange, const char *content_type, Buffer *body);

/* False, with a 403, unless the exchange's user is the owner or an admin. */
bool check_owner(Exchange *exchange, Call *call, const char *owner, const char *noun);
