/* URL-safe base64 without padding. libsodium's runs in constant time, which a `memory` has no need
 * of, and made a quarter of a control step's cost. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* With the NUL. */
static inline size_t base64_size(size_t bytes) {
    return (4 * bytes + 2) / 3 + 1;
}

void base64_encode(char *text, const unsigned char *bytes, size_t size);

/* `bytes` has room for `length`. False unless the text is one that base64_encode gives. */
bool base64_decode(unsigned char *bytes, size_t *size, const char *text, size_t length);
