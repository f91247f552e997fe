/* /v1/runs: listing and deleting many runs. */
#include "base/clock.h"
#include "handlers/table/stamp.h"
#include "server/routes/routes.h"
#include "server/routes/run_view.h"

#include <math.h>

enum {
    DEFAULT_PAGE = 50,
    MAX_PAGE = 1000
};

#define FILTERS "operation status owner before older_than since until"

/* The least id that a run made at that time or later can have; 0 if no time is given. */
static int64_t read_time_as_id(Store *store, Field field) {
    if (!field_given(field))
        return 0;
    const char *text = field_text(field);
    double seconds = 0;
    if (!cell_instant((Span){text, text + strlen(text)}, &seconds, &(bool){false}))
        field_fail(field, "must be a time such as 2027-01-02T09:00:00Z, not '%.40s'", text);
    int64_t id = ids_before(&store->ids, llround(seconds * MICROSECONDS));
    return id > 1 ? id : 1;
}

static void narrow(RunFilter *filter, int64_t before) {
    if (before && (!filter->before || before < filter->before))
        filter->before = before;
}

/* As runs_list, less the ids below `least`. */
static long list_since(Store *store, const RunFilter *filter, int64_t least, int64_t *ids,
                       size_t limit) {
    long count = runs_list(store, filter, ids, limit);
    while (count > 0 && ids[count - 1] < least)
        count--;
    return count;
}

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
        narrow(&filter, ids_before(&store->ids, clock_epoch_us() - age_us));
    }
    narrow(&filter, read_time_as_id(store, field_at(query, "until")));
    return filter;
}

typedef struct {
    Service *service;
    Buffer *out;
    bool with_steps;
} Page;

static void write_listed(void *context, const RunRecord *record) {
    const Page *page = context;
    run_settle(page->service, record);
    write_object(page->out, NULL);
    run_write_summary(page->service, page->out, record);
    if (page->with_steps)
        run_write_step(page->service->store, page->out, record);
    write_object_end(page->out);
}

bool route_list_runs(Exchange *exchange, Call *call) {
    Store *store = exchange->service->store;
    const Field *query = call_fields(call, FILTERS " limit steps");
    RunFilter filter = read_filter(store, call, query);
    int64_t least = read_time_as_id(store, field_at(query, "since"));
    bool with_steps = field_bool_or(field_at(query, "steps"), false);
    long limit = (long)field_integer_or(field_at(query, "limit"), DEFAULT_PAGE, 1, MAX_PAGE);
    if (!call_ok(call))
        return true;
    if (with_steps)
        pool_step_aside();
    int64_t ids[MAX_PAGE + 1];
    long count = list_since(store, &filter, least, ids, (size_t)limit + 1);
    Buffer *out = &call->reply;
    write_array(out, "runs");
    if (count < 0 || !runs_visit(store, ids, (size_t)(count > limit ? limit : count), write_listed,
                                 &(Page){exchange->service, out, with_steps}))
        return !call_log_unreadable(call);
    write_array_end(out);
    write_text(out, "next",
               count > limit ? run_id_text(ids[limit - 1], (char[RUN_ID_SIZE]){0}) : NULL);
    write_object_end(out);
    return respond(exchange, STATUS_OK, JSON_TYPE, out) && respond_as_table(exchange, "runs");
}

bool route_delete_runs(Exchange *exchange, Call *call) {
    Service *service = exchange->service;
    const Field *query = call_fields(call, FILTERS " all");
    RunFilter filter = read_filter(service->store, call, query);
    int64_t least = read_time_as_id(service->store, field_at(query, "since"));
    bool all = field_bool_or(field_at(query, "all"), false);
    if (!all && !filter.operation && !filter.statuses && !filter.owner && !filter.before && !least)
        call_fail(call, STATUS_INVALID,
                  "say which runs to delete: operation, status, owner, before, older_than, "
                  "since, until, or all=true");
    if (!call_ok(call) || (filter.owner && !check_owner(exchange, call, filter.owner, "run")))
        return true;
    if (exchange->who.role != ROLE_ADMIN)
        filter.owner = exchange->who.user;

    int64_t ids[RUNS_DELETED_AT_ONCE], total = 0;
    long count = 0, deleted = 0;
    while (deleted >= 0 && !service->runs.stopping &&
           (count = list_since(service->store, &filter, least, ids, COUNT_OF(ids))) > 0) {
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
