#include "server/runs/runner.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/runs/states.h"

enum {
    MOST_THREADS = 256
};

bool runs_start(Runs *runs) {
    pthread_mutex_init(&runs->lock, NULL);
    pthread_mutex_init(&runs->suspects, NULL);
    pthread_cond_init(&runs->run_ended, NULL);
    runs->control = pool_start((PoolSettings){"control", MOST_THREADS, 0, 0, true});
    runs->requests =
        pool_start((PoolSettings){"requests", MOST_THREADS, 3, 5 * MICROSECONDS, false});
    runs->batch = pool_start(
        (PoolSettings){"batch", (size_t)runs->settings->workers, 8, 5 * MICROSECONDS, false});
    return (runs->control && runs->requests && runs->batch) ||
           log_error("cannot start the threads");
}

bool runs_recover(Runs *runs) {
    int64_t ids[256], after = 0;
    long count, total = 0;
    while ((count = runs_list_unfinished(runs->store, after, ids, COUNT_OF(ids))) > 0) {
        for (long i = 0; i < count; i++)
            total += run_resume(runs, ids[i]);
        after = ids[count - 1];
    }
    if (total)
        log_event("runs taken up from the last start: %ld", total);
    return count == 0;
}

static void stop_each(Runs *runs, bool (*picks)(const Run *, const void *), const void *context,
                      StopReason reason) {
    for (Run *run; (run = run_pick(runs, picks, context)); run_release(run))
        run_stop(run, reason);
}

static bool is_drained(const Run *run, const void *all) {
    return !run_stop_reason(run) && (*(const bool *)all || !run->client.answer);
}

void runs_drain(Runs *runs, bool all) {
    runs->stopping = true;
    stop_each(runs, is_drained, &all, STOP_SHUTDOWN);
}

/* A client with an Idempotency-Key is expected to come back for the answer. */
static bool is_abandoned(const Run *run, const void *context) {
    (void)context;
    return !run_stop_reason(run) && run->client.answer && *run->client.has_left && !*run->key;
}

void runs_tend(Runs *runs) {
    stop_each(runs, is_abandoned, NULL, STOP_CLIENT_LEFT);
    runs_retry_rows(runs);
}

void runs_stop(Runs *runs) {
    pool_stop(runs->control);
    pool_stop(runs->requests);
    pool_stop(runs->batch);
}

void runs_destroy(Runs *runs) {
    pool_destroy(runs->control);
    pool_destroy(runs->requests);
    pool_destroy(runs->batch);
}
