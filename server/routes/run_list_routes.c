/* /v1/runs: listing and deleting many runs. */
#include "base/clock.h"
#include "server/routes/routes.h"
#include "server/routes/run_view.h"

enum {
    DEFAULT_PAGE = 50,
    MAX_PAGE = 1000
};

static RunFilter read_filter(Store *store, Call *call, const Field *query) {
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
        int64_t age_us = (int64_t)(field_number(age, 0, 1e9) * MICROSECONDS);
        int64_t bound = ids_before(&store->ids, clock_epoch_us() - age_us);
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
    run_settle(page->service, record);
    write_object(page->out, NULL);
    run_write_summary(page->service, page->out, record);
    write_object_end(page->out);
}

bool route_list_runs(Exchange *exchange, Call *call) {
    Store *store = exchange->service->store;
    const Field *query = call_fields(call, "operation status owner before older_than limit");
    RunFilter filter = read_filter(store, call, query);
    long limit = (long)field_integer_or(field_at(query, "limit"), DEFAULT_PAGE, 1, MAX_PAGE);
    if (!call_ok(call))
        return true;
    int64_t ids[MAX_PAGE + 1];
    long count = runs_list(store, &filter, ids, (size_t)limit + 1);
    Buffer *out = &call->reply;
    write_array(out, "runs");
    if (count < 0 || !runs_visit(store, ids, (size_t)(count > limit ? limit : count), write_listed,
                                 &(Page){exchange->service, out}))
        return !call_log_unreadable(call);
    write_array_end(out);
    write_text(out, "next",
               count > limit ? run_id_text(ids[limit - 1], (char[RUN_ID_SIZE]){0}) : NULL);
    write_object_end(out);
    return respond(exchange, STATUS_OK, JSON_TYPE, out) && respond_as_table(exchange, "runs");
}

bool route_delete_runs(Exchange *exchange, Call *call) {
    Service *service = exchange->service;
    const Field *query = call_fields(call, "operation status owner before older_than all");
    RunFilter filter = read_filter(service->store, call, query);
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
    while (deleted >= 0 && !service->runs.stopping &&
           (count = runs_list(service->store, &filter, ids, COUNT_OF(ids))) > 0) {
        deleted = runs_delete(service->store, ids, (size_t)count);
        total += deleted > 0 ? deleted : 0;
        filter.before = ids[count - 1];
    }
    store_shrink(service->store);
    if (deleted < 0)
        call_fail(call, STATUS_DISK_FULL,
                  "the deletion stopped after %lld runs: the disk is too full even to record it; "
                  "free a few megabytes, and send it again",
                  (long long)total);
    else if (count != 0)
        call_fail(call, service->runs.stopping ? STATUS_BUSY : STATUS_INTERNAL,
                  "the deletion stopped after %lld runs; send it again", (long long)total);
    write_integer(&call->reply, "deleted", total);
    return true;
}
