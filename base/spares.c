#include "base/spares.h"

#include "base/clock.h"

#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_SPARES = 128,
    LIFETIME_S = 10
};

typedef struct {
    void *block;
    size_t size;
    int64_t freed_us;
} Spare;

static struct {
    pthread_mutex_t lock;
    Spare list[MOST_SPARES]; /* oldest first */
    size_t count, bytes;
} spares = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Spare remove_locked(size_t index) {
    Spare *spare = &spares.list[index], removed = *spare;
    memmove(spare, spare + 1, (--spares.count - index) * sizeof *spare);
    spares.bytes -= removed.size;
    return removed;
}

size_t spares_prune(size_t room) {
    const int64_t expired_us = clock_steady_us() - LIFETIME_S * MICROSECONDS;
    for (size_t freed = 0;;) {
        pthread_mutex_lock(&spares.lock);
        bool prunes = spares.bytes > room || (spares.count && spares.list[0].freed_us < expired_us);
        Spare oldest = prunes ? remove_locked(0) : (Spare){0};
        pthread_mutex_unlock(&spares.lock);
        if (!prunes)
            return freed;
        free(oldest.block);
        freed += oldest.size;
    }
}

size_t spares_add(void *block, size_t room) {
    Spare spare = {block, malloc_usable_size(block), clock_steady_us()}, surplus = spare;
    if (spare.size <= room) {
        pthread_mutex_lock(&spares.lock);
        surplus = spares.count == MOST_SPARES ? remove_locked(0) : (Spare){0};
        spares.list[spares.count++] = spare;
        spares.bytes += spare.size;
        pthread_mutex_unlock(&spares.lock);
    }
    free(surplus.block);
    return surplus.size + spares_prune(room);
}

void *spares_take(size_t size) {
    size_t best = MOST_SPARES, best_size = 2 * size;
    pthread_mutex_lock(&spares.lock);
    for (size_t i = 0; i < spares.count; i++)
        if (spares.list[i].size >= size && spares.list[i].size <= best_size)
            best_size = spares.list[best = i].size;
    void *block = best < MOST_SPARES ? remove_locked(best).block : NULL;
    pthread_mutex_unlock(&spares.lock);
    return block;
}
