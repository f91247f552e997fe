#include "server/runs/journal.h"

#include "base/log.h"
#include "server/problem.h"

#include <stdio.h>
#include <stdlib.h>

#define PACKED_STEP_LIMIT (2 * MIB)

/* Ends a result with the members that all have. */
static void write_envelope(Buffer *out, const RunRecord *record, int64_t id,
                           const Buffer *warnings) {
    if (record->flags & RUN_BINARY_RESULT)
        return;
    write_text(out, "run_id", id ? run_id_text(id, (char[RUN_ID_SIZE]){0}) : NULL);
    if (record->status == RUN_SUCCEEDED)
        write_integer(out, "compute_us", record->compute_us);
    write_warnings(out, warnings);
    write_object_end(out);
}

static void seal_result(Run *run) {
    run->result_stem = run->record.result.size;
    write_envelope(&run->record.result, &run->record, run->record.id,
                   &run->execution.outcome.warnings);
}

void journal_set_result(Run *run, RunStatus status) {
    RunRecord *record = &run->record;
    Outcome *outcome = &run->execution.outcome;
    buffer_free(&record->result);
    record->status = status;
    record->flags &= ~RUN_BINARY_RESULT;
    record->http_status = status == RUN_SUCCEEDED ? STATUS_OK : outcome->problem.status;
    if (status == RUN_SUCCEEDED) {
        record->result = buffer_take(&outcome->reply);
        record->flags |= outcome->binary ? RUN_BINARY_RESULT : 0;
    } else {
        buffer_free(&outcome->reply);
        write_problem(&record->result, &outcome->problem);
    }
    seal_result(run);
    if (record->http_status == STATUS_BUSY || record->http_status == STATUS_DISK_FULL)
        *record->key = '\0'; /* so that a retry runs again */
    if (run->has_row)
        return;
    bool unreadable = outcome->unreadable || record->http_status == STATUS_UNREADABLE ||
                      record->http_status == STATUS_TOO_LARGE || record->http_status == STATUS_BUSY;
    if (unreadable && record->request.size > PAYLOAD_INLINE_LIMIT) {
        record->request.size = PAYLOAD_INLINE_LIMIT;
        record->flags |= RUN_REQUEST_CUT;
    }
    if (run->operation->control && record->request.size + record->result.size <= PACKED_STEP_LIMIT)
        record->flags |= RUN_PACKED;
}

static const char *step_obstacle(Runs *runs) {
    const char *obstacle = NULL;
    if (runs->settings->step_log_size >= 0 &&
        runs->store->steps.bytes >= runs->settings->step_log_size)
        obstacle =
            "control steps have filled their budget (--step-log-size); delete old ones with DELETE "
            "/v1/runs?operation=NAME, or start the server with --keep-steps";
    else if (runs->store->disk.step_room <= 0)
        obstacle = "the server's disk is nearly full, and control steps leave a tenth of it free; "
                   "delete old ones with DELETE /v1/runs?operation=NAME, or start the server with "
                   "--keep-steps";
    bool stopped = obstacle != NULL;
    if (runs->steps_unlogged != stopped &&
        atomic_exchange(&runs->steps_unlogged, stopped) != stopped) {
        if (stopped)
            log_error("steps now go unlogged: %s", obstacle);
        else
            log_event("control steps are logged again");
    }
    return obstacle;
}

const char *journal_obstacle(Run *run) {
    const RunRecord *record = &run->record;
    size_t size = record->request.size + record->result.size;
    int64_t keep_size = run->runs->settings->keep_size;
    if (size > PAYLOAD_INLINE_LIMIT && keep_size && (int64_t)size > keep_size / 2)
        return "it is larger than half of the server's --keep-size, and would push everybody's "
               "runs out of the log; send it in parts";
    if (run->has_row)
        return NULL;
    if (record->flags & RUN_PACKED)
        return step_obstacle(run->runs);
    return disk_has_room(&run->runs->store->disk, size) ? NULL : disk_full_detail;
}

bool journal_save_payloads(Run *run) {
    Store *store = run->runs->store;
    const RunRecord *record = &run->record;
    bool durable = record->flags & RUN_ASYNC;
    if (record->flags & RUN_PACKED)
        return !record->result.failed;
    return (run->has_row ||
            store_save_payload(store, record->id, PAYLOAD_REQUEST, &record->request, durable)) &&
           store_save_payload(store, record->id, PAYLOAD_RESULT, &record->result, durable);
}

bool journal_write_row(Database *database, void *context) {
    Run *run = context;
    run->record.shared = run->shared;
    return run->has_row ? runs_update(database, &run->record)
                        : runs_insert(run->runs->store, database, &run->record);
}

bool journal_update(Run *run) {
    return committer_apply(run->runs->store->committer, journal_write_row, run);
}

