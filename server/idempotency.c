#include "server/idempotency.h"

#include "server/router.h"
#include "server/run_end.h"
#include "server/service.h"

#include <sodium.h>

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
    } else if (!run_has_ended(first->status) || (client->prefers_async && !was_refused)) {
        respond_accepted(client, first->id, first->status);
    } else if (runs_load(store, first, PAYLOAD_RESULT)) {
        respond_run_id(client, first->id);
        respond_result(client, first);
    } else {
        respond_problem(client, STATUS_INTERNAL, "the first run's result could not be read");
    }
}

/* A run leaves the register only after its commit, so the first is in one place or both. */
bool idempotency_claim(Run *run) {
    Service *service = run->service;
    RunRecord *record = &run->record, stored = {0};
    Exchange *client = run->client;
    digest_request(record);
    pthread_mutex_lock(&service->runs.lock);
    Run *first = service->runs.first;
    while (first &&
           (strcmp(first->key, run->key) != 0 || strcmp(first->record.owner, record->owner) != 0))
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

void idempotency_release_repeats(Run *run) {
    Service *service = run->service;
    pthread_mutex_lock(&service->runs.lock);
    Exchange *repeat = run->repeats;
    run->repeats = NULL;
    pthread_mutex_unlock(&service->runs.lock);
    for (Exchange *next; repeat; repeat = next) {
        next = repeat->next;
        if (router_push(repeat, service->intake_lane))
            http_finish(service->http, repeat);
    }
}
