/* One execution of a handler: the request going in, and the reply or the problem coming out.
 *
 * A handler reads its fields, calls call_admit, computes, and writes members into `reply`. It may
 * be run twice for one request (once up to call_admit, then whole on another lane), so all before
 * call_admit must be quick and without effect. The first problem sticks and later reads give
 * harmless values, so reads need no checks of their own unless they return a pointer.
 *
 * A call belongs to the thread that opened it; only `task` may be used from others. */
#pragma once

#include "base/arena.h"
#include "base/writer.h"
#include "handlers/catalog.h"
#include "handlers/field.h"
#include "solvers/task.h"

#define JSON_BODY_LIMIT (64 * MIB)
#define CALL_MEMORY_LIMIT GIB

enum {
    CALL_MAX_RESOURCES = 64,
    CALL_MAX_WARNINGS = 20
};

typedef enum {
    STATUS_OK = 200,
    STATUS_CREATED = 201,
    STATUS_ACCEPTED = 202,
    STATUS_NO_CONTENT = 204,
    STATUS_UNREADABLE = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_CONFLICT = 409,
    STATUS_GONE = 410,
    STATUS_TOO_LARGE = 413,
    STATUS_INVALID = 422,
    STATUS_INTERNAL = 500,
    STATUS_BUSY = 503,
    STATUS_DISK_FULL = 507,
} Status;

typedef enum {
    BODY_JSON = 1,
    BODY_CSV = 2,
    BODY_XML = 4,
    BODY_BINARY = 8
} BodyType;

/* Borrowed for the length of the call. */
typedef struct {
    const char *body; /* followed by a NUL */
    size_t size;
    const char *content_type; /* the header as sent, or "" */
    const char *query;        /* a JSON object of strings, or "" */
} Request;

typedef struct {
    Status status; /* 0 while there is no problem */
    char field[128];
    char detail[768];
} Problem;

/* Who asks, and what they may reach. */
typedef struct {
    Catalog *catalog;
    const char *user;
    bool reads_all, writes_all; /* other users' resources too */
    const char *pins; /* versions that names must resolve to, as call_write_pins gives them */
    bool queued;      /* pinned versions outlive their deletion */
    /* Asked before costly work; false defers the call. NULL admits everything. */
    bool (*admit)(void *context, double cost_us);
    void *context;
    bool must_not_load; /* defer the call rather than parse a large stored resource */
} Caller;

struct Call {
    Request request;
    BodyType body_type;
    Caller caller;
    Task task; /* give this to solvers */

    Buffer reply; /* an open JSON object, or plain bytes after call_reply_binary */
    bool binary_reply;
    Buffer warnings; /* JSON strings, joined by commas */
    Problem problem;
    bool deferred, awaits_load; /* the second: deferred only by `must_not_load` */
    bool shared;                /* the request marks its run, and what it stores, as shared */

    const char *model_name; /* with `model`: what a training asks to have stored */
    Buffer model;

    Field root;
    json_t *query; /* the query string's values, as text */
    const char *memory_pins;
    Resource *resources[CALL_MAX_RESOURCES];
    size_t resource_count, warning_count;
    Arena arena;
    Call *outer; /* the call that this thread had open before */
};

/* For handlers. */

/* The request's fields, from the JSON body and the query string. `names` lists those allowed,
 * with spaces between; `random_seed`, `shared` and `time_limit` always are. */
const Field *call_fields(Call *call, const char *names);
uint64_t call_seed(Call *call);

/* Ends the reading of a request. `cost_us` estimates the CPU time to come and picks the lane.
 * When false, return false at once: the request was bad, or it will run elsewhere. */
bool call_admit(Call *call, double cost_us);

/* Records the problem unless there is one already. Always false, for `return call_fail(...)`. */
bool call_fail(Call *call, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
bool call_out_of_memory(Call *call);

static inline bool call_ok(const Call *call) {
    return !call->problem.status && !call->deferred;
}

void call_warn(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Zeroed, aligned to 16 bytes and freed with the call. NULL, with a problem, past the limit. */
void *call_alloc(Call *call, size_t count, size_t size);

/* Makes the reply `size` raw bytes for the handler to fill. NULL with a problem. */
void *call_reply_binary(Call *call, size_t size);

/* For those who run handlers. */

/* Once, before any thread starts. From then on jansson works only inside an open call. */
bool call_library_init(void);

/* Parses the request, whose body must be one of the `accepted` types. Close it in any case. */
bool call_open(Call *call, const Request *request, unsigned accepted, const Caller *caller);
void call_close(Call *call);

BodyType body_type_of(const char *content_type);
