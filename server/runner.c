#include "server/runner.h"

#include "base/clock.h"
#include "base/log.h"
#include "handlers/resource.h"
#include "server/idempotency.h"
#include "server/remote/remote.h"
#include "server/router.h"
#include "server/run_end.h"
#include "server/service.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    QUICK_COST_US = 2000,
    TINY_BODY = 4 * 1024,
    QUICK_BODY = 64 * 1024,     /* about a millisecond of parsing */
    CONTROL_BODY = 1024 * 1024, /* a step with a long inline path still must not wait */
    MAX_ATTEMPTS = 5,
    SUSPECT_ATTEMPTS = 2,
    SUSPECT_POLL_US = 20000,
};

static bool is_small(const Operation *operation, size_t size) {
    return size <= (operation->control ? CONTROL_BODY : QUICK_BODY);
}

static bool admit_cheap(void *context, double cost_us) {
    const Run *run = context;
    return !(run->record.flags & RUN_ASYNC) && cost_us <= QUICK_COST_US;
}

static void execute(Run *run, const Caller *caller) {
    Request request = run_request(&run->record);
    outcome_free(&run->outcome);
    outcome_execute(&run->outcome, run->operation, &request, caller, &run->supervision);
}

void runner_begin_attempt(Run *run) {
    RunRecord *record = &run->record;
    run->status = record->status = RUN_RUNNING;
    record->attempts++;
    record->wait_us = clock_epoch_us() - record->id;
    /* The attempt is counted before it begins, in case the process does not survive it. */
    if (run->has_row)
        committer_apply(run->service->store->committer, run_write_row, run);
}

static void attempt(Run *run) {
    *run->record.worker = *run->record.build = '\0';
    runner_begin_attempt(run);
    Caller caller = run_caller(run);
    caller.queued = true;
    run->supervision.helpers = run->service->long_lane;
    run->supervision.last_step_us = &run->service->last_step_us;
    execute(run, &caller);
}

/* False if the run is stopped first. */
static bool await_turn_as_suspect(Run *run) {
    while (pthread_mutex_trylock(&run->service->suspects) != 0) {
        if (run->supervision.stop)
            return false;
        usleep(SUSPECT_POLL_US);
    }
    return true;
}

static void run_long(Job *job) {
    Run *run = (Run *)job;
    Service *service = run->service;
    if (run->supervision.stop) {
        run_end(run);
        return;
    }
    if ((run->record.flags & RUN_ASYNC) &&
        !runs_load(service->store, &run->record, PAYLOAD_REQUEST)) {
        run_end_failed(run, STATUS_INTERNAL, "the stored request could not be read");
        return;
    }
    /* Runs that were under way at two crashes go one at a time, so that the one at fault does not
     * use up the attempts of the others. */
    bool suspect = run->record.attempts >= SUSPECT_ATTEMPTS;
    if (!suspect) {
        attempt(run);
    } else if (await_turn_as_suspect(run)) {
        attempt(run);
        pthread_mutex_unlock(&service->suspects);
    }
    run_end(run);
}

void runner_queue(Run *run) {
    if (run->service->stopping && (run->record.flags & RUN_ASYNC))
        supervision_stop(&run->supervision, STOP_SHUTDOWN);
    if (!run->supervision.stop && remote_take(run->service->remote, run))
        return;
    run->job.run = run_long;
    if (run->supervision.stop ||
        !lane_push(run->service->long_lane, &run->job, run->record.owner, SIZE_MAX)) {
        supervision_stop(&run->supervision, STOP_SHUTDOWN);
        run_end(run);
    }
}

void runner_requeue(Run *run, bool counts) {
    RunRecord *record = &run->record;
    record->attempts -= !counts;
    if (record->attempts >= MAX_ATTEMPTS) {
        run_end_failed(run, STATUS_INTERNAL,
                       "the server or worker went down during each attempt at this run, so it is "
                       "given up");
        return;
    }
    bool was_running = record->status == RUN_RUNNING;
    run->status = record->status = RUN_QUEUED;
    run->supervision.progress = 0;
    *record->worker = *record->build = '\0';
    if (was_running)
        committer_apply(run->service->store->committer, run_write_row, run);
    runner_queue(run);
}

