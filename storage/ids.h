/* The ids of runs and resource versions. They always rise, and each tells when it was made.
 *
 * An id is the time in microseconds plus the skew of its era. When the clock is set back, a new era
 * begins whose skew carries on from the last id, so later ids are still dated by the clock.
 * Any thread may call any function. */
#pragma once

#include "storage/commit.h"

#include <pthread.h>

/* Start from {.lock = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t lock;
    int64_t last;
    Buffer eras; /* oldest first; before the first there is no skew */
    size_t saved_eras;
} Ids;

void ids_load(Ids *ids, Database *database);
/* Stores the eras that have begun since the last call. For one thread at a time. */
void ids_save(Ids *ids, Committer *committer);
void ids_close(Ids *ids);

int64_t ids_next(Ids *ids);

/* When the id was made, in microseconds since 1970. */
int64_t ids_time_of(Ids *ids, int64_t id);

/* The bound below which every id was made before that time. */
int64_t ids_before(Ids *ids, int64_t epoch_us);
