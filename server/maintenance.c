#include "server/maintenance.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/pages.h"
#include "server/run_end.h"
#include "server/runner.h"
#include "server/service.h"

#include <sys/param.h>

enum {
    POLL_INTERVAL_S = 1,
    REPORT_INTERVAL_S = 3600,
    SIZE_SLICE = 20
};

/* A client with an Idempotency-Key is expected to come back for the answer. */
static bool is_abandoned(const Run *run) {
    return run->client && run->client->abandoned && !*run->key;
}

static long delete_oldest(Service *service, int64_t before, size_t most) {
    int64_t ids[RUNS_DELETED_AT_ONCE];
    long count = service->stopping ? 0 : runs_list_oldest(service->store, before, ids, most);
    return count > 0 ? runs_delete(service->store, ids, (size_t)count) : 0;
}

static long enforce_retention(Service *service) {
    const Options *options = service->options;
    int64_t cutoff = clock_epoch_us() - options->keep_age * MICROSECONDS;
    long total = 0, deleted;
    while (options->keep_age &&
           (deleted = delete_oldest(service, cutoff, RUNS_DELETED_AT_ONCE)) > 0)
        total += deleted;
    /* Slices grow from one run, so that little more goes than has to. */
    for (size_t slice = 1; options->keep_size &&
                           store_run_bytes(service->store) > options->keep_size &&
                           (deleted = delete_oldest(service, INT64_MAX, slice)) > 0;) {
        total += deleted;
        slice = MIN(1 + (size_t)total / SIZE_SLICE, RUNS_DELETED_AT_ONCE);
    }
    if (total)
        store_shrink(service->store);
    return total;
}

static void push_parked(Maintenance *maintenance, Job *run) {
    Job *newest = maintenance->parked;
    do
        run->next = newest;
    while (!atomic_compare_exchange_weak(&maintenance->parked, &newest, run));
}

void maintenance_park(Maintenance *maintenance, Job *run) {
    push_parked(maintenance, run);
    maintenance_wake(maintenance);
}

static void retry_parked(Service *service) {
    for (Job *run = atomic_exchange(&service->maintenance.parked, NULL), *next; run; run = next) {
        next = run->next;
        if (!run_end_retry((Run *)run, service->stopping))
            push_parked(&service->maintenance, run);
    }
}

static void wake(void *maintenance) {
    maintenance_wake(maintenance);
}

static void *maintain(void *argument) {
    Service *service = argument;
    Maintenance *maintenance = &service->maintenance;
    bool retains = service->options->keep_age || service->options->keep_size;
    long unreported = 0;
    time_t reported_at = 0;
    pthread_setname_np(pthread_self(), "maintenance");
    pages_keep(wake, maintenance);
    store_sweep(service->store);
    while (!maintenance->ending) {
        runner_stop_each(service, is_abandoned, STOP_CLIENT_LEFT);
        retry_parked(service);
        library_purge(&service->library);
        bool files_left = payloads_retry(&service->store->payloads);
        unreported += enforce_retention(service);
        time_t now = time(NULL);
        if (unreported && now - reported_at >= REPORT_INTERVAL_S) {
            log_event("runs deleted by retention: %ld", unreported);
            unreported = 0;
            reported_at = now;
        }
        if (pages_trim() || retains || files_left || maintenance->parked)
            sem_timedwait(&maintenance->wake,
                          &(struct timespec){.tv_sec = now + 1 + POLL_INTERVAL_S});
        else
            sem_wait(&maintenance->wake);
    }
    retry_parked(service);
    pages_keep(NULL, NULL);
    return NULL;
}

bool maintenance_start(Service *service) {
    Maintenance *maintenance = &service->maintenance;
    maintenance->started = sem_init(&maintenance->wake, 0, 0) == 0 &&
                           pthread_create(&maintenance->thread, NULL, maintain, service) == 0;
    return maintenance->started;
}

void maintenance_wake(Maintenance *maintenance) {
    sem_post(&maintenance->wake);
}

void maintenance_stop(Maintenance *maintenance) {
    if (!maintenance->started)
        return;
    maintenance->ending = true;
    maintenance_wake(maintenance);
    pthread_join(maintenance->thread, NULL);
}