/* Answers the client without making a run of its request. */
static void turn_away(Run *run, Status status, const char *detail) {
    Http *http = run->service->http;
    Exchange *client = run_take_client(run);
    respond_problem(client, status, "%s", detail);
    run_retire(run, RUN_FAILED);
    http_finish(http, client);
}

static bool log_as_queued(Run *run) {
    Store *store = run->service->store;
    const RunRecord *record = &run->record;
    bool async = record->flags & RUN_ASYNC;
    bool logged =
        store_has_room(store, record->request.size) &&
        payload_save(&store->payloads, record->id, PAYLOAD_REQUEST, &record->request, async) &&
        (async ? store_apply_durably(store, run_write_row, run)
               : committer_apply(store->committer, run_write_row, run));
    if (!logged)
        payloads_discard(&store->payloads, record->id);
    return logged;
}

static void enqueue(Job *job) {
    Run *run = (Run *)job;
    Service *service = run->service;
    RunRecord *record = &run->record;
    bool async = record->flags & RUN_ASYNC;
    if (lane_load(service->long_lane, record->owner).waiting +
            remote_waiting(service->remote, record->owner) >=
        (size_t)service->options->queue_limit) {
        turn_away(run, STATUS_BUSY, "too many of your runs are waiting (--queue-limit); try again");
        return;
    }
    /* From here on the pins vouch for access, so only those that the check gave may stay. */
    buffer_free(&record->pins);
    record->pins = buffer_take(&run->outcome.pins);
    run->sharing_unread = !run->outcome.deferred;
    run->shared = run->outcome.sharing == SHARING_SHARED;
    run_register(run);
    run->has_row = log_as_queued(run);
    if (!run->has_row && (async || *run->outcome.model_name)) {
        turn_away(run, STATUS_DISK_FULL, disk_full_detail);
        return;
    }
    outcome_free(&run->outcome);
    /* Only a committed row keeps a deletion from purging the run's inputs. */
    if (resource_pins_any_deleted(service->library.catalog, buffer_text(&record->pins))) {
        run_end_failed(run, STATUS_NOT_FOUND, "a resource that the request names was just deleted");
    } else if (async) {
        Exchange *client = run_take_client(run);
        respond_accepted(client, record->id, RUN_QUEUED);
        buffer_free(&record->request);
        idempotency_release_repeats(run);
        runner_queue(run);
        http_finish(service->http, client);
    } else {
        runner_queue(run);
    }
}

static void move_to(Run *run, Lane *lane, void (*next)(Job *job)) {
    run->job.run = next;
    if (!lane_push(lane, &run->job, run->record.owner, SIZE_MAX))
        next(&run->job);
}

/* Checks the request, and answers it too if the caller admits it. False if it was deferred. */
static bool try_here(Run *run, bool (*admit)(void *context, double cost_us), bool must_not_load) {
    Caller caller = run_caller(run);
    caller.admit = admit;
    caller.context = run;
    caller.must_not_load = must_not_load;
    execute(run, &caller);
    if (run->outcome.deferred)
        return false;
    run->record.attempts = 1;
    run_end(run);
    return true;
}

static void take_slow_step(Job *job) {
    run_register((Run *)job);
    try_here((Run *)job, NULL, false);
}

static void take_in_slowly(Job *job) {
    Run *run = (Run *)job;
    const RunRecord *record = &run->record;
    Service *service = run->service;
    LaneLoad load = lane_load(service->long_lane, NULL);
    /* A large request that need not wait is read once, by the worker that answers it. */
    bool starts_at_once = !is_small(run->operation, record->request.size) &&
                          !(record->flags & RUN_ASYNC) && !record->pins.size &&
                          load.running + load.waiting < (size_t)service->options->workers;
    if (starts_at_once || !try_here(run, admit_cheap, false))
        enqueue(job);
}

static void take_in_quickly(Job *job) {
    Run *run = (Run *)job;
    Service *service = run->service;
    if (try_here(run, admit_cheap, true))
        return;
    if (run->operation->control && !(run->record.flags & RUN_ASYNC))
        move_to(run, service->slow_step_lane, take_slow_step);
    else if (run->outcome.awaits_load)
        move_to(run, service->intake_lane, take_in_slowly);
    else /* queuing waits for a commit, which is no work for the quick lane */
        move_to(run, service->service_lane, enqueue);
}

