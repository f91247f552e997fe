#include "server/routes/run_view.h"

#include "handlers/requests/json_reader.h"

#include <ctype.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

#define SHOWN_BODY_LIMIT (256 * KIB) /* a larger body is only linked from its run */
#define READ_BODY_LIMIT (4 * MIB)    /* a larger one is not read for a listing */

enum {
    SETTLE_WAIT_US = 5000000,
    MEMORY_DIGEST_SIZE = crypto_generichash_BYTES_MIN
};

bool call_log_unreadable(Call *call) {
    return call_fail(call, STATUS_INTERNAL, "the run log could not be read");
}

bool call_load_body(Call *call, Store *store, RunRecord *record, PayloadPart part) {
    bool is_request = part == PAYLOAD_REQUEST;
    if ((is_request ? record->request_size : record->result_size) > MIB)
        pool_step_aside();
    if (runs_load(store, record, part))
        return true;
    if ((is_request ? &record->request : &record->result)->failed)
        return call_out_of_memory(call);
    return call_fail(call, STATUS_INTERNAL, "the run's stored %s is missing or damaged",
                     is_request ? "request" : "result");
}

void run_settle(Service *service, const RunRecord *record) {
    const Operation *operation = operation_find(record->operation);
    bool trained = record->status == RUN_SUCCEEDED && operation && operation->trains;
    Run *run = trained ? run_find(&service->runs, record->id) : NULL;
    if (run)
        run_await_end(run, SETTLE_WAIT_US);
    run_release(run);
}

static double progress_of(Service *service, const RunRecord *record) {
    if (record->status != RUN_RUNNING)
        return record->status == RUN_SUCCEEDED;
    Run *run = run_find(&service->runs, record->id);
    double progress = run ? run->execution.supervision.progress : 1;
    run_release(run);
    return progress;
}

static void write_moment(Buffer *out, const char *key, bool known, int64_t epoch_us) {
    if (known)
        write_instant(out, key, epoch_us);
    else
        write_null(out, key);
}

/* Shows a stored body to `look` as JSON, which is NULL if there is none. It is freed at once, so
 * that a page of runs needs only the memory of one. */
static void look_at_body(Store *store, const RunRecord *record, PayloadPart part, Buffer *out,
                         void (*look)(Buffer *out, const json_t *body)) {
    RunRecord copy = {.id = record->id, .flags = record->flags};
    const Buffer *body = part == PAYLOAD_REQUEST ? &copy.request : &copy.result;
    size_t size = part == PAYLOAD_REQUEST ? record->request_size : record->result_size;
    Arena arena = {.limit = CALL_MEMORY_LIMIT};
    Arena *outer = json_use_arena(&arena);
    bool loaded = size && size <= READ_BODY_LIMIT && runs_load(store, &copy, part);
    look(out, loaded ? json_read(buffer_text(body), body->size, NULL) : NULL);
    json_use_arena(outer);
    arena_free(&arena);
    run_record_free(&copy);
}

static void write_trained_model(Buffer *out, const json_t *result) {
    write_text(out, "model", json_string_value(json_object_get(result, "model")));
}

/* The percent-encoded `name` of a Content-Type. */
static void append_file_name(Buffer *text, const char *content_type) {
    const char *name = strstr(content_type, "name=\"");
    for (name = name ? name + strlen("name=\"") : ""; *name && *name != '"'; name++) {
        char letter = *name;
        if (letter == '%' && isxdigit((unsigned char)name[1]) && isxdigit((unsigned char)name[2])) {
            letter = (char)strtol((char[]){name[1], name[2], 0}, NULL, 16);
            name += 2;
        }
        buffer_append(text, iscntrl((unsigned char)letter) ? " " : &letter, 1);
    }
}

static void write_model_and_input(Store *store, Buffer *out, const RunRecord *record) {
    Buffer model = {0}, input = {0};
    append_file_name(&input, buffer_text(&record->content_type));
    for (const char *pin = buffer_text(&record->pins); *(pin += strspn(pin, " "));) {
        const char *version = pin + strcspn(pin, "/") + 1;
        Buffer *names = strncmp(pin, "models/", strlen("models/")) == 0 ? &model : &input;
        pin += strcspn(pin, " ");
        buffer_printf(names, "%s%.*s", names->size ? ", " : "", (int)(pin - version), version);
    }
    const Operation *operation = operation_find(record->operation);
    if (record->status == RUN_SUCCEEDED && operation && operation->trains)
        look_at_body(store, record, PAYLOAD_RESULT, out, write_trained_model);
    else
        write_text(out, "model", model.size ? model.data : NULL);
    write_text(out, "input", input.size ? input.data : NULL);
    buffer_free(&model);
    buffer_free(&input);
}

static void copy_number(Buffer *out, const json_t *body, const char *key) {
    if (json_is_number(json_object_get(body, key)))
        write_number(out, key, json_number_value(json_object_get(body, key)));
}

static void write_memory_digest(Buffer *out, const char *key, const json_t *body) {
    const char *memory = json_string_value(json_object_get(body, "memory"));
    if (!memory || !*memory)
        return;
    unsigned char digest[MEMORY_DIGEST_SIZE];
    char hex[2 * MEMORY_DIGEST_SIZE + 1];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)memory, strlen(memory), NULL,
                       0);
    write_text(out, key, sodium_bin2hex(hex, sizeof hex, digest, sizeof digest));
}

