/* /v1/runs/ID: reading, following, cancelling, replaying and deleting one run. */
#include "server/routes.h"
#include "server/run_end.h"
#include "server/run_events.h"
#include "server/run_view.h"
#include "server/runner.h"
#include "server/service.h"

#include <stdlib.h>

enum {
    CANCEL_WAIT_US = 1500000
};

/* Free the record in any case. A run that the user may not see is not there for them. */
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

static bool find_own_run(Exchange *exchange, Call *call, RunRecord *record) {
    return find_run(exchange, call, record) && check_owner(exchange, call, record->owner, "run");
}

static bool load(Exchange *exchange, Call *call, RunRecord *record, PayloadPart part) {
    return runs_load(exchange->service->store, record, part) || call_log_unreadable(call);
}

bool route_get_run(Exchange *exchange, Call *call) {
    RunRecord record;
    if (find_run(exchange, call, &record))
        run_write_whole(exchange->service, call, &record);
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
        load(exchange, call, &record, PAYLOAD_RESULT))
        respond_result(exchange, &record);
    run_record_free(&record);
    return true;
}

bool route_run_events(Exchange *exchange, Call *call) {
    /* The register is asked first: a run that has left it has its last status in the log. */
    Run *run = run_find(exchange->service, strtoll(exchange->subject, NULL, 10));
    RunRecord record;
    if (find_run(exchange, call, &record))
        respond_events(exchange, &record, run);
    else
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
        maintenance_wake(&exchange->service->maintenance);
        respond(exchange, STATUS_NO_CONTENT, NULL, NULL);
    }
    run_record_free(&record);
    return true;
}
