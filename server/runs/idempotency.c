#include "server/runs/idempotency.h"

#include "server/runs/journal.h"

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

static RunAnswer refuse_other_request(void) {
    return journal_refusal(
        STATUS_INVALID, "this Idempotency-Key was first sent with another request; use a new key");
}

static RunAnswer accepted_as(int64_t id, RunStatus status) {
    return (RunAnswer){.id = id, .status = status, .reply_status = STATUS_ACCEPTED};
}

static RunAnswer answer_from_log(Store *store, const RunRecord *repeat, RunRecord *first) {
    bool was_refused = first->status == RUN_FAILED && first->wait_us == 0; /* never queued */
    if (strcmp(first->digest, repeat->digest) != 0)
        return refuse_other_request();
    if (!run_has_ended(first->status) || ((repeat->flags & RUN_ASYNC) && !was_refused))
        return accepted_as(first->id, first->status);
    if (runs_load(store, first, PAYLOAD_RESULT))
        return journal_answer(first);
    return journal_refusal(first->result.failed ? STATUS_BUSY : STATUS_INTERNAL,
                           "the first run's result could not be read");
}

/* Hold the lock. */
static KeyVerdict follow(Run *run, Run *first, RunAnswer *answer) {
    if (first->has_row && strcmp(first->record.digest, run->record.digest) != 0) {
        *answer = refuse_other_request();
    } else if (first->has_row && (run->record.flags & RUN_ASYNC)) {
        *answer = accepted_as(first->record.id, first->status);
    } else {
        run->job.next = (Job *)first->repeats;
        first->repeats = run;
        return KEY_WAITS;
    }
    return KEY_ANSWERS;
}

/* A run is unregistered only after its commit, so an earlier one with this key is found in memory
 * or in the log. */
KeyVerdict idempotency_claim(Run *run, RunAnswer *answer) {
    Runs *runs = run->runs;
    RunRecord *record = &run->record, stored;
    digest_request(record);
    pthread_mutex_lock(&runs->lock);
    Run *first = runs->first;
    while (first &&
           (strcmp(first->key, run->key) != 0 || strcmp(first->record.owner, record->owner) != 0))
        first = first->next;
    KeyVerdict verdict = first ? follow(run, first, answer) : KEY_IS_NEW;
    if (!first)
        run_register_locked(run);
    pthread_mutex_unlock(&runs->lock);
    if (first)
        return verdict;

    Lookup lookup = runs_find_by_key(runs->store, record->owner, run->key, &stored);
    if (lookup == LOOKUP_FOUND)
        *answer = answer_from_log(runs->store, record, &stored);
    else if (lookup == LOOKUP_FAILED)
        *answer = journal_refusal(STATUS_INTERNAL, "the run log could not be read");
    run_record_free(&stored);
    return lookup == LOOKUP_MISSING ? KEY_IS_NEW : KEY_ANSWERS;
}
