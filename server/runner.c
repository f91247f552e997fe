#include "server/runner.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/remote/remote.h"
#include "server/router.h"
#include "server/run_end.h"
#include "server/service.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    QUICK_COST_US = 2000,
    QUICK_BODY = 64 * 1024,     /* about a millisecond of parsing */
    CONTROL_BODY = 1024 * 1024, /* a step with a long inline path still must not wait */
    MAX_ATTEMPTS = 5,
    SUSPECT_ATTEMPTS = 2,
};

static bool is_small(const Operation *operation, size_t size) {
    return size <= (operation->control ? CONTROL_BODY : QUICK_BODY);
}

static bool admit_cheap(void *context, double cost_us) {
    const Run *run = context;
    return !(run->record.flags & RUN_ASYNC) &&
           (cost_us <= QUICK_COST_US || run->operation->control);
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
    execute(run, &caller);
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
    if (suspect)
        pthread_mutex_lock(&service->suspects);
    attempt(run);
    if (suspect)
        pthread_mutex_unlock(&service->suspects);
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
    if (run->outcome.pins.size && !record->pins.size)
        record->pins = buffer_take(&run->outcome.pins);
    run->shared = run->outcome.sharing == SHARING_SHARED;
    run_register(run);
    run->has_row = log_as_queued(run);
    if (!run->has_row && (async || *run->outcome.model_name)) {
        turn_away(run, STATUS_DISK_FULL, disk_full_detail);
        return;
    }
    outcome_free(&run->outcome);
    if (async) {
        Exchange *client = run_take_client(run);
        respond_accepted(client, record->id, RUN_QUEUED);
        buffer_free(&record->request);
        runner_retry_repeats(run);
        runner_queue(run);
        http_finish(service->http, client);
    } else {
        runner_queue(run);
    }
}

/* Checks the request, and answers it too if that is cheap. */
static void take_in(Run *run) {
    bool async = run->record.flags & RUN_ASYNC;
    if (!async && !is_small(run->operation, run->record.request.size)) {
        enqueue(&run->job);
        return;
    }
    Caller caller = run_caller(run);
    caller.admit = admit_cheap;
    caller.context = run;
    caller.loads_in_place = async || run->operation->control;
    execute(run, &caller);
    if (!run->outcome.deferred) {
        run->record.attempts = 1;
        run_end(run);
        return;
    }
    /* Queuing waits for a commit, which is no work for the quick lane. */
    run->job.run = enqueue;
    if (async || !lane_push(run->service->service_lane, &run->job, run->record.owner, SIZE_MAX))
        enqueue(&run->job);
}

static void digest_request(RunRecord *record) {
    const char *const parts[] = {record->operation, buffer_text(&record->content_type),
                                 buffer_text(&record->query)};
    unsigned char digest[DIGEST_SIZE / 2];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof digest);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        crypto_generichash_update(&state, (const unsigned char *)parts[i], strlen(parts[i]) + 1);
    crypto_generichash_update(&state, (const unsigned char *)buffer_text(&record->request),
                              record->request.size);
    crypto_generichash_final(&state, digest, sizeof digest);
    sodium_bin2hex(record->digest, sizeof record->digest, digest, sizeof digest);
}

static void refuse_other_request(Exchange *client) {
    respond_problem(client, STATUS_INVALID,
                    "this Idempotency-Key was first sent with another request; use a new key");
}

static void answer_from_log(Exchange *client, const RunRecord *repeat, RunRecord *first) {
    Store *store = client->service->store;
    bool was_refused = first->status == RUN_FAILED && first->wait_us == 0; /* never queued */
    if (strcmp(first->digest, repeat->digest) != 0) {
        refuse_other_request(client);
    } else if (first->status < RUN_SUCCEEDED || (client->prefers_async && !was_refused)) {
        respond_accepted(client, first->id, first->status);
    } else if (runs_load(store, first, PAYLOAD_RESULT)) {
        respond_header(client, "Run-Id", run_id_text(first->id, (char[RUN_ID_SIZE]){0}));
        respond_result(client, first);
    } else {
        respond_problem(client, STATUS_INTERNAL, "the first run's result could not be read");
    }
}

/* Registers the run as the first with its key, or deals with its client as a repeat and returns
 * false. A run leaves the register only after its commit, so the first is in one place or both. */
static bool claim_key(Run *run) {
    Service *service = run->service;
    RunRecord *record = &run->record, stored = {0};
    Exchange *client = run->client;
    digest_request(record);
    pthread_mutex_lock(&service->runs.lock);
    Run *first = service->runs.first;
    while (first && (strcmp(first->key, run->key) || strcmp(first->record.owner, record->owner)))
        first = first->next;
    Lookup lookup =
        first ? LOOKUP_FOUND : runs_find_by_key(service->store, record->owner, run->key, &stored);
    if (lookup == LOOKUP_MISSING) {
        run_register_locked(run);
    } else if (first && strcmp(first->record.digest, record->digest) != 0) {
        refuse_other_request(client);
    } else if (first && first->has_row && client->prefers_async) {
        respond_accepted(client, first->record.id, first->status);
    } else if (first) {
        client->body = buffer_take(&record->request);
        client->next = first->repeats;
        first->repeats = client;
        client = NULL;
    }
    pthread_mutex_unlock(&service->runs.lock);
    if (lookup == LOOKUP_MISSING)
        return true;

    if (lookup == LOOKUP_FAILED)
        respond_problem(client, STATUS_INTERNAL, "the run log could not be read");
    else if (!first)
        answer_from_log(client, record, &stored);
    run_record_free(&stored);
    run_release(run);
    if (client)
        http_finish(service->http, client);
    return false;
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
    if (!*run->key || claim_key(run))
        take_in(run);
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
    bool quick = !exchange->prefers_async && is_small(exchange->operation, exchange->body.size);
    exchange->job.run = start_requested;
    return router_push(exchange, quick ? service->quick_lane : service->service_lane);
}

void runner_retry_repeats(Run *run) {
    Service *service = run->service;
    pthread_mutex_lock(&service->runs.lock);
    Exchange *repeat = run->repeats;
    run->repeats = NULL;
    pthread_mutex_unlock(&service->runs.lock);
    for (Exchange *next; repeat; repeat = next) {
        next = repeat->next;
        if (router_push(repeat, service->service_lane))
            http_finish(service->http, repeat);
    }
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
        run_end_failed(run, STATUS_BUSY, "the server stopped first; send it again");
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
