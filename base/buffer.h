/* A growing byte string. Start from {0}. Failure is sticky, so a run of appends is checked once. */
#pragma once

#include "base/common.h"

#include <stdbool.h>
#include <stddef.h>

#define BUFFER_LIMIT GIB

typedef struct {
    char *data; /* NUL-terminated after any append; NULL before the first */
    size_t size, capacity;
    bool failed; /* out of memory, or past BUFFER_LIMIT */
} Buffer;

char *buffer_grow(Buffer *buffer, size_t extra);

/* Room for `extra` bytes and a NUL at the end, or NULL. Fill it, then call buffer_end_at. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (extra < buffer->capacity - buffer->size)
        return buffer->data + buffer->size;
    return buffer_grow(buffer, extra);
}

static inline void buffer_end_at(Buffer *buffer, char *end) {
    *end = '\0';
    buffer->size = (size_t)(end - buffer->data);
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends a whole file; false with errno set if it cannot be read. */
bool buffer_append_file(Buffer *buffer, const char *path);

static inline const char *buffer_text(const Buffer *buffer) {
    return buffer->size ? buffer->data : "";
}

/* Moves the contents out and leaves the buffer empty. */
Buffer buffer_take(Buffer *buffer);
void buffer_free(Buffer *buffer);
