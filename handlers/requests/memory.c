#include "handlers/requests/memory.h"

#include "base/base64.h"
#include "handlers/resources/resource.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

/* The text is base64 of: the handler's bytes, the pins, a NUL, the pins' length, the checksum. */
typedef uint16_t PinsLength;

enum {
    CHECKSUM_SIZE = crypto_shorthash_BYTES,
    TRAILER_SIZE = 1 + sizeof(PinsLength) + CHECKSUM_SIZE,
};

static void compute_checksum(unsigned char checksum[CHECKSUM_SIZE], const char *operation,
                             int version, const void *bytes, size_t size) {
    char label[64];
    snprintf(label, sizeof label, "%s %d", operation, version);
    unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    for (size_t i = 0; label[i]; i++)
        key[i % sizeof key] += (unsigned char)label[i];
    crypto_shorthash(checksum, bytes, size, key);
}

/* 0 if the checksum at the end fits no version. */
static int version_of(const MemoryLayout *layout, const unsigned char *bytes, size_t size) {
    unsigned char checksum[CHECKSUM_SIZE];
    int version = layout->version;
    for (; version > 0; version--) {
        compute_checksum(checksum, layout->operation, version, bytes, size - CHECKSUM_SIZE);
        if (memcmp(checksum, bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE) == 0)
            break;
    }
    return version;
}

bool memory_refuse(Call *call) {
    return field_fail(field_at(&call->root, "memory"),
                      "is damaged or comes from another operation; send the last reply's memory "
                      "unchanged, or leave it out to start afresh");
}

Memory memory_read(Call *call, const MemoryLayout *layout) {
    const char *text = field_text_or(field_at(&call->root, "memory"), "");
    size_t length = strlen(text), size;
    unsigned char *bytes = length ? call_alloc(call, length, 1) : NULL;
    if (!bytes)
        return (Memory){0};
    if (base64_decode(bytes, &size, text, length) && size >= TRAILER_SIZE) {
        int version = version_of(layout, bytes, size);
        size_t pins_end = size - TRAILER_SIZE;
        PinsLength pins_length;
        memcpy(&pins_length, bytes + pins_end + 1, sizeof pins_length);
        if (version && pins_length <= pins_end && bytes[pins_end] == '\0') {
            call->memory_pins = (const char *)bytes + pins_end - pins_length;
            return (Memory){bytes, pins_end - pins_length, version};
        }
    }
    memory_refuse(call);
    return (Memory){0};
}

void memory_write(Call *call, const MemoryLayout *layout, const void *bytes, size_t size) {
    Buffer packed = {0};
    buffer_append(&packed, bytes, size);
    call_write_pins(call, &packed);
    PinsLength pins_length = (PinsLength)(packed.size - size);
    buffer_append(&packed, "", 1);
    buffer_append(&packed, &pins_length, sizeof pins_length);
    unsigned char checksum[CHECKSUM_SIZE];
    compute_checksum(checksum, layout->operation, layout->version, packed.data, packed.size);
    buffer_append(&packed, checksum, sizeof checksum);

    /* Base64 needs no escapes, so it only has to be put in quotes. */
    size_t quoted = base64_size(packed.size) + 1;
    char *text = packed.failed ? NULL : call_alloc(call, quoted, 1);
    if (text) {
        base64_encode(text + 1, (void *)packed.data, packed.size);
        text[0] = text[quoted - 1] = '"';
        write_raw(&call->reply, "memory", text, quoted);
    } else {
        call_out_of_memory(call);
    }
    buffer_free(&packed);
}
