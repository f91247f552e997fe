/* Whole-file writes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Replaces folder/name in one step with a file that only its owner can read. A `durable` one
 * survives a power cut. False with errno set, and the old file untouched. */
bool file_replace(const char *folder, const char *name, const void *bytes, size_t size,
                  bool durable);

/* Makes a folder that only its owner can enter, with any missing parents. */
bool folder_make_private(const char *path);

/* Takes flock(2) on a folder. Returns the descriptor that holds it, or -1 with errno set. */
int folder_lock(const char *path, int operation);
