/* The handlers in the table of routes. */
#pragma once

#include "server/routes/router.h"

bool serve_operation(Exchange *exchange);
bool serve_health(Exchange *exchange);
bool serve_metrics(Exchange *exchange);
bool serve_reference(Exchange *exchange);
bool serve_dashboard(Exchange *exchange);
RouteHandler route_readiness, route_identity;

RouteHandler route_list_runs, route_delete_runs, route_get_run, route_share_run, route_delete_run;
RouteHandler route_run_request, route_run_result, route_run_events;
RouteHandler route_cancel_run, route_replay_run;

RouteHandler route_list_resources, route_put_resource, route_get_resource, route_resource_source;
RouteHandler route_share_resource, route_delete_resource;

bool serve_heartbeat(Exchange *exchange);
bool serve_claim(Exchange *exchange);
bool serve_outcome(Exchange *exchange);
RouteHandler route_list_workers;

/* Starts a run as the exchange's user, from a record with a request. It takes over both. */
void submit_run(Exchange *exchange, const Operation *operation, RunRecord *record);
/* Responds as the operation did, and takes the answer's result. */
void respond_answer(Exchange *exchange, RunAnswer *answer);

/* Sends a body that a user uploaded, in a way that no browser will run. */
bool respond_upload(Exchange *exchange, const char *content_type, Buffer *body);

/* False, with a 403, unless the exchange's user is the owner or an admin. */
bool check_owner(Exchange *exchange, Call *call, const char *owner, const char *noun);

/* The `shared` of a PATCH, which must be there. */
bool read_shared(Call *call);

/* False, with a 412, unless If-Match and If-None-Match hold for a thing with this entity tag: "" if
 * it has none, and NULL if it does not exist. */
bool check_conditions(const Exchange *exchange, Call *call, const char *tag);
