/* Large blocks from malloc that were freed lately, kept for the next request of a like size. Fresh
 * pages from the kernel would cost a large request a third of its time. Any thread may call. */
#pragma once

#include <stddef.h>

/* Frees those that have lain unused for ten seconds, and the oldest others beyond `room` bytes.
 * Returns how many bytes that was. */
size_t spares_prune(size_t room);

/* Takes over the block, and then prunes. */
size_t spares_add(void *block, size_t room);

/* The smallest block of `size` bytes up to twice as many, now the caller's; or NULL. */
void *spares_take(size_t size);
