/* Advice to the kernel about large allocations. */
#pragma once

#include "base/common.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Faults on small pages would take a third of a large request's time. Covers all of a block from
 * malloc, so that realloc can still move it without copying. */
static inline void pages_prefer_huge(void *block) {
    size_t size = malloc_usable_size(block);
    if (size < 4 * MIB)
        return;
    size_t offset = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - offset, size + offset, MADV_HUGEPAGE);
}
