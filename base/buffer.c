#include "base/buffer.h"

#include "base/budget.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 512
};

char *buffer_grow(Buffer *buffer, size_t extra) {
    if (buffer->failed || extra >= BUFFER_LIMIT - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    /* Spare capacity counts against the budget, and a large block grows without being copied. */
    size_t capacity =
        buffer->capacity + (buffer->capacity > 8 * MIB ? buffer->capacity / 4 : buffer->capacity);
    capacity = capacity ? capacity : FIRST_CAPACITY;
    if (capacity <= buffer->size + extra || capacity > BUFFER_LIMIT)
        capacity = buffer->size + extra + 1;
    char *data = budget_realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return NULL;
    }

    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (end)
        buffer_end_at(buffer, size ? mempcpy(end, bytes, size) : end);
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        buffer->failed = true;
        return;
    }
    buffer_append(buffer, text, (size_t)size);
    free(text);
}

bool buffer_append_file(Buffer *buffer, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t count = -1;
    for (char *end; (end = buffer_reserve(buffer, 4 * KIB));) {
        count = read(file, end, buffer->capacity - buffer->size - 1);
        buffer_end_at(buffer, count > 0 ? end + count : end);
        if (count <= 0)
            break;
    }
    close(file);
    return count == 0;
}

Buffer buffer_take(Buffer *buffer) {
    Buffer taken = *buffer;
    *buffer = (Buffer){0};
    return taken;
}

void buffer_free(Buffer *buffer) {
    budget_free(buffer_take(buffer).data);
}
