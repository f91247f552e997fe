#include "base/budget.h"

#include "base/clock.h"
#include "base/spares.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define HUGE_PAGES_FROM (4 * MIB)

enum {
    WAIT_STEP_US = 5000,
    /* Waiters may hold what the others need, so only the first waits out its whole patience. */
    LATER_WAITER_US = 1000000
};

static struct {
    size_t limit;
    BudgetReclaim *reclaim;
    void *context;
    atomic_size_t used, waiters, freed_since_trim;
    _Atomic uint64_t shortages;
} budget = {.limit = SIZE_MAX};

static _Thread_local struct {
    int64_t patience_us;
    bool serves_robots;
} thread;

void budget_configure(size_t limit, BudgetReclaim *reclaim, void *context) {
    budget.limit = limit;
    budget.reclaim = reclaim;
    budget.context = context;
}

void budget_set_thread(int64_t patience_us, bool serves_robots) {
    thread.patience_us = patience_us;
    thread.serves_robots = serves_robots;
}

static bool try_reserve(size_t size, size_t limit) {
    do {
        for (size_t used = budget.used; used <= limit - size;)
            if (atomic_compare_exchange_weak(&budget.used, &used, used + size))
                return true;
    } while (budget.reclaim && budget.reclaim(budget.context));
    return false;
}

static bool await_room(size_t size, size_t limit) {
    int64_t patience_us =
        budget.waiters++ ? MIN(thread.patience_us, LATER_WAITER_US) : thread.patience_us;
    bool found = false;
    for (int64_t end_us = clock_steady_us() + patience_us; !found && clock_steady_us() < end_us;) {
        usleep(WAIT_STEP_US);
        found = try_reserve(size, limit);
    }
    budget.waiters--;
    budget.shortages += !found;
    return found;
}

/* Spares are not counted, so they may only take memory that is far from being needed. A process
 * without a budget, such as a sandboxed parser, cannot tell which that is. */
static size_t room_for_spares(void) {
    if (CHECKS_ADDRESSES || budget.limit == SIZE_MAX)
        return 0;
    size_t half = budget.limit / 2, used = budget.used;
    return MIN(half - MIN(half, used), budget.limit / 8);
}

/* malloc too keeps freed pages, and resident memory would count them on top of the budget. */
void budget_trim(void) {
    budget.freed_since_trim += spares_prune(room_for_spares());
    if (atomic_exchange(&budget.freed_since_trim, 0) > HUGE_PAGES_FROM)
        malloc_trim(0);
}

/* `held` bytes are counted already, for a block that grows by `size`. */
static bool reserve_more(size_t size, size_t held) {
    size_t limit = thread.serves_robots ? budget.limit : budget.limit / 8 * 7;
    if (size > limit || held > limit - size)
        return false;
    if (budget.freed_since_trim > budget.limit / 8 && thread.patience_us && !thread.serves_robots)
        budget_trim();
    bool reserved = try_reserve(size, limit) || await_room(size, limit);
    budget.freed_since_trim += spares_prune(room_for_spares());
    return reserved;
}

bool budget_reserve(size_t size) {
    return reserve_more(size, 0);
}

void budget_release(size_t size) {
    budget.used -= size;
}

size_t budget_size_of(const void *block) {
    return malloc_usable_size((void *)block);
}

/* Counts a block, or a failure to get one, in place of the bytes that were set aside for it. */
static void *settle(void *block, size_t set_aside) {
    size_t size = budget_size_of(block);
    budget.used += size - set_aside;
    /* Huge pages take fewer faults. The advice covers the whole mapping, so that realloc can still
     * move it without copying. */
    if (size >= HUGE_PAGES_FROM) {
        size_t offset = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - offset, size + offset, MADV_HUGEPAGE);
    }
    return block;
}

void *budget_realloc(void *block, size_t size) {
    size_t held = budget_size_of(block);
    if (block && size <= held)
        return block;
    size_t more = size > BUDGET_SMALL_BLOCK ? size - held : 0;
    if (more && !reserve_more(more, held))
        return NULL;
    void *spare = more ? spares_take(size) : NULL;
    if (spare) {
        if (block)
            memcpy(spare, block, held);
        budget_free(block);
        return settle(spare, more);
    }
    void *resized = realloc(block, MAX(size, 1));
    return settle(resized, resized ? held + more : more);
}

void *budget_malloc(size_t size) {
    return budget_realloc(NULL, size);
}

void *budget_calloc(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    size_t large = total > BUDGET_SMALL_BLOCK ? total : 0;
    if (large && !budget_reserve(large))
        return NULL;
    void *spare = large ? spares_take(total) : NULL;
    return settle(spare ? memset(spare, 0, total) : calloc(1, MAX(total, 1)), large);
}

void *budget_aligned_alloc(size_t alignment, size_t size) {
    size = roundup(size, alignment);
    size_t large = size > BUDGET_SMALL_BLOCK ? size : 0;
    return !large || budget_reserve(large) ? settle(aligned_alloc(alignment, size), large) : NULL;
}

void budget_free(void *block) {
    if (!block)
        return;
    size_t size = budget_size_of(block);
    budget.used -= size;
    if (size > BUDGET_SMALL_BLOCK)
        budget.freed_since_trim += spares_add(block, room_for_spares());
    else
        free(block);
}

size_t budget_limit(void) {
    return budget.limit;
}

size_t budget_used(void) {
    return budget.used;
}

uint64_t budget_shortages(void) {
    return budget.shortages;
}
