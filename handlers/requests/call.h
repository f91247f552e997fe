/* One execution of an operation: the request going in, and the reply or the problem coming out.
 *
 * The first problem sticks and later reads give harmless values, so reads need no checks of their
 * own unless they return a pointer. One thread at a time has a call; only `task` may be used from
 * others. It must stay at one address, since its fields point to it. */
#pragma once

#include "base/arena.h"
#include "base/writer.h"
#include "handlers/requests/field.h"
#include "handlers/resources/index.h"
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
    STATUS_PRECONDITION = 412,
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
    BODY_BINARY = 8,
    BODY_ARCHIVE = 16, /* zip, tar or gzip */
    BODY_IMAGE = 32,
    BODY_XLSX = 64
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

/* The request's `shared`, for its run and for what it stores. */
typedef enum {
    SHARING_UNSAID,
    SHARING_PRIVATE,
    SHARING_SHARED
} Sharing;

/* Who asks, and what they may reach. */
typedef struct {
    ResourceIndex *resources;
    const char *user;
    bool reads_all, writes_all; /* other users' resources too */
    const char *pins;  /* versions that names must resolve to, as call_write_pins gives them */
    bool queued;       /* pinned versions outlive their deletion */
    size_t body_limit; /* on what an archive unpacks to; 0 for one that was accepted before */
    bool is_robot;     /* what it uses stays loaded while it goes on calling */
    bool replays;      /* it stores nothing, and so needs no right to a model's name */
    bool reloads; /* it reads an upload that was accepted before, perhaps by an older release */
    void (*before_waiting)(void); /* told when a resource has to be loaded first; may be NULL */
} Caller;

typedef struct ModelKind ModelKind;

struct Call {
    Request request;
    BodyType body_type;
    Caller caller;
    Task task; /* give this to solvers */

    Buffer reply; /* an open JSON object, or plain bytes after call_reply_binary */
    bool binary_reply;
    Buffer warnings; /* JSON strings, joined by commas */
    Problem problem;
    bool unreadable; /* the problem is that the body is not in its format at all */
    double cost_us;  /* see call_estimate */
    Sharing sharing;

    const ModelKind *trains; /* from the operation's row; NULL unless it is a training */
    char model_name[NAME_SIZE];
    Buffer model; /* the document to store under that name */

    /* For a ResourceType's `load`: what it worked out from this upload before, if that is still
     * stored. A load that finds it empty may fill it, so that costly work is done once. */
    Buffer derived;

    Field root;
    json_t *query; /* the query string's values, as text */
    const char *memory_pins;
    Resource *resources[CALL_MAX_RESOURCES];
    size_t resource_count, warning_count;
    Arena arena;
    Arena *outer_arena; /* where this thread kept JSON before */
    uint64_t shortages; /* the budget's count when this thread took the call */
};

/* For handlers. */

/* The request's fields, from the JSON body and the query string. `names` lists those allowed,
 * with spaces between; `random_seed`, `shared` and `time_limit` always are. */
const Field *call_fields(Call *call, const char *names);
uint64_t call_seed(Call *call);

/* Ends a preparation: `cost_us` estimates the CPU time of the run, which picks its pool. Returns
 * the job, or NULL if there is a problem. */
void *call_estimate(Call *call, void *job, double cost_us);

/* Records the problem unless there is one already. Always false, for `return call_fail(...)`. */
bool call_fail(Call *call, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
/* A 503 if other requests hold the memory, and otherwise a 413. */
bool call_out_of_memory(Call *call);
/* For a solver that has given up: it was cancelled, or else memory ran out. Always false. */
bool call_gave_up(Call *call);

static inline bool call_ok(const Call *call) {
    return !call->problem.status;
}

void call_warn(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Zeroed, aligned to 16 bytes and freed with the call. NULL, with a problem, past the limit. */
void *call_alloc(Call *call, size_t count, size_t size);

/* A copy that is freed with the call; NULL with a problem. */
void *call_copy(Call *call, const void *bytes, size_t size);

/* Makes the reply `size` raw bytes for the handler to fill. NULL with a problem. */
void *call_reply_binary(Call *call, size_t size);

/* For those who run handlers. */

/* Once, before any thread starts. From then on jansson works only inside an open call. */
bool call_library_init(void);

/* Parses the request, whose body must be one of the `accepted` types. Close it in any case. */
bool call_open(Call *call, const Request *request, unsigned accepted, const Caller *caller);
void call_close(Call *call);

/* Between these two a call has no thread, and so can pass to another. */
void call_suspend(Call *call);
void call_resume(Call *call);

/* The bytes that an open call keeps in memory, with its share of its resources. */
size_t call_size(const Call *call);

BodyType body_type_of(const char *content_type);
