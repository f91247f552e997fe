/* /v1/runs: reading, following, cancelling, replaying and deleting runs. */
#include "base/clock.h"
#include "handlers/json_reader.h"
#include "server/routes.h"
#include "server/run_end.h"
#include "server/runner.h"
#include "server/service.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_PAGE = 50,
    MAX_PAGE = 1000,
    CANCEL_WAIT_US = 1500000,
    HEARTBEAT_US = 5000000
};

#define SHOWN_BODY_LIMIT (256 * KIB) /* a larger body is only linked from its run */

static bool has_ended(RunStatus status) {
    return status >= RUN_SUCCEEDED;
}

static bool log_unreadable(Call *call) {
    return call_fail(call, STATUS_INTERNAL, "the run log could not be read");
}

static double progress_of(Service *service, const RunRecord *record) {
    if (record->status != RUN_RUNNING)
        return record->status == RUN_SUCCEEDED;
    Run *run = run_find(service, record->id);
    double progress = run ? run->supervision.progress : 1;
    run_release(run);
    return progress;
}

static void write_moment(Buffer *out, const char *key, bool known, int64_t epoch_us) {
    if (known)
        write_instant(out, key, epoch_us);
    else
        write_null(out, key);
}

static void write_summary(Service *service, Buffer *out, const RunRecord *record) {
    write_text(out, "id", run_id_text(record->id, (char[RUN_ID_SIZE]){0}));
    write_text(out, "operation", record->operation);
    write_text(out, "status", run_status_names[record->status]);
    write_number(out, "progress", progress_of(service, record));
    write_instant(out, "created_at", record->id);
    write_moment(out, "started_at", record->attempts > 0, record->id + record->wait_us);
    write_moment(out, "finished_at", has_ended(record->status), record->id + record->total_us);
    write_integer(out, "compute_us", record->compute_us);
    write_text(out, "owner", record->owner);
    write_text(out, "worker", *record->worker ? record->worker : record->attempts ? "local" : NULL);
    write_bool(out, "shared", record->shared);
}

static RunFilter read_filter(Call *call, const Field *query) {
    const char *names[OPERATION_COUNT];
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        names[i] = operations[i].name;
    int operation = field_choice_or(field_at(query, "operation"), -1, names, OPERATION_COUNT);
    int status = field_choice_or(field_at(query, "status"), -1, run_status_names, RUN_STATUS_COUNT);
    RunFilter filter = {.owner = field_text_or(field_at(query, "owner"), NULL),
                        .operation = operation < 0 ? NULL : names[operation],
                        .visible_to = call->caller.reads_all ? NULL : call->caller.user,
                        .statuses = status < 0 ? 0 : 1u << status,
                        .before =
                            field_integer_or(field_at(query, "before"), 0, 1, INT64_C(1) << 53)};
    Field age = field_at(query, "older_than");
    if (field_given(age)) {
        int64_t bound = clock_epoch_us() - (int64_t)(field_number(age, 0, 1e9) * MICROSECONDS);
        filter.before = filter.before && filter.before < bound ? filter.before : bound;
    }
    return filter;
}

typedef struct {
    Service *service;
    Buffer *out;
} Page;

static void write_listed(void *context, const RunRecord *record) {
    const Page *page = context;
    write_object(page->out, NULL);
    write_summary(page->service, page->out, record);
    write_object_end(page->out);
}

bool route_list_runs(Exchange *exchange, Call *call) {
    Store *store = exchange->service->store;
    const Field *query = call_fields(call, "operation status owner before older_than limit");
    RunFilter filter = read_filter(call, query);
    long limit = (long)field_integer_or(field_at(query, "limit"), DEFAULT_PAGE, 1, MAX_PAGE);
    if (!call_ok(call))
        return true;
    int64_t ids[MAX_PAGE + 1];
    long count = runs_list(store, &filter, ids, (size_t)limit + 1);
    Buffer *out = &call->reply;
    write_array(out, "runs");
    if (count < 0 || !runs_visit(store, ids, (size_t)(count > limit ? limit : count), write_listed,
                                 &(Page){exchange->service, out}))
        return !log_unreadable(call);
    write_array_end(out);
    write_text(out, "next",
               count > limit ? run_id_text(ids[limit - 1], (char[RUN_ID_SIZE]){0}) : NULL);
    write_object_end(out);
    return respond_json(exchange, STATUS_OK, out, "runs");
}

