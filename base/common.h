/* Small helpers that every layer uses. */
#pragma once

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* AddressSanitizer sees an overrun or a use after free only in a block straight from malloc. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
#define CHECKS_ADDRESSES 1
#else
#define CHECKS_ADDRESSES 0
#endif

/* Copies text into a char array, cut to fit. */
#define COPY_TEXT(array, text) copy_cut_to_fit(array, sizeof(array), text)

static inline void copy_cut_to_fit(char *out, size_t capacity, const char *text) {
    *(char *)mempcpy(out, text, strnlen(text, capacity - 1)) = '\0';
}
