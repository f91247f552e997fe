#include "server/routes/router.h"

#include "handlers/requests/suggest.h"
#include "server/routes/routes.h"

#include <stdio.h>

enum {
    PUBLIC = 0,
    WRITERS = 1 << ROLE_USER | 1 << ROLE_ADMIN,
    READERS = WRITERS | 1 << ROLE_VIEWER,
    WORKERS = 1 << ROLE_WORKER | 1 << ROLE_ADMIN,
    ANY_TOKEN = READERS | 1 << ROLE_WORKER,
};

static const JobClass light_routes = {4}, heavy_routes = {2};

const Route routes[] = {
    {"POST", "/v1/{operation}", WRITERS, .at_once = serve_operation},
    {"GET", "/healthz", PUBLIC, .at_once = serve_health},
    {"GET", "/readyz", PUBLIC, .handler = route_readiness},
    {"GET", "/", PUBLIC, .at_once = serve_dashboard},
    {"GET", "/assets/{file}", PUBLIC, .at_once = serve_dashboard},
    {"GET", "/metrics", READERS, .at_once = serve_metrics},
    {"GET", "/openapi.yaml", ANY_TOKEN, .at_once = serve_reference},
    {"GET", "/v1/me", ANY_TOKEN, .handler = route_identity},
    {"GET", "/v1/runs", READERS, .handler = route_list_runs},
    {"DELETE", "/v1/runs", WRITERS, .handler = route_delete_runs, .heavy = true},
    {"GET", "/v1/runs/{id}", READERS, .handler = route_get_run},
    {"PATCH", "/v1/runs/{id}", WRITERS, .handler = route_share_run, .reads_body = true,
     .conditional = true},
    {"DELETE", "/v1/runs/{id}", WRITERS, .handler = route_delete_run, .conditional = true},
    {"GET", "/v1/runs/{id}/request", READERS, .handler = route_run_request},
    {"GET", "/v1/runs/{id}/result", READERS, .handler = route_run_result},
    {"GET", "/v1/runs/{id}/events", READERS, .handler = route_run_events},
    {"POST", "/v1/runs/{id}/cancel", WRITERS, .handler = route_cancel_run, .conditional = true},
    {"POST", "/v1/runs/{id}/replay", WRITERS, .handler = route_replay_run, .heavy = true,
     .conditional = true},
    {"GET", "/v1/workers", READERS, .handler = route_list_workers},
    {"POST", "/v1/workers/heartbeat", WORKERS, .at_once = serve_heartbeat},
    {"POST", "/v1/runs/{id}/claim", WORKERS, .at_once = serve_claim},
    {"POST", "/v1/runs/{id}/outcome", WORKERS, .at_once = serve_outcome},
    {"GET", "/v1/{collection}", READERS, .handler = route_list_resources},
    {"PUT", "/v1/{collection}/{name}", WRITERS, .handler = route_put_resource, .heavy = true,
     .conditional = true},
    {"GET", "/v1/{collection}/{name}", READERS, .handler = route_get_resource},
    {"PATCH", "/v1/{collection}/{name}", WRITERS, .handler = route_share_resource,
     .reads_body = true, .conditional = true},
    {"DELETE", "/v1/{collection}/{name}", WRITERS, .handler = route_delete_resource, .heavy = true,
     .conditional = true},
    {"GET", "/v1/{collection}/{name}/source", READERS, .handler = route_resource_source,
     .heavy = true},
};
const size_t route_count = COUNT_OF(routes);

static bool is_at(const char *pattern, const char *wildcard) {
    return strncmp(pattern, wildcard, strlen(wildcard)) == 0;
}

/* Leaves in the exchange what the wildcards matched. */
static bool matches(const char *pattern, Exchange *exchange) {
    const char *path = exchange->path;
    for (; *pattern; pattern++) {
        if (*pattern != '{') {
            if (*pattern != *path++)
                return false;
            continue;
        }
        if (is_at(pattern, "{operation}"))
            return (exchange->operation = operation_find(path)) != NULL;
        size_t length = is_at(pattern, "{file}") ? strlen(path) : strcspn(path, "/");
        snprintf(exchange->subject, sizeof exchange->subject, "%.*s", (int)length, path);
        if (!length || (is_at(pattern, "{collection}") &&
                        !(exchange->collection = resource_type_find(exchange->subject))))
            return false;
        path += length;
        pattern = strchr(pattern, '}');
    }
    return !*path;
}

static void refuse_path(Exchange *exchange) {
    Suggestion suggestion = {.wanted = exchange->path};
    char path[SUGGESTION_MAX];
    for (size_t i = 0; i < OPERATION_COUNT + RESOURCE_TYPE_COUNT; i++) {
        int length =
            snprintf(path, sizeof path, "/v1/%s",
                     i < OPERATION_COUNT ? operations[i].name
                                         : resource_types[i - OPERATION_COUNT]->collection);
        suggestion_offer(&suggestion, path, (size_t)length);
    }
    for (size_t i = 0; i < route_count; i++)
        if (!strchr(routes[i].path, '{'))
            suggestion_offer(&suggestion, routes[i].path, strlen(routes[i].path));
    respond_problem(exchange, STATUS_NOT_FOUND,
                    "there is no route %.120s; the nearest is %s, and /openapi.yaml lists them all",
                    exchange->path, suggestion.nearest);
}

