/* Whole files and folders. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

/* Replaces folder/name in one step with a file that only its owner can read. A `durable` one
 * survives a power cut. False with errno set. */
bool file_replace(const char *folder, const char *name, const void *bytes, size_t size,
                  bool durable);

/* The same from several pieces. */
bool file_replace_pieces(const char *folder, const char *name, const struct iovec *pieces,
                         size_t count, bool durable);

/* Waits until a file, or a folder's list of names, is on the disk. False with errno set. */
bool file_flush(const char *path);

/* Also true for one that does not exist. */
bool folder_is_empty(const char *path);

/* With all that it holds. */
void folder_remove(const char *path);

/* Makes a folder that only its owner can enter, with any missing parents. */
bool folder_make_private(const char *path);

/* Takes flock(2) on a folder. Returns the descriptor that holds it, or -1 with errno set. */
int folder_lock(const char *path, int operation);
