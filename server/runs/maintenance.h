/* The thread for housekeeping, which goes round once a second. */
#pragma once

#include "server/runs/retention.h"

#include <semaphore.h>

typedef struct {
    Retention retention;
    pthread_t thread;
    sem_t end;
    bool started;
} Maintenance;

bool maintenance_start(Maintenance *maintenance, Runs *runs);
/* After the pools have stopped. */
void maintenance_stop(Maintenance *maintenance);
