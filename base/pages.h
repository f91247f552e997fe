/* malloc, realloc and free for blocks that may be large.
 *
 * Getting fresh pages from the kernel can cost a large request a third of its time. So large blocks
 * ask for huge pages and, once pages_keep has been called, the last few freed are kept for the next
 * request. They go as soon as a block is needed that none of them suits, so peak memory is as it
 * would be without them. Any thread may call any function. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `block` may be NULL. */
void *pages_resize(void *block, size_t size);
void pages_free(void *block);

/* From now on blocks are kept, and `first_kept` is called when there were none. NULL ends that. */
void pages_keep(void (*first_kept)(void *context), void *context);

/* Frees the blocks that have lain unused for a second. Returns whether any are still kept. */
bool pages_trim(void);
