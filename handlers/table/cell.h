/* What the text of one cell means. */
#pragma once

#include "base/number.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *begin, *end;
} Span;

static inline size_t span_size(Span span) {
    return (size_t)(span.end - span.begin);
}

static inline Span span_of_text(const char *text) {
    return (Span){text, text + strlen(text)};
}

static inline bool spans_equal(Span a, Span b) {
    return span_size(a) == span_size(b) && memcmp(a.begin, b.begin, span_size(a)) == 0;
}

/* The decimal mark of a number. In 1.234 or 1,234 it could as well set off thousands. */
typedef enum {
    MARK_POINT = 1,
    MARK_COMMA = 2,
    MARK_DOUBTFUL_POINT = 4,
    MARK_DOUBTFUL_COMMA = 8,
} Mark;

Span cell_trim(Span cell);

/* Reads a trimmed cell as a finite number with either decimal mark, which it adds to `marks`. */
bool cell_number(Span cell, double *value, unsigned *marks);

/* Empty, NA, #DIV/0! and the like. */
bool cell_is_missing(Span cell);

static inline bool is_digit(char letter) {
    return (unsigned char)(letter - '0') < 10;
}

static inline Mark cell_mark(const char *first_digit, const char *mark, const char *digits_end) {
    bool doubtful =
        (digits_end - mark == 4) & ((size_t)(mark - first_digit - 1) < 3) & (*first_digit != '0');
    return (*mark == '.' ? MARK_POINT : MARK_COMMA) << 2 * doubtful;
}