static void write_step_request(Buffer *out, const json_t *request) {
    copy_number(out, request, "t");
    double state[3];
    const json_t *given = json_object_get(request, "state");
    size_t count = 0;
    for (; count < COUNT_OF(state) && json_is_number(json_array_get(given, count)); count++)
        state[count] = json_number_value(json_array_get(given, count));
    if (count == COUNT_OF(state))
        write_numbers(out, "state", state, count);
    write_memory_digest(out, "follows", request);
}

static void write_step_result(Buffer *out, const json_t *result) {
    copy_number(out, result, "v");
    copy_number(out, result, "omega");
    if (json_is_string(json_object_get(result, "status")))
        write_text(out, "status", json_string_value(json_object_get(result, "status")));
    write_memory_digest(out, "leaves", result);
}

void run_write_step(Store *store, Buffer *out, const RunRecord *record) {
    const Operation *operation = operation_find(record->operation);
    if (!operation || !operation->control)
        return;
    write_object(out, "step");
    look_at_body(store, record, PAYLOAD_REQUEST, out, write_step_request);
    if (record->status == RUN_SUCCEEDED)
        look_at_body(store, record, PAYLOAD_RESULT, out, write_step_result);
    write_object_end(out);
}

void run_write_summary(Service *service, Buffer *out, const RunRecord *record) {
    write_text(out, "id", run_id_text(record->id, (char[RUN_ID_SIZE]){0}));
    write_text(out, "operation", record->operation);
    write_text(out, "status", run_status_names[record->status]);
    write_number(out, "progress", progress_of(service, record));
    int64_t created_us = ids_time_of(&service->store->ids, record->id);
    write_instant(out, "created_at", created_us);
    write_moment(out, "started_at", record->attempts > 0, created_us + record->wait_us);
    write_moment(out, "finished_at", run_has_ended(record->status), created_us + record->total_us);
    write_integer(out, "compute_us", record->compute_us);
    write_text(out, "owner", record->owner);
    write_text(out, "worker", *record->worker ? record->worker : record->attempts ? "local" : NULL);
    write_bool(out, "shared", record->shared);
    write_model_and_input(service->store, out, record);
}

/* The request is shown in place only if it is small and is a JSON object. */
static void write_request(Store *store, Call *call, RunRecord *record) {
    bool shown = false;
    if (!record->content_type.size && record->request_size <= SHOWN_BODY_LIMIT &&
        call_load_body(call, store, record, PAYLOAD_REQUEST)) {
        Request request = {buffer_text(&record->request), record->request.size, "", ""};
        Call check;
        call_open(&check, &request, BODY_JSON, &call->caller);
        shown = check.root.json != NULL;
        call_close(&check);
    }
    const char *text = record->request.size ? strchr(record->request.data, '{') : "{}";
    if (shown)
        write_raw(&call->reply, "request", text, strlen(text));
    else
        write_null(&call->reply, "request");
}

static void write_result(Store *store, Call *call, RunRecord *record) {
    bool shown = run_has_ended(record->status) && !(record->flags & RUN_BINARY_RESULT) &&
                 record->result_size <= SHOWN_BODY_LIMIT &&
                 call_load_body(call, store, record, PAYLOAD_RESULT);
    bool succeeded = record->status == RUN_SUCCEEDED;
    write_null(&call->reply, succeeded ? "error" : "result");
    write_raw(&call->reply, succeeded ? "result" : "error", shown ? record->result.data : "null",
              shown ? record->result.size : 4);
}

static void write_provenance(Buffer *out, const RunRecord *record) {
    write_integer(out, "attempts", record->attempts);
    static const char *const parts[] = {"build", "instruction_set", "blas_kernel"};
    const char *word = record->build;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t length = strcspn(word, " ");
        write_text_sized(out, parts[i], word, length);
        word += length + (word[length] == ' ');
    }
    write_bool(out, "replay", record->flags & RUN_REPLAY);
    write_bool(out, "request_cut", record->flags & RUN_REQUEST_CUT);
    write_array(out, "resources");
    for (const char *pin = buffer_text(&record->pins); *(pin += strspn(pin, " "));) {
        size_t length = strcspn(pin, " ");
        write_text_sized(out, NULL, pin, length);
        pin += length;
    }
    write_array_end(out);
    write_text(out, "content_type",
               record->content_type.size ? record->content_type.data : JSON_TYPE);
    if (json_read(buffer_text(&record->query), record->query.size, NULL))
        write_raw(out, "query", record->query.data, record->query.size);
}

static void write_link(Buffer *out, const char *key, int64_t id, const char *part) {
    char url[64];
    snprintf(url, sizeof url, "/v1/runs/%lld/%s", (long long)id, part);
    write_text(out, key, url);
}

void run_write_whole(Service *service, Call *call, RunRecord *record) {
    run_write_summary(service, &call->reply, record);
    write_provenance(&call->reply, record);
    write_link(&call->reply, "request_url", record->id, "request");
    write_link(&call->reply, "result_url", record->id, "result");
    write_request(service->store, call, record);
    write_result(service->store, call, record);
}
