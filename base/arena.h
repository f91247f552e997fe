/* Memory that is given out piece by piece and freed all at once. Start from {.limit = bytes}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t room, used, limit;
    bool exhausted; /* an allocation has been refused */
} Arena;

/* Uninitialised and aligned to 16 bytes; NULL past the limit or when memory runs out. */
void *arena_alloc(Arena *arena, size_t size);
void arena_free(Arena *arena);