static void refuse_route(Exchange *exchange) {
    Buffer allowed = {0};
    for (size_t i = 0; i < route_count; i++)
        if (matches(routes[i].path, exchange))
            buffer_printf(&allowed, "%s%s", allowed.size ? ", " : "", routes[i].method);
    if (allowed.size) {
        respond_header(exchange, "Allow", allowed.data);
        respond_problem(exchange, STATUS_WRONG_METHOD, "%.120s takes %s, not %.20s", exchange->path,
                        allowed.data, exchange->method);
    } else {
        refuse_path(exchange);
    }
    buffer_free(&allowed);
}

void router_screen(Exchange *exchange) {
    Access *access = &exchange->service->access;
    if (!access_screen_browser(access, exchange))
        return;
    const char *method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method;
    for (size_t i = 0; i < route_count && !exchange->route; i++)
        if (strcmp(routes[i].method, method) == 0 && matches(routes[i].path, exchange))
            exchange->route = &routes[i];
    const Route *route = exchange->route;
    if ((route && route->roles == PUBLIC) || !access_authenticate(access, exchange))
        return;
    if (!route)
        refuse_route(exchange);
    else if (!(route->roles >> exchange->who.role & 1))
        respond_problem(exchange, STATUS_FORBIDDEN, "a token with the role %s may not %s %.120s",
                        role_names[exchange->who.role], method, exchange->path);
    else if (strlen(exchange->idempotency_key) >= KEY_SIZE)
        respond_problem(exchange, STATUS_INVALID, "Idempotency-Key may have %d characters",
                        KEY_SIZE - 1);
}

static Caller exchange_caller(const Exchange *exchange) {
    Role role = exchange->who.role;
    return (Caller){.resources = exchange->service->resources.index,
                    .user = exchange->who.user,
                    .reads_all = role == ROLE_ADMIN || role == ROLE_VIEWER,
                    .writes_all = role == ROLE_ADMIN,
                    .body_limit = (size_t)exchange->service->settings->max_body,
                    .before_waiting = pool_step_aside};
}

bool check_owner(Exchange *exchange, Call *call, const char *owner, const char *noun) {
    return exchange->who.role == ROLE_ADMIN || strcmp(exchange->who.user, owner) == 0 ||
           call_fail(call, STATUS_FORBIDDEN, "this %s is %s's; only they or an admin may change it",
                     noun, owner);
}

bool read_shared(Call *call) {
    if (call->sharing == SHARING_UNSAID)
        field_fail(field_at(&call->root, "shared"), "is missing: expected true or false");
    return call->sharing == SHARING_SHARED;
}

static bool lists_tag(const char *header, const char *tag, bool weakly) {
    const char *found = tag && *tag ? strstr(header, tag) : NULL;
    return tag &&
           (strcmp(header, "*") == 0 || (found && (weakly || found == header || found[-1] != '/')));
}

bool check_conditions(const Exchange *exchange, Call *call, const char *tag) {
    bool matches = !*exchange->if_match || lists_tag(exchange->if_match, tag, false);
    if (matches && !lists_tag(exchange->if_none_match, tag, true))
        return call_ok(call);
    return call_fail(call, STATUS_PRECONDITION, "%s does not hold, so nothing was changed: %s%s",
                     matches ? "If-None-Match" : "If-Match",
                     !tag   ? "there is nothing here"
                     : *tag ? "the ETag is "
                            : "this has no ETag",
                     tag ? tag : "");
}

static void run_route(Job *job) {
    Exchange *exchange = (Exchange *)job;
    Http *http = exchange->service->http;
    const Route *route = exchange->route;
    Request request = {buffer_text(&exchange->body), route->reads_body ? exchange->body.size : 0,
                       "", buffer_text(&exchange->query)};
    Caller caller = exchange_caller(exchange);
    Call call;
    if (call_open(&call, &request, BODY_JSON, &caller) && !route->conditional &&
        strcmp(route->method, "GET") != 0)
        check_conditions(exchange, &call, "");
    bool kept = !call_ok(&call) || route->handler(exchange, &call);
    if (kept && !call_ok(&call)) {
        respond_with_problem(exchange, &call.problem);
    } else if (kept && !exchange->response.status) {
        write_object_end(&call.reply);
        respond(exchange, STATUS_OK, JSON_TYPE, &call.reply);
    }
    call_close(&call);
    if (kept)
        http_finish(http, exchange);
}

bool router_push(Exchange *exchange, void (*run)(Job *job), bool heavy) {
    exchange->job.run = run;
    return !pool_push(exchange->service->runs.requests, &exchange->job,
                      heavy ? &heavy_routes : &light_routes, exchange->who.user,
                      POOL_MOST_WAITING) &&
           respond_problem(exchange, STATUS_BUSY, "%s", busy_detail);
}

bool router_serve(Exchange *exchange) {
    const Route *route = exchange->route;
    return route->at_once ? route->at_once(exchange)
                          : router_push(exchange, run_route, route->heavy);
}
