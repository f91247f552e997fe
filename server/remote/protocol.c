#include "server/remote/protocol.h"

#include "base/number.h"

#include <stdlib.h>

void part_write(Buffer *out, const void *bytes, size_t size) {
    buffer_printf(out, "%zu:", size);
    buffer_append(out, bytes, size);
    buffer_append_text(out, ",");
}

void part_write_text(Buffer *out, const char *text) {
    part_write(out, text, strlen(text));
}

void part_write_buffer(Buffer *out, const Buffer *content) {
    part_write(out, buffer_text(content), content->size);
}

void part_write_integer(Buffer *out, int64_t value) {
    char digits[NUMBER_TEXT_MAX];
    part_write(out, digits, (size_t)(number_format_integer(digits, value) - digits));
}

PartReader part_reader(Buffer *message) {
    return message->size && !message->failed
               ? (PartReader){message->data, message->data + message->size, false}
               : (PartReader){.failed = true};
}

const char *part_read(PartReader *reader, size_t *size) {
    char *colon = NULL;
    size_t length = reader->failed ? 0 : strtoull(reader->next, &colon, 10);
    reader->failed = !colon || *colon != ':' || length >= (size_t)(reader->end - colon - 1) ||
                     colon[1 + length] != ',';
    if (size)
        *size = reader->failed ? 0 : length;
    if (reader->failed)
        return "";
    colon[1 + length] = '\0';
    reader->next = colon + length + 2;
    return colon + 1;
}

void part_read_buffer(PartReader *reader, Buffer *out) {
    size_t size;
    const char *bytes = part_read(reader, &size);
    if (size)
        buffer_append(out, bytes, size);
    reader->failed |= out->failed;
}

int64_t part_read_integer(PartReader *reader, int64_t most) {
    char *end;
    int64_t value = strtoll(part_read(reader, NULL), &end, 10);
    reader->failed |= *end || value < 0 || value > most;
    return reader->failed ? 0 : value;
}
