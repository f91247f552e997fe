/* The process's memory budget (--memory): malloc, realloc and free, counted against one limit.
 * Buffers, arenas and the solvers' workspaces all come from here. Any thread may call any function.
 *
 * A small block is never refused, so health checks and control steps always get through; their
 * number is bounded by the connections and the threads. A large block that does not fit first makes
 * the cache give way, then waits as long as its thread may, and is then refused. */
#pragma once

#include "base/common.h"

#include <stdbool.h>
#include <stdint.h>

#define BUDGET_SMALL_BLOCK (128 * KIB)

/* As their namesakes, but a block never shrinks, and must go back to budget_free. */
void *budget_malloc(size_t size);
void *budget_calloc(size_t count, size_t size);
void *budget_realloc(void *block, size_t size);
void *budget_aligned_alloc(size_t alignment, size_t size);
void budget_free(void *block);

/* What a block is counted as; 0 for NULL. */
size_t budget_size_of(const void *block);

/* For memory that a library or a child process takes by itself. False if there is no room. */
bool budget_reserve(size_t size);
void budget_release(size_t size);

/* Frees something that is only cached; false if nothing is left. It must not allocate. */
typedef bool BudgetReclaim(void *context);

/* Before any other thread starts. Until then there is no limit. `reclaim` may be NULL. */
void budget_configure(size_t limit, BudgetReclaim *reclaim, void *context);

/* How this thread's large blocks are treated from now on. At first they do not wait. Only a thread
 * that `serves_robots` may take the last eighth of the budget. */
void budget_set_thread(int64_t patience_us, bool serves_robots);

size_t budget_limit(void);
size_t budget_used(void);

/* Counts the refusals of blocks that would have fitted on their own. */
uint64_t budget_shortages(void);

/* About once a second: gives the kernel the pages of freed blocks that have not been reused. */
void budget_trim(void);