bool route_delete_runs(Exchange *exchange, Call *call) {
    Service *service = exchange->service;
    const Field *query = call_fields(call, "operation status owner before older_than all");
    RunFilter filter = read_filter(call, query);
    bool all = field_bool_or(field_at(query, "all"), false);
    if (!all && !filter.operation && !filter.statuses && !filter.owner && !filter.before)
        call_fail(call, STATUS_INVALID,
                  "say which runs to delete: operation, status, owner, before, older_than, or "
                  "all=true");
    if (!call_ok(call) || (filter.owner && !check_owner(exchange, call, filter.owner, "run")))
        return true;
    if (exchange->who.role != ROLE_ADMIN)
        filter.owner = exchange->who.user;

    int64_t ids[RUNS_DELETED_AT_ONCE], total = 0;
    long count = 0, deleted = 0;
    while (deleted >= 0 && !service->stopping &&
           (count = runs_list(service->store, &filter, ids, COUNT_OF(ids))) > 0) {
        deleted = runs_delete(service->store, ids, (size_t)count);
        total += deleted > 0 ? deleted : 0;
        filter.before = ids[count - 1];
    }
    store_shrink(service->store);
    if (count != 0)
        call_fail(call, service->stopping ? STATUS_BUSY : STATUS_INTERNAL,
                  "the deletion stopped after %lld runs; send it again", (long long)total);
    write_integer(&call->reply, "deleted", total);
    return true;
}

/* Free the record in any case. A run that the user may not see is not there for them. */
static bool find_run(Exchange *exchange, Call *call, RunRecord *record) {
    call_fields(call, "");
    char *end;
    int64_t id = strtoll(exchange->subject, &end, 10);
    Lookup lookup = runs_find(exchange->service->store, *end ? 0 : id, record);
    if (lookup == LOOKUP_FAILED)
        return log_unreadable(call);
    if (lookup == LOOKUP_FOUND && (record->shared || call->caller.reads_all ||
                                   strcmp(record->owner, exchange->who.user) == 0))
        return call_ok(call);
    return call_fail(call, STATUS_NOT_FOUND, "there is no run '%s'", exchange->subject);
}

static bool find_own_run(Exchange *exchange, Call *call, RunRecord *record) {
    return find_run(exchange, call, record) && check_owner(exchange, call, record->owner, "run");
}

static bool load(Exchange *exchange, Call *call, RunRecord *record, PayloadPart part) {
    return runs_load(exchange->service->store, record, part) || log_unreadable(call);
}

/* The request is shown in place only if it is small and is a JSON object. */
static void write_request(Exchange *exchange, Call *call, RunRecord *record) {
    bool shown = false;
    if (!record->content_type.size && record->request_size <= SHOWN_BODY_LIMIT &&
        load(exchange, call, record, PAYLOAD_REQUEST)) {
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

static void write_result(Exchange *exchange, Call *call, RunRecord *record) {
    bool shown = has_ended(record->status) && !(record->flags & RUN_BINARY_RESULT) &&
                 record->result_size <= SHOWN_BODY_LIMIT &&
                 load(exchange, call, record, PAYLOAD_RESULT);
    bool succeeded = record->status == RUN_SUCCEEDED;
    write_null(&call->reply, succeeded ? "error" : "result");
    write_raw(&call->reply, succeeded ? "result" : "error", shown ? record->result.data : "null",
              shown ? record->result.size : 4);
}

static void write_provenance(Buffer *out, const RunRecord *record) {
    write_integer(out, "attempts", record->attempts);
    const char *space = strchr(record->build, ' ');
    write_text_sized(out, "build", record->build, strcspn(record->build, " "));
    write_text(out, "instruction_set", space ? space + 1 : "");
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

bool route_get_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_run(exchange, call, &record)) {
        write_summary(exchange->service, &call->reply, &record);
        write_provenance(&call->reply, &record);
        write_link(&call->reply, "request_url", record.id, "request");
        write_link(&call->reply, "result_url", record.id, "result");
        write_request(exchange, call, &record);
        write_result(exchange, call, &record);
    }
    run_record_free(&record);
    return true;
}

bool route_run_request(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_run(exchange, call, &record) && load(exchange, call, &record, PAYLOAD_REQUEST))
        respond_upload(exchange, buffer_text(&record.content_type), &record.request);
    run_record_free(&record);
    return true;
}

