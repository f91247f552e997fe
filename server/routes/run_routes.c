/* /v1/runs/ID: reading, following, cancelling, replaying and deleting one run. */
#include "base/json_walker.h"
#include "server/routes/routes.h"
#include "server/routes/run_events.h"
#include "server/routes/run_view.h"
#include "server/runs/journal.h"
#include "server/runs/states.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CANCEL_WAIT_US = 1500000
};

/* Free the record in any case. A run that the user may not see is a 404. */
static bool find_run(Exchange *exchange, Call *call, RunRecord *record) {
    call_fields(call, "");
    char *end;
    int64_t id = strtoll(exchange->subject, &end, 10);
    Lookup lookup = runs_find(exchange->service->store, *end ? 0 : id, record);
    if (lookup == LOOKUP_FAILED)
        return call_log_unreadable(call);
    if (lookup == LOOKUP_FOUND)
        run_settle(exchange->service, record);
    if (lookup == LOOKUP_FOUND && (record->shared || call->caller.reads_all ||
                                   strcmp(record->owner, exchange->who.user) == 0))
        return call_ok(call);
    return call_fail(call, STATUS_NOT_FOUND, "there is no run '%s'", exchange->subject);
}

/* It changes with the run's status. */
static const char *tag_of(const RunRecord *record, char tag[64]) {
    snprintf(tag, 64, "\"%lld-%s\"", (long long)record->id, run_status_names[record->status]);
    return tag;
}

static bool find_own_run(Exchange *exchange, Call *call, RunRecord *record) {
    return find_run(exchange, call, record) && check_owner(exchange, call, record->owner, "run") &&
           check_conditions(exchange, call, tag_of(record, (char[64]){0}));
}

static bool load(Exchange *exchange, Call *call, RunRecord *record, PayloadPart part) {
    return call_load_body(call, exchange->service->store, record, part);
}

bool route_get_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_run(exchange, call, &record)) {
        respond_header(exchange, "ETag", tag_of(&record, (char[64]){0}));
        run_write_whole(exchange->service, call, &record);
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
    return run_has_ended(record->status) ||
           call_fail(call, STATUS_CONFLICT, "the run is still %s; %s",
                     run_status_names[record->status], advice);
}

bool route_run_result(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_run(exchange, call, &record) && check_ended(call, &record, "wait for it to end") &&
        load(exchange, call, &record, PAYLOAD_RESULT)) {
        RunAnswer answer = journal_answer(&record);
        respond_answer(exchange, &answer);
        respond_as_table(exchange, answer.operation ? answer.operation->table : NULL);
    }
    run_record_free(&record);
    return true;
}

bool route_run_events(Exchange *exchange, Call *call) {
    /* Live runs are searched first: one that ends meanwhile is in the log by then. */
    Run *run = run_find(&exchange->service->runs, strtoll(exchange->subject, NULL, 10));
    RunRecord record;
    if (find_run(exchange, call, &record))
        respond_events(exchange, &record, run, call->caller.reads_all);
    else
        run_release(run);
    run_record_free(&record);
    return true;
}

bool route_cancel_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_own_run(exchange, call, &record)) {
        Run *run = run_find(&exchange->service->runs, record.id);
        if (run) {
            run_stop(run, STOP_CANCELLED);
            run_await_end(run, CANCEL_WAIT_US);
        }
        run_release(run);
        run_record_free(&record);
        if (find_run(exchange, call, &record) && run_has_ended(record.status) &&
            record.status != RUN_CANCELLED)
            call_fail(call, STATUS_CONFLICT, "the run has already %s",
                      run_status_names[record.status]);
        run_write_summary(exchange->service, &call->reply, &record);
        write_object_end(&call->reply);
        respond(exchange, run_has_ended(record.status) ? STATUS_OK : STATUS_ACCEPTED, JSON_TYPE,
                &call->reply);
    }
    run_record_free(&record);
    return true;
}

/* A training's result names the model that it stored. */
static bool find_trained(Exchange *exchange, Call *call, RunRecord *first, Buffer *trained) {
    if (first->status != RUN_SUCCEEDED || !load(exchange, call, first, PAYLOAD_RESULT))
        return call_ok(call);
    JsonWalker result = {.at = buffer_text(&first->result)};
    if (json_find_member(&result, "model", strlen("model")) && json_peek(&result) == '"') {
        JsonText name = json_skip(&result);
        buffer_append(trained, name.begin + 1, (size_t)(name.end - name.begin) - 2);
    }
    return true;
}

bool route_replay_run(Exchange *exchange, Call *call) {
    RunRecord first, replay = {.flags = RUN_REPLAY};
    bool found = find_run(exchange, call, &first) &&
                 check_conditions(exchange, call, tag_of(&first, (char[64]){0}));
    const Operation *operation = operation_find(first.operation);
    if (found && !operation)
        call_fail(call, STATUS_CONFLICT, "this version of robosolve has no operation '%s'",
                  first.operation);
    else if (found && (first.flags & RUN_REQUEST_CUT))
        call_fail(
            call, STATUS_CONFLICT,
            "the run's request was refused unread, and only its start was kept; send it again");
    bool starts = operation && call_ok(call) && load(exchange, call, &first, PAYLOAD_REQUEST) &&
                  (!operation->trains || find_trained(exchange, call, &first, &replay.trained));
    if (starts) {
        replay.pins = buffer_take(&first.pins);
        replay.content_type = buffer_take(&first.content_type);
        replay.query = buffer_take(&first.query);
        replay.request = buffer_take(&first.request);
        submit_run(exchange, operation, &replay);
    }
    run_record_free(&first);
    return !starts;
}

bool route_share_run(Exchange *exchange, Call *call) {
    RunRecord record;
    bool shared = read_shared(call);
    if (find_own_run(exchange, call, &record)) {
        Run *run = run_find(&exchange->service->runs, record.id);
        if (run)
            run->shared = shared;
        run_release(run);
        record.shared = shared;
        call_check_written(call, runs_share(exchange->service->store, record.id, shared));
        run_write_summary(exchange->service, &call->reply, &record);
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
