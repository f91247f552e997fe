#include "base/arena.h"

#include "base/budget.h"

#include <stdalign.h>
#include <sys/param.h>

enum {
    ALIGNMENT = 16
};

struct ArenaBlock {
    ArenaBlock *previous;
    alignas(ALIGNMENT) char bytes[];
};

static char *add_block(Arena *arena, size_t size) {
    ArenaBlock *block =
        size <= arena->limit - arena->used ? budget_malloc(sizeof *block + size) : NULL;
    if (!block) {
        arena->exhausted = true;
        return NULL;
    }

    block->previous = arena->blocks;
    arena->blocks = block;
    arena->used += size;
    return block->bytes;
}

/* Shared blocks grow with the arena, so that the budget sees a large arena as large blocks. */
void *arena_alloc(Arena *arena, size_t size) {
    if (CHECKS_ADDRESSES || size > arena->limit)
        return add_block(arena, size);
    size = size ? roundup(size, ALIGNMENT) : ALIGNMENT;
    if (size > arena->room) {
        size_t block_size = MIN(MAX(arena->used / 4, 32 * KIB), 8 * MIB);
        if (size >= block_size / 4)
            return add_block(arena, size);
        char *bytes = add_block(arena, block_size);
        if (!bytes)
            return NULL;
        arena->next = bytes;
        arena->room = block_size;
    }
    arena->next += size;
    arena->room -= size;
    return arena->next - size;
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        budget_free(block);
    }
    *arena = (Arena){.limit = arena->limit};
}
