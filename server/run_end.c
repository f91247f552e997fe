#include "server/run_end.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/service.h"

#include <ctype.h>
#include <stdio.h>

enum {
    WARNINGS_HEADER_LIMIT = 2000,
    RETRY_INTERVAL_US = 200000
};

const char server_stopped_detail[] = "the server stopped first; send it again";

static const char no_room_warning[] =
    "this run was not logged: the server's disk is nearly full or cannot be written; free some "
    "space, or delete old runs";
static const char step_budget_warning[] =
    "this step was not logged: control steps have filled their budget; delete old ones with DELETE "
    "/v1/runs?operation=NAME, or start the server with a larger --step-log-size or with --keep-age";

void respond_run_id(Exchange *exchange, int64_t id) {
    respond_header(exchange, "Run-Id", run_id_text(id, (char[RUN_ID_SIZE]){0}));
}

bool respond_accepted(Exchange *exchange, int64_t id, RunStatus status) {
    char text[RUN_ID_SIZE], location[64];
    snprintf(location, sizeof location, "/v1/runs/%s", run_id_text(id, text));
    respond_run_id(exchange, id);
    respond_header(exchange, "Location", location);
    respond_header(exchange, "Preference-Applied", "respond-async");
    Buffer body = {0};
    write_object(&body, NULL);
    write_text(&body, "run_id", text);
    write_text(&body, "status", run_status_names[status]);
    write_object_end(&body);
    return respond(exchange, STATUS_ACCEPTED, JSON_TYPE, &body);
}

bool respond_result(Exchange *exchange, RunRecord *record) {
    const Operation *operation = operation_find(record->operation);
    if (record->status != RUN_SUCCEEDED)
        return respond(exchange, record->http_status, PROBLEM_TYPE, &record->result);
    if (record->flags & RUN_BINARY_RESULT)
        return respond(exchange, STATUS_OK, BINARY_TYPE, &record->result);
    return respond_json(exchange, STATUS_OK, &record->result, operation ? operation->table : NULL);
}

/* A CSV or binary reply has no place for warnings but a header. */
static void add_warnings_header(Exchange *exchange, const Buffer *warnings) {
    char text[WARNINGS_HEADER_LIMIT];
    COPY_TEXT(text, buffer_text(warnings));
    for (char *letter = text; *letter; letter++)
        if (!isprint((unsigned char)*letter))
            *letter = '?';
    respond_header(exchange, "Run-Warnings", text);
}

/* Writes, or writes again, the members that every result ends with. */
static void write_envelope(Run *run, bool logged) {
    RunRecord *record = &run->record;
    if (record->flags & RUN_BINARY_RESULT)
        return;
    Buffer *out = &record->result;
    out->size = run->result_stem;
    write_text(out, "run_id", logged ? run_id_text(record->id, (char[RUN_ID_SIZE]){0}) : NULL);
    if (record->status == RUN_SUCCEEDED)
        write_integer(out, "compute_us", record->compute_us);
    write_warnings(out, &run->outcome.warnings);
    write_object_end(out);
}

static void respond_to_client(Run *run, Exchange *client) {
    RunRecord *record = &run->record;
    if (client->prefers_async && record->status == RUN_SUCCEEDED && run->has_row) {
        respond_accepted(client, record->id, record->status);
        return;
    }
    if (run->has_row)
        respond_run_id(client, record->id);
    if (run->outcome.warnings.size && (client->accepts_csv || run->outcome.binary))
        add_warnings_header(client, &run->outcome.warnings);
    respond_result(client, record);
}

static void answer_client(Job *job) {
    Run *run = (Run *)job;
    Service *service = run->service;
    Exchange *client = run_take_client(run);
    if (client)
        respond_to_client(run, client);
    metrics_count_run(&service->metrics, run->operation, run->record.status,
                      clock_steady_us() - run->arrived_us, run->has_row);
    run_retire(run, run->record.status);
    if (client)
        http_finish(service->http, client);
}

static void mark_unlogged(Run *run, const char *warning) {
    run->has_row = false;
    write_text(&run->outcome.warnings, NULL, warning);
    write_envelope(run, false);
}

