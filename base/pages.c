#include "base/pages.h"

#include "base/clock.h"
#include "base/common.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE (4 * MIB)
#define KEPT_LIMIT (256 * MIB)

enum {
    KEPT_COUNT = 4
};

static struct {
    pthread_mutex_t lock;
    void *blocks[KEPT_COUNT];
    size_t count, bytes;
    int64_t last_use_us;
    void (*first_kept)(void *context);
    void *context;
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Entered with the lock held; frees after releasing it. */
static void unlock_and_free_all(void) {
    void *blocks[KEPT_COUNT];
    size_t count = kept.count;
    memcpy(blocks, kept.blocks, sizeof blocks);
    kept.count = kept.bytes = 0;
    pthread_mutex_unlock(&kept.lock);
    while (count)
        free(blocks[--count]);
}

static void *reuse(size_t size) {
    pthread_mutex_lock(&kept.lock);
    for (size_t i = 0; i < kept.count; i++) {
        void *block = kept.blocks[i];
        size_t room = malloc_usable_size(block);
        if (room >= size && room - size <= size / 4) {
            kept.blocks[i] = kept.blocks[--kept.count];
            kept.bytes -= room;
            pthread_mutex_unlock(&kept.lock);
            return block;
        }
    }
    unlock_and_free_all();
    return NULL;
}

void *pages_resize(void *block, size_t size) {
    if (size < LARGE)
        return realloc(block, size);
    size_t held = malloc_usable_size(block);
    void *resized = held < LARGE ? reuse(size) : NULL;
    if (resized) {
        if (block)
            memcpy(resized, block, held);
        free(block);
    } else if ((resized = realloc(block, size))) {
        /* The advice covers the whole mapping, so that realloc can still move it without copying.
         */
        size_t offset = (uintptr_t)resized % (size_t)getpagesize();
        madvise((char *)resized - offset, malloc_usable_size(resized) + offset, MADV_HUGEPAGE);
    }
    return resized;
}

void pages_free(void *block) {
    size_t size = malloc_usable_size(block);
    if (size >= LARGE) {
        pthread_mutex_lock(&kept.lock);
        if (kept.first_kept && kept.count < KEPT_COUNT && kept.bytes + size <= KEPT_LIMIT) {
            if (!kept.count)
                kept.first_kept(kept.context);
            kept.blocks[kept.count++] = block;
            kept.bytes += size;
            kept.last_use_us = clock_steady_us();
            block = NULL;
        }
        pthread_mutex_unlock(&kept.lock);
    }
    free(block);
}

void pages_keep(void (*first_kept)(void *context), void *context) {
    pthread_mutex_lock(&kept.lock);
    kept.first_kept = first_kept;
    kept.context = context;
    unlock_and_free_all();
}

bool pages_trim(void) {
    pthread_mutex_lock(&kept.lock);
    bool in_use = kept.count && clock_steady_us() - kept.last_use_us < MICROSECONDS;
    if (in_use)
        pthread_mutex_unlock(&kept.lock);
    else
        unlock_and_free_all();
    return in_use;
}
