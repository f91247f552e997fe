#include "server/runs/maintenance.h"

#include "base/budget.h"
#include "base/log.h"
#include "server/runs/runner.h"

/* False once told to end. */
static bool wait_a_second(Maintenance *maintenance) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec++;
    return sem_clockwait(&maintenance->end, CLOCK_MONOTONIC, &until) != 0;
}

static void *maintain(void *argument) {
    Maintenance *maintenance = argument;
    Runs *runs = maintenance->retention.runs;
    pthread_setname_np(pthread_self(), "maintenance");
    store_sweep(runs->store);
    do {
        runs_tend(runs);
        store_tend(runs->store);
        resource_store_purge(runs->resources);
        retention_enforce(&maintenance->retention);
        budget_trim();
    } while (wait_a_second(maintenance));
    return NULL;
}

bool maintenance_start(Maintenance *maintenance, Runs *runs) {
    maintenance->retention.runs = runs;
    maintenance->started = sem_init(&maintenance->end, 0, 0) == 0 &&
                           pthread_create(&maintenance->thread, NULL, maintain, maintenance) == 0;
    return maintenance->started || log_error("cannot start the threads");
}

void maintenance_stop(Maintenance *maintenance) {
    if (!maintenance->started)
        return;
    sem_post(&maintenance->end);
    pthread_join(maintenance->thread, NULL);
    runs_tend(maintenance->retention.runs);
}