static void set_result(Run *run, RunStatus status) {
    RunRecord *record = &run->record;
    Outcome *outcome = &run->outcome;
    buffer_free(&record->result);
    record->status = status;
    record->flags &= ~RUN_BINARY_RESULT;
    record->http_status = status == RUN_SUCCEEDED ? STATUS_OK : outcome->problem.status;
    if (status == RUN_SUCCEEDED) {
        record->result = buffer_take(&outcome->reply);
        record->flags |= outcome->binary ? RUN_BINARY_RESULT : 0;
    } else {
        write_problem(&record->result, &outcome->problem);
    }
    run->result_stem = record->result.size;
    write_envelope(run, true);
}

static RunStatus explain(Run *run, RunStatus status, Status http_status, const char *detail) {
    run->outcome.problem = (Problem){.status = http_status};
    COPY_TEXT(run->outcome.problem.detail, detail);
    return status;
}

static RunStatus judge(Run *run) {
    Stop stop = run->supervision.stop;
    if (stop == STOP_CANCELLED)
        return explain(run, RUN_CANCELLED, STATUS_CONFLICT, "the run was cancelled");
    if (run->outcome.succeeded)
        return RUN_SUCCEEDED;
    if (stop == STOP_CLIENT_LEFT)
        return explain(run, RUN_CANCELLED, STATUS_CONFLICT,
                       "the run was cancelled because its client hung up; send the header Prefer: "
                       "respond-async for a run that outlives its connection");
    if (stop == STOP_TIME_LIMIT)
        return explain(run, RUN_FAILED, STATUS_INVALID,
                       "the run passed its time limit (time_limit, or the server's --time-limit)");
    if (stop == STOP_SHUTDOWN)
        return explain(run, RUN_FAILED, STATUS_BUSY, server_stopped_detail);
    return RUN_FAILED;
}

static bool save_payloads(Run *run) {
    Payloads *payloads = &run->service->store->payloads;
    const RunRecord *record = &run->record;
    bool durable = record->flags & RUN_ASYNC;
    return !record->result.failed &&
           ((record->flags & RUN_PACKED) ||
            ((run->has_row ||
              payload_save(payloads, record->id, PAYLOAD_REQUEST, &record->request, durable)) &&
             payload_save(payloads, record->id, PAYLOAD_RESULT, &record->result, durable)));
}

typedef struct {
    Run *run;
    Draft draft;
} Training;

static bool write_training(Database *database, void *context) {
    Training *training = context;
    return library_insert(database, &training->draft) && run_write_row(database, training->run);
}

static void name_model(Run *run, const ResourceInfo *info) {
    char reference[2 * NAME_SIZE];
    snprintf(reference, sizeof reference, "%s@%lld", info->name, (long long)info->version);
    Buffer *out = &run->record.result;
    out->size = run->result_stem;
    write_text(out, "model", reference);
    write_text(out, "name", info->name);
    write_integer(out, "version", info->version);
    run->result_stem = out->size;
    write_envelope(run, true);
}

/* The model and the run's success are one commit, so neither is ever there without the other.
 * On failure the run is left failed, and not yet committed. */
static bool commit_training(Run *run) {
    Service *service = run->service;
    const Buffer *document = &run->outcome.model;
    Training training = {run,
                         {.type = &model_type,
                          .name = run->outcome.model_name,
                          .sharing = run->outcome.sharing,
                          .content_type = JSON_TYPE,
                          .query = "",
                          .body = document}};
    Call call;
    Caller caller = run_caller(run);
    if (call_open(&call, &(Request){document->data, document->size, "", ""}, BODY_JSON, &caller))
        training.draft.value = model_type.load(&call);
    if (!training.draft.value) {
        Problem cause = call.problem;
        call.problem = (Problem){0};
        call_fail(&call, STATUS_INVALID, "the training gave no usable model: %s", cause.detail);
    } else if (library_begin(&service->library, &call, &training.draft)) {
        name_model(run, &training.draft.info);
        bool committed =
            save_payloads(run) && store_apply_durably(service->store, write_training, &training);
        library_end(&service->library, &training.draft, committed);
        if (!committed)
            call_disk_full(&call);
    }
    bool stored = call_ok(&call);
    if (!stored) {
        run->outcome.problem = call.problem;
        set_result(run, RUN_FAILED);
    }
    call_close(&call);
    return stored;
}

bool run_end_retry(Run *run, bool last) {
    if (!committer_apply(run->service->store->committer, run_write_row, run) && !last)
        return false;
    answer_client(&run->job);
    return true;
}

/* A result with no room still goes to a client that waits for it, and the row then says that it was
 * not stored. A row that cannot be written now is left for maintenance, so that no lane waits. */
