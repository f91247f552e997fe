/* One HTTP request and its response.
 *
 * The I/O thread owns an exchange until it hands it to a pool. From then on whoever holds it must
 * set a response and call http_finish once, and may not touch it afterwards. */
#pragma once

#include "handlers/operations.h"
#include "server/http/tokens.h"
#include "server/problem.h"
#include "server/runs/pool.h"

typedef struct Service Service;
typedef struct Route Route;

/* A response that goes on: polled ten times a second on the I/O thread. */
typedef struct {
    /* Appends any news; false once there will be no more. */
    bool (*poll)(void *context, Buffer *out);
    void (*close)(void *context);
    void *context;
} HttpStream;

typedef struct {
    Status status; /* 0 until there is a response */
    const char *content_type;
    Buffer body;
    Buffer headers; /* name, NUL, value, NUL, ... */
    HttpStream stream;
} HttpResponse;

typedef struct Exchange {
    Job job;
    Service *service;
    const char *method, *path;
    /* Headers; "" when absent. */
    const char *host, *origin, *authorization, *content_type, *idempotency_key;
    const char *if_match, *if_none_match, *last_event_id;
    bool prefers_async, accepts_csv;
    Buffer query; /* a JSON object of strings, or empty */
    Buffer body;

    Principal who;
    const Route *route;
    const Operation *operation;     /* that the path names, or NULL */
    const ResourceType *collection; /* likewise */
    char subject[2 * NAME_SIZE];    /* the run id or resource name in the path */

    HttpResponse response;
    atomic_bool abandoned; /* the client has hung up */
    struct Exchange *next; /* for whoever holds the exchange */
} Exchange;

/* These always return true, for `return respond(...)`. The first takes the body over. */
bool respond(Exchange *exchange, Status status, const char *content_type, Buffer *body);
bool respond_problem(Exchange *exchange, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
bool respond_with_problem(Exchange *exchange, const Problem *problem);

/* Turns a JSON response into CSV of its member `table`, if the client asks for that. */
bool respond_as_table(Exchange *exchange, const char *table);

void respond_header(Exchange *exchange, const char *name, const char *value);

#define JSON_TYPE "application/json"
#define PROBLEM_TYPE "application/problem+json"
#define BINARY_TYPE "application/octet-stream"
#define CSV_TYPE "text/csv; charset=utf-8"
