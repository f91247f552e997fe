#include "server/routes/run_view.h"

#include "handlers/requests/json_reader.h"

#include <stdio.h>

#define SHOWN_BODY_LIMIT (256 * KIB) /* a larger body is only linked from its run */

enum {
    SETTLE_WAIT_US = 5000000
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
