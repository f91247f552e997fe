#include "base/arena.h"

#include "base/pages.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 16
};

/* AddressSanitizer sees an overrun only when each piece is a block of its own. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
static const size_t shared_block_size = 0;
#else
static const size_t shared_block_size = 32768;
#endif

struct ArenaBlock {
    ArenaBlock *previous;
    alignas(ALIGNMENT) char bytes[];
};

static char *add_block(Arena *arena, size_t size) {
    ArenaBlock *block =
        size <= arena->limit - arena->used ? pages_resize(NULL, sizeof *block + size) : NULL;
    if (!block) {
        arena->exhausted = true;
        return NULL;
    }

    block->previous = arena->blocks;
    arena->blocks = block;
    arena->used += size;
    return block->bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size >= shared_block_size / 8)
        return add_block(arena, size);
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (size > arena->room) {
        char *bytes = add_block(arena, shared_block_size);
        if (!bytes)
            return NULL;
        arena->next = bytes;
        arena->room = shared_block_size;
    }
    arena->next += size;
    arena->room -= size;
    return arena->next - size;
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        pages_free(block);
    }
    *arena = (Arena){.limit = arena->limit};
}