WriteResult journal_accept(Run *run) {
    Store *store = run->runs->store;
    WriteResult result = WRITE_FAILED;
    if (journal_save_payloads(run))
        result = run->record.flags & RUN_ASYNC ? store_apply_durably(store, journal_write_row, run)
                 : journal_update(run)         ? WRITE_DURABLE
                                               : WRITE_FAILED;
    if (result == WRITE_FAILED)
        payloads_discard(&store->payloads, run->record.id);
    run->has_row = result != WRITE_FAILED;
    return result;
}

static void name_model(Run *run, const char *reference) {
    Buffer *out = &run->record.result;
    const char *at = strchr(reference, '@');
    out->size = run->result_stem;
    if (at) {
        write_text(out, "model", reference);
        write_text_sized(out, "name", reference, (size_t)(at - reference));
        write_integer(out, "version", strtoll(at + 1, NULL, 10));
    } else {
        write_text(&run->execution.outcome.warnings, NULL, "a replay stores no model");
    }
    seal_result(run);
}

typedef struct {
    Run *run;
    Draft draft;
} Training;

static bool write_training(Database *database, void *context) {
    Training *training = context;
    return resource_store_insert(database, &training->draft) &&
           journal_write_row(database, training->run);
}

static void commit_training(Training *training, Call *call) {
    Run *run = training->run;
    char reference[2 * NAME_SIZE];
    snprintf(reference, sizeof reference, "%s@%lld", training->draft.name,
             (long long)training->draft.info.version);
    name_model(run, reference);
    WriteResult result = !journal_obstacle(run) && journal_save_payloads(run)
                             ? store_apply_durably(run->runs->store, write_training, training)
                             : WRITE_FAILED;
    resource_store_end(run->runs->resources, call, &training->draft, result);
}

bool journal_store_model(Run *run) {
    Outcome *outcome = &run->execution.outcome;
    if (run->record.flags & RUN_REPLAY) {
        name_model(run, buffer_text(&run->record.trained));
        return false;
    }
    Training training = {run,
                         {.type = &model_type,
                          .name = outcome->model_name,
                          .sharing = outcome->sharing,
                          .content_type = "application/json",
                          .query = "",
                          .body = &outcome->model}};
    Caller caller = {.resources = run->runs->resources->index,
                     .user = run->record.owner,
                     .writes_all = run->record.flags & RUN_BY_ADMIN};
    Call call;
    if (call_open(&call, &(Request){outcome->model.data, outcome->model.size, "", ""}, BODY_JSON,
                  &caller))
        training.draft.value = model_type.load(&call);
    if (training.draft.value && resource_store_begin(run->runs->resources, &call, &training.draft))
        commit_training(&training, &call);
    if (call.problem.status == STATUS_INVALID) {
        Problem cause = call.problem;
        call.problem = (Problem){0};
        call_fail(&call, STATUS_INVALID, "the training gave no usable model: %s", cause.detail);
    }
    outcome->problem = call.problem;
    call_close(&call);
    if (outcome->problem.status)
        journal_set_result(run, RUN_FAILED);
    return !outcome->problem.status;
}

RunAnswer journal_answer(RunRecord *record) {
    return (RunAnswer){.operation = operation_find(record->operation),
                       .id = record->id,
                       .status = record->status,
                       .reply_status = record->http_status,
                       .binary = record->flags & RUN_BINARY_RESULT,
                       .result = buffer_take(&record->result)};
}

RunAnswer journal_unlogged_answer(Run *run, const char *reason, bool take) {
    RunRecord *record = &run->record;
    const Buffer *warnings = &run->execution.outcome.warnings;
    RunAnswer answer = {.operation = run->operation,
                        .status = record->status,
                        .reply_status = record->http_status,
                        .binary = record->flags & RUN_BINARY_RESULT};
    if (take) {
        answer.result = buffer_take(&record->result);
        answer.result.size = run->result_stem;
    } else {
        buffer_append(&answer.result, record->result.data, run->result_stem);
    }
    char warning[sizeof(Problem){0}.detail];
    snprintf(warning, sizeof warning, "this %s was not logged%s%s",
             run->operation->control ? "step" : "run", take ? ": " : " yet: ", reason);
    buffer_append(&answer.warnings, warnings->data, warnings->size);
    write_text(&answer.warnings, NULL, warning);
    write_envelope(&answer.result, record, 0, &answer.warnings);
    return answer;
}

RunAnswer journal_refusal(Status status, const char *detail) {
    RunAnswer answer = {.status = RUN_FAILED, .reply_status = status};
    Problem problem = {.status = status};
    COPY_TEXT(problem.detail, detail);
    write_problem(&answer.result, &problem);
    write_object_end(&answer.result);
    return answer;
}
