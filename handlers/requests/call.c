#include "handlers/requests/call.h"

#include "base/budget.h"
#include "handlers/requests/json_reader.h"
#include "solvers/nmpc/ipopt_library.h"

#include <cblas.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
    DEFAULT_SEED = 42
};

/* A threaded OpenBLAS starts a thread for each core before main, and they spin for a while even
 * when unused. Its own build has this call to end them; a serial one does not. */
int blas_thread_shutdown_(void) __attribute__((weak));

bool call_library_init(void) {
    json_reader_init();
    ipopt_library_set_environment();
    openblas_set_num_threads(1);
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
    return sodium_init() >= 0;
}

bool call_fail(Call *call, Status status, const char *format, ...) {
    if (!call_ok(call))
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->problem.detail, sizeof call->problem.detail, format, arguments);
    va_end(arguments);
    call->problem.status = status;
    return false;
}

static size_t memory_limit(void) {
    return MIN(CALL_MEMORY_LIMIT, budget_limit() / 4 * 3);
}

bool call_out_of_memory(Call *call) {
    if (budget_shortages() != call->shortages)
        return call_fail(call, STATUS_BUSY,
                         "the server has too little memory free for this request (--memory); try "
                         "again, or send it in parts");
    return call_fail(call, STATUS_TOO_LARGE,
                     "the request needs more memory than the %zu MiB that one request may take; "
                     "send it in parts",
                     memory_limit() / MIB);
}

bool call_gave_up(Call *call) {
    return !task_cancelled(&call->task) && call_out_of_memory(call);
}