static bool check_ended(Call *call, const RunRecord *record, const char *advice) {
    return has_ended(record->status) || call_fail(call, STATUS_CONFLICT, "the run is still %s; %s",
                                                  run_status_names[record->status], advice);
}

bool route_run_result(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_run(exchange, call, &record) && check_ended(call, &record, "wait for it to end") &&
        load(exchange, call, &record, PAYLOAD_RESULT))
        respond_result(exchange, &record);
    run_record_free(&record);
    return true;
}

typedef struct {
    Run *run;
    RunStatus status;
    double progress;
    int64_t sent_us;
} Watch;

static void write_event(Buffer *out, int64_t id, RunStatus status, double progress) {
    Buffer data = {0};
    write_object(&data, NULL);
    write_text(&data, "id", run_id_text(id, (char[RUN_ID_SIZE]){0}));
    write_text(&data, "status", run_status_names[status]);
    write_number(&data, "progress", status == RUN_SUCCEEDED ? 1 : progress);
    write_object_end(&data);
    buffer_printf(out, "data: %s\n\n", buffer_text(&data));
    buffer_free(&data);
}

static bool poll_watch(void *context, Buffer *out) {
    Watch *watch = context;
    Watch now = {watch->run, watch->run->status, watch->run->supervision.progress,
                 clock_steady_us()};
    if (now.status != watch->status || now.progress != watch->progress ||
        now.sent_us - watch->sent_us > HEARTBEAT_US) {
        write_event(out, now.run->record.id, now.status, now.progress);
        *watch = now;
    }
    return !has_ended(now.status);
}

static void close_watch(void *context) {
    run_release(((Watch *)context)->run);
    free(context);
}

bool route_run_events(Exchange *exchange, Call *call) {
    /* The register is asked first: a run that has left it has its last status in the log. */
    Run *run = run_find(exchange->service, strtoll(exchange->subject, NULL, 10));
    RunRecord record;
    if (find_run(exchange, call, &record)) {
        Buffer events = {0};
        Watch *watch = run ? malloc(sizeof *watch) : NULL;
        if (watch) {
            *watch = (Watch){.run = run, .status = RUN_STATUS_COUNT};
            exchange->response.stream = (Stream){poll_watch, close_watch, watch};
            run = NULL;
        } else {
            write_event(&events, record.id, record.status, 0);
        }
        respond_header(exchange, "Cache-Control", "no-cache");
        respond(exchange, STATUS_OK, "text/event-stream", &events);
    }
    run_release(run);
    run_record_free(&record);
    return true;
}

bool route_cancel_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_own_run(exchange, call, &record)) {
        Run *run = run_find(exchange->service, record.id);
        if (run) {
            runner_stop(run, STOP_CANCELLED);
            run_await_end(run, CANCEL_WAIT_US);
        }
        run_release(run);
        run_record_free(&record);
        if (find_run(exchange, call, &record) && has_ended(record.status) &&
            record.status != RUN_CANCELLED)
            call_fail(call, STATUS_CONFLICT, "the run has already %s",
                      run_status_names[record.status]);
        write_summary(exchange->service, &call->reply, &record);
        write_object_end(&call->reply);
        respond(exchange, has_ended(record.status) ? STATUS_OK : STATUS_ACCEPTED, JSON_TYPE,
                &call->reply);
    }
    run_record_free(&record);
    return true;
}

bool route_replay_run(Exchange *exchange, Call *call) {
    RunRecord record;
    bool found =
        find_run(exchange, call, &record) && load(exchange, call, &record, PAYLOAD_REQUEST);
    if (found)
        runner_replay(exchange, &record);
    run_record_free(&record);
    return !found;
}

bool route_share_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (sharing_of(call) == SHARING_UNSAID)
        field_fail(field_at(&call->root, "shared"), "is missing: expected true or false");
    if (find_own_run(exchange, call, &record)) {
        Run *run = run_find(exchange->service, record.id);
        if (run)
            run->shared = call->shared;
        run_release(run);
        record.shared = call->shared;
        if (!runs_share(exchange->service->store, record.id, record.shared))
            call_disk_full(call);
        write_summary(exchange->service, &call->reply, &record);
    }
    run_record_free(&record);
    return true;
}

bool route_delete_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_own_run(exchange, call, &record) && check_ended(call, &record, "cancel it first")) {
        if (runs_delete(exchange->service->store, &record.id, 1) < 0)
            call_disk_full(call);
        respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
    }
    run_record_free(&record);
    return true;
}
