/* The thread for housekeeping: retention, leftover files, and runs whose clients have gone.
 * It sleeps until woken, unless retention is on. */
#pragma once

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
} Maintenance;

bool maintenance_start(Service *service);
void maintenance_wake(Maintenance *maintenance);
void maintenance_stop(Maintenance *maintenance);
