#include "base/base64.h"

#include <stdint.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

void base64_encode(char *text, const unsigned char *bytes, size_t size) {
    for (; size >= 3; size -= 3, bytes += 3) {
        uint32_t group = (uint32_t)(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
        *text++ = digits[group >> 18];
        *text++ = digits[group >> 12 & 63];
        *text++ = digits[group >> 6 & 63];
        *text++ = digits[group & 63];
    }
    uint32_t rest = size ? (uint32_t)(bytes[0] << 16 | (size > 1 ? bytes[1] << 8 : 0)) : 0;
    for (size_t i = 0; size && i <= size; i++)
        *text++ = digits[rest >> (18 - 6 * i) & 63];
    *text = '\0';
}

bool base64_decode(unsigned char *bytes, size_t *size, const char *text, size_t length) {
    /* Bit 6 marks a digit. */
    unsigned char values[256] = {0};
    for (unsigned char i = 0; i < 64; i++)
        values[(unsigned char)digits[i]] = 64 | i;
    const unsigned char *in = (const unsigned char *)text;
    unsigned valid = 64;
    *size = length / 4 * 3 + length % 4 * 3 / 4;
    for (; length >= 4; length -= 4, in += 4) {
        unsigned a = values[in[0]], b = values[in[1]], c = values[in[2]], d = values[in[3]];
        valid &= a & b & c & d;
        *bytes++ = (unsigned char)(a << 2 | (b & 63) >> 4);
        *bytes++ = (unsigned char)(b << 4 | (c & 63) >> 2);
        *bytes++ = (unsigned char)(c << 6 | (d & 63));
    }
    uint32_t rest = 0;
    for (size_t i = 0; i < length; i++) {
        valid &= values[in[i]];
        rest |= (values[in[i]] & 63U) << (26 - 6 * i);
    }
    for (size_t i = 1; i < length; i++, rest <<= 8)
        *bytes++ = (unsigned char)(rest >> 24);
    return valid && length != 1 && !rest;
}