static void update_and_answer(Run *run) {
    Service *service = run->service;
    size_t size = run->record.result.size;
    bool saved = (size <= PAYLOAD_INLINE_LIMIT || store_has_room(service->store, size)) &&
                 save_payloads(run);
    if (saved && run_end_retry(run, false))
        return;
    Exchange *client = run_take_client(run);
    if (client) {
        mark_unlogged(run, no_room_warning);
        respond_to_client(run, client);
        http_finish(service->http, client);
        run->has_row = true;
    }
    if (client || !saved) {
        *run->record.key = '\0';
        set_result(run, explain(run, RUN_FAILED, STATUS_DISK_FULL, disk_full_detail));
    }
    if (!run_end_retry(run, false))
        maintenance_park(&service->maintenance, &run->job);
}

static void after_insert(void *context, bool committed) {
    Run *run = context;
    run->has_row = committed;
    if (!committed) {
        payloads_discard(&run->service->store->payloads, run->record.id);
        mark_unlogged(run, no_room_warning);
    }
    /* Converting to CSV is no work for the writing thread. */
    run->job.run = answer_client;
    if (!run->client || !run->client->accepts_csv ||
        !lane_push(run->service->quick_lane, &run->job, run->record.owner, SIZE_MAX))
        answer_client(&run->job);
}

static void insert_and_answer(Run *run) {
    Service *service = run->service;
    RunRecord *record = &run->record;
    size_t size = record->request.size + record->result.size;
    if (run->operation->control && size <= 2 * MIB)
        record->flags |= RUN_PACKED;
    if (run->operation->control && service->store->steps.bytes >= service->options->step_log_size) {
        if (!atomic_exchange(&service->step_log_full, true))
            log_error("control steps have filled --step-log-size, and now go unlogged");
        mark_unlogged(run, step_budget_warning);
    } else if (!store_has_room(service->store, size) || !save_payloads(run)) {
        payloads_discard(&service->store->payloads, record->id);
        mark_unlogged(run, no_room_warning);
    } else {
        if (run->operation->control && service->step_log_full)
            service->step_log_full = false;
        run->commit = (Commit){.change = run_write_row, .done = after_insert, .context = run};
        /* Only a run that never left the lane it came in on: a long one has a low priority. */
        bool has_time = !record->wait_us && !lane_load(service->quick_lane, NULL).waiting;
        committer_submit(service->store->committer, &run->commit, has_time);
        return;
    }
    answer_client(&run->job);
}

/* A stop is not the run's fault, so the attempt is not held against it. */
static void leave_for_next_start(Run *run) {
    if (run->record.status == RUN_RUNNING) {
        run->record.status = RUN_QUEUED;
        run->record.attempts--;
        committer_apply(run->service->store->committer, run_write_row, run);
    }
    run_retire(run, RUN_QUEUED);
}

void run_end(Run *run) {
    Service *service = run->service;
    RunRecord *record = &run->record;
    Outcome *outcome = &run->outcome;
    if (run->supervision.stop == STOP_SHUTDOWN && !outcome->succeeded && run->has_row &&
        (record->flags & RUN_ASYNC)) {
        leave_for_next_start(run);
        return;
    }
    record->compute_us = outcome->compute_us;
    record->total_us = clock_epoch_us() - record->id;
    if (!*record->build)
        COPY_TEXT(record->build, build_name());
    if ((!run->has_row || run->sharing_unread) && outcome->sharing == SHARING_SHARED)
        run->shared = true;
    if (outcome->pins.size && (outcome->succeeded || !record->pins.size)) {
        buffer_free(&record->pins);
        record->pins = buffer_take(&outcome->pins);
    }
    set_result(run, judge(run));
    if (record->http_status == STATUS_BUSY || record->http_status == STATUS_DISK_FULL)
        *record->key = '\0'; /* so that a retry runs again */
    if (record->http_status == STATUS_INTERNAL)
        log_error("run %lld (%s): %s", (long long)record->id, record->operation,
                  outcome->problem.detail);

    if (record->status == RUN_SUCCEEDED && outcome->model.size && commit_training(run)) {
        run->has_row = true;
        answer_client(&run->job);
    } else if (run->has_row) {
        update_and_answer(run);
    } else {
        insert_and_answer(run);
        return;
    }
    if (service->library.purge_pending)
        maintenance_wake(&service->maintenance);
}

void run_end_failed(Run *run, Status status, const char *detail) {
    run->outcome.succeeded = false;
    explain(run, RUN_FAILED, status, detail);
    run_end(run);
}