void call_warn(Call *call, const char *format, ...) {
    if (++call->warning_count > CALL_MAX_WARNINGS) {
        if (call->warning_count == CALL_MAX_WARNINGS + 1)
            write_text(&call->warnings, NULL, "further warnings are left out");
        return;
    }
    char text[sizeof call->problem.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_text(&call->warnings, NULL, text);
}

void *call_alloc(Call *call, size_t count, size_t size) {
    size_t total;
    void *memory =
        __builtin_mul_overflow(count, size, &total) ? NULL : arena_alloc(&call->arena, total);
    if (!memory) {
        call_out_of_memory(call);
        return NULL;
    }
    return memset(memory, 0, total);
}

void *call_copy(Call *call, const void *bytes, size_t size) {
    void *copy = call_alloc(call, 1, size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void *call_reply_binary(Call *call, size_t size) {
    call->binary_reply = true;
    call->reply.size = 0;
    char *bytes = buffer_reserve(&call->reply, size);
    if (!bytes) {
        call_out_of_memory(call);
        return NULL;
    }
    buffer_end_at(&call->reply, bytes + size);
    return bytes;
}

const Field *call_fields(Call *call, const char *names) {
    field_object(call->root, names);
    return &call->root;
}

uint64_t call_seed(Call *call) {
    return (uint64_t)field_integer_or(field_at(&call->root, "random_seed"), DEFAULT_SEED, 0,
                                      INT64_C(1) << 53);
}

void *call_estimate(Call *call, void *job, double cost_us) {
    call->cost_us = cost_us;
    return call_ok(call) ? job : NULL;
}

BodyType body_type_of(const char *content_type) {
    static const struct {
        const char *ending;
        BodyType type;
    } types[] = {{"/csv", BODY_CSV},
                 {"/tab-separated-values", BODY_CSV},
                 {"/xml", BODY_XML},
                 {"+xml", BODY_XML},
                 {"/octet-stream", BODY_BINARY},
                 {"zip", BODY_ARCHIVE},
                 {"/x-zip-compressed", BODY_ARCHIVE},
                 {"tar", BODY_ARCHIVE},
                 {"/png", BODY_IMAGE},
                 {"/x-portable-graymap", BODY_IMAGE},
                 {"/x-portable-greymap", BODY_IMAGE},
                 {"/x-portable-anymap", BODY_IMAGE},
                 {"pgm", BODY_IMAGE},
                 {".spreadsheetml.sheet", BODY_XLSX}};
    size_t length = strcspn(content_type, "; \t");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t tail = strlen(types[i].ending);
        if (length >= tail && strncasecmp(content_type + length - tail, types[i].ending, tail) == 0)
            return types[i].type;
    }
    return BODY_JSON;
}

static const char *other_bodies_advice(unsigned accepted) {
    if (accepted & BODY_CSV)
        return "send a CSV file with -H 'Content-Type: text/csv' --data-binary @FILE";
    if (accepted & BODY_XML)
        return "send a URDF file with -H 'Content-Type: application/xml' --data-binary @FILE";
    if (accepted & BODY_ARCHIVE)
        return "send a zip with -H 'Content-Type: application/zip' --data-binary @FILE";
    if (accepted & BODY_BINARY)
        return "send the bulk form with -H 'Content-Type: application/octet-stream'";
    return "this route takes a JSON object";
}

static json_t *parse_body(Call *call, unsigned accepted) {
    const char *text = call->request.body;
    size_t size = call->request.size;
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        size -= 3;
    }
    json_error_t error;
    json_t *json = json_read(text, size, &error);
    if (call->arena.exhausted)
        call_out_of_memory(call);
    else if (!json)
        call_fail(call, STATUS_UNREADABLE, "the body is not JSON: %s at line %d, column %d; %s",
                  error.text, error.line, error.column, other_bodies_advice(accepted));
    else if (!json_is_object(json))
        call_fail(call, STATUS_INVALID, "the body must be a JSON object, as in {\"name\": ...}");
    return call_ok(call) ? json : NULL;
}

/* A value in the query string is JSON where it reads as JSON, and text otherwise. */
static void merge_query(Call *call) {
    call->query = json_read(call->request.query, strlen(call->request.query), NULL);
    if (!call->query)
        call_fail(call, STATUS_UNREADABLE, "the query string repeats a name or holds a NUL");
    const char *key;
    json_t *text;
    json_object_foreach(call->query, key, text) {
        json_t *value = json_read(json_string_value(text), json_string_length(text), NULL);
        if (json_object_get(call->root.json, key))
            field_fail(field_at(&call->root, key), "is in both the body and the query string");
        else if (json_object_set(call->root.json, key, value ? value : text) != 0)
            call_out_of_memory(call);
    }
}

bool call_open(Call *call, const Request *request, unsigned accepted, const Caller *caller) {
    *call = (Call){.request = *request,
                   .body_type = request->size ? body_type_of(request->content_type) : BODY_JSON,
                   .caller = *caller,
                   .task = {.span = 1},
                   .root = {.call = call},
                   .arena = {.limit = memory_limit()}};
    call_resume(call);
    write_object(&call->reply, NULL);
    if (!request->size && (accepted & body_type_of(request->content_type)))
        call->body_type = body_type_of(request->content_type);
    /* The table reader takes workbooks and archives too, and tells them by their first bytes. */
    BodyType declared = body_type_of(request->content_type);
    if ((accepted & BODY_CSV) && (declared & (BODY_ARCHIVE | BODY_XLSX) & ~accepted))
        call->body_type = BODY_CSV;
    call->unreadable = true;
    if (!(accepted & call->body_type))
        return call_fail(call, STATUS_INVALID, "Content-Type '%.80s' does not suit this route: %s",
                         request->content_type, other_bodies_advice(accepted));
    bool has_json = call->body_type == BODY_JSON && request->size;
    call->root.json = has_json ? parse_body(call, accepted) : json_object();
    if (!call->root.json)
        return call_out_of_memory(call);
    call->unreadable = false;
    if (*request->query)
        merge_query(call);
    Field shared = field_at(&call->root, "shared");
    if (field_given(shared))
        call->sharing = field_bool_or(shared, false) ? SHARING_SHARED : SHARING_PRIVATE;
    call_seed(call);
    return call_ok(call);
}

void call_close(Call *call) {
    for (size_t i = 0; i < call->resource_count; i++)
        resource_release(call->caller.resources, call->resources[i]);
    buffer_free(&call->reply);
    buffer_free(&call->warnings);
    buffer_free(&call->model);
    buffer_free(&call->derived);
    arena_free(&call->arena);
    call_suspend(call);
}

size_t call_size(const Call *call) {
    size_t size = call->arena.used;
    for (size_t i = 0; i < call->resource_count; i++)
        size += resource_size_per_user(call->caller.resources, call->resources[i]);
    return size;
}

void call_suspend(Call *call) {
    json_use_arena(call->outer_arena);
}

void call_resume(Call *call) {
    call->outer_arena = json_use_arena(&call->arena);
    call->shortages = budget_shortages();
}