/* `record` brings the request, and is taken over. */
static void start(Exchange *client, const Operation *operation, RunRecord *record) {
    Service *service = client->service;
    record->id = store_new_id(service->store);
    record->flags = (client->prefers_async ? RUN_ASYNC : 0) |
                    (client->who.role == ROLE_ADMIN ? RUN_BY_ADMIN : 0);
    COPY_TEXT(record->owner, client->who.user);
    COPY_TEXT(record->operation, operation->name);
    COPY_TEXT(record->key, client->idempotency_key);
    bool whole = !record->request.failed && !record->query.failed && !record->content_type.failed;
    Run *run = run_create(service, operation, record);
    if (!run || !whole) {
        run_release(run);
        respond_problem(client, STATUS_BUSY, "the server is out of memory; try again");
        http_finish(service->http, client);
        return;
    }
    run->client = client;
    if (operation->control)
        service->last_step_us = run->arrived_us;
    if (*run->key && !idempotency_claim(run))
        return;
    if (is_small(operation, run->record.request.size))
        take_in_quickly(&run->job);
    else
        take_in_slowly(&run->job);
}

static void start_requested(Job *job) {
    Exchange *client = (Exchange *)job;
    RunRecord record = {.request = buffer_take(&client->body)};
    if (client->query.size)
        buffer_append(&record.query, client->query.data, client->query.size);
    if (body_type_of(client->content_type) != BODY_JSON)
        buffer_append_text(&record.content_type, client->content_type);
    start(client, client->operation, &record);
}

void runner_replay(Exchange *exchange, RunRecord *original) {
    RunRecord record = {.pins = buffer_take(&original->pins),
                        .content_type = buffer_take(&original->content_type),
                        .query = buffer_take(&original->query),
                        .request = buffer_take(&original->request)};
    start(exchange, operation_find(original->operation), &record);
}

bool runner_submit(Exchange *exchange) {
    Service *service = exchange->service;
    /* With nothing else under way, handing a tiny request over would cost more than answering it.
     */
    if (exchange->body.size <= TINY_BODY && !exchange->prefers_async &&
        !*exchange->idempotency_key && !http_load(service->http).unanswered) {
        start_requested(&exchange->job);
        return false;
    }
    Lane *lane = !is_small(exchange->operation, exchange->body.size) ? service->intake_lane
                 : exchange->prefers_async                           ? service->service_lane
                                                                     : service->quick_lane;
    exchange->job.run = start_requested;
    return router_push(exchange, lane);
}

static bool recover(Service *service, int64_t id) {
    RunRecord record;
    const Operation *operation = runs_find(service->store, id, &record) == LOOKUP_FOUND
                                     ? operation_find(record.operation)
                                     : NULL;
    Run *run = run_create(service, operation, &record);
    if (!run || !operation) {
        run_release(run);
        return log_error("cannot resume run %lld", (long long)id);
    }
    run->has_row = true;
    run_register(run);
    if (record.flags & RUN_ASYNC)
        runner_requeue(run, true);
    else
        run_end_failed(run, STATUS_BUSY, server_stopped_detail);
    return true;
}

bool runner_recover(Service *service) {
    int64_t ids[256], after = 0;
    long count, total = 0;
    while ((count = runs_list_unfinished(service->store, after, ids, COUNT_OF(ids))) > 0) {
        for (long i = 0; i < count; i++)
            total += recover(service, ids[i]);
        after = ids[count - 1];
    }
    if (total)
        log_event("runs taken up from the last start: %ld", total);
    return count == 0;
}

void runner_stop(Run *run, Stop reason) {
    supervision_stop(&run->supervision, reason);
    if (lane_remove(run->service->long_lane, &run->job) ||
        remote_withdraw(run->service->remote, run))
        run_end(run);
}

void runner_stop_each(Service *service, bool (*picks)(const Run *run), Stop reason) {
    for (;;) {
        pthread_mutex_lock(&service->runs.lock);
        Run *run = service->runs.first;
        while (run && (run->supervision.stop || !picks(run)))
            run = run->next;
        if (run)
            run->references++;
        pthread_mutex_unlock(&service->runs.lock);
        if (!run)
            return;
        runner_stop(run, reason);
        run_release(run);
    }
}
