/* What the text of one cell means. */
#pragma once

#include "base/number.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *begin, *end;
} Span;

static inline size_t span_size(Span span) {
    return (size_t)(span.end - span.begin);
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

/* Reads an ISO 8601 date and time as seconds since 1970; one without a zone counts as UTC. */
bool cell_instant(Span cell, double *seconds, bool *zoned);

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
