/* What the text of one cell means. */
#pragma once

#include "base/number.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* The short cut for cells such as -12.345, which are most of any large file: reads one that ends
 * at `separator` or `end`, and returns where it ends. NULL leaves the cell to cell_number. Fifteen
 * digits and their power of ten are exact doubles, so the quotient is correctly rounded.
 * The byte at `end` must be a line end or NUL. After a sure point, doubtful ones go unnoted. */
static inline const char *cell_plain_number(const char *at, const char *end, char separator,
                                            double *value, unsigned *marks) {
    static const double scales[2][16] = {
        {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15},
        {-1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7, -1e8, -1e9, -1e10, -1e11, -1e12, -1e13,
         -1e14, -1e15}};
    bool negative = *at == '-';
    const char *first = at += negative, *mark = NULL;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at == '.' || (*at == ',' && separator != ','))
        for (mark = at++; is_digit(*at); at++)
            digits = 10 * digits + (uint64_t)(*at - '0');
    size_t count = (size_t)(at - first) - (mark != NULL);
    if (count - 1 >= 15 || (*at != separator && at != end))
        return NULL;
    *value = (double)(int64_t)digits / scales[negative][mark ? at - mark - 1 : 0];
    if (mark && (*mark == ',' || !(*marks & MARK_POINT)))
        *marks |= cell_mark(first, mark, at);
    return at;
}
