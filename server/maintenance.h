/* The thread for housekeeping: retention, leftover files, runs whose clients have gone, and
 * runs whose ending found the disk full. It sleeps until woken, unless it has work to come back to.
 */
#pragma once

#include "server/lane.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct Service Service;

typedef struct {
    pthread_t thread;
    sem_t wake;
    bool started;
    atomic_bool ending;
    _Atomic(Job *) parked; /* runs */
} Maintenance;

bool maintenance_start(Service *service);
void maintenance_wake(Maintenance *maintenance);
/* Takes over a run, for run_end_retry. */
void maintenance_park(Maintenance *maintenance, Job *run);
void maintenance_stop(Maintenance *maintenance);
