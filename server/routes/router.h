/* The table of routes, and who may use each. */
#pragma once

#include "server/routes/service.h"

/* Runs in the requests pool with the query string open as `call`. It leaves a problem in the call,
 * or sets a response, or writes members into the call's reply for a 200. It returns false only if
 * it has passed the exchange on to someone who will finish it. */
typedef bool RouteHandler(Exchange *exchange, Call *call);

struct Route {
    const char *method;
    const char *path; /* may hold {operation}, {collection}, and one of {id}, {name} and {file} */
    unsigned roles;   /* bits by Role; 0 needs no token */
    bool (*at_once)(Exchange *exchange); /* on the I/O thread, as HttpHooks.serve; or else: */
    RouteHandler *handler;
    bool reads_body;  /* as JSON fields, into the call */
    bool heavy;       /* it can take a while, and so must not hold up the others */
    bool conditional; /* its handler checks If-Match */
};

extern const Route routes[];
extern const size_t route_count;

/* HttpHooks.screen and HttpHooks.serve. */
void router_screen(Exchange *exchange);
bool router_serve(Exchange *exchange);

/* Passes the exchange to the requests pool. As HttpHooks.serve: true means that it was full. */
bool router_push(Exchange *exchange, void (*run)(Job *job), bool heavy);
