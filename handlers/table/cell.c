#include "handlers/table/cell.h"

#include "base/common.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    NUMBER_CELL_MAX = 64
};

static const char no_break_space[] = "\xC2\xA0", minus_sign[] = "\xE2\x88\x92";

static bool starts_with(Span span, const char *text) {
    return span_size(span) >= strlen(text) && memcmp(span.begin, text, strlen(text)) == 0;
}

Span cell_trim(Span cell) {
    for (;;) {
        if (cell.begin == cell.end)
            return cell;
        if ((unsigned char)*cell.begin <= ' ')
            cell.begin++;
        else if ((unsigned char)cell.end[-1] <= ' ')
            cell.end--;
        else if (starts_with(cell, no_break_space))
            cell.begin += 2;
        else if (span_size(cell) > 2 && memcmp(cell.end - 2, no_break_space, 2) == 0)
            cell.end -= 2;
        else
            return cell;
    }
}

bool cell_number(Span cell, double *value, unsigned *marks) {
    double sign = 1;
    if (starts_with(cell, minus_sign)) {
        sign = -1;
        cell.begin += strlen(minus_sign);
    } else if (starts_with(cell, "-") || starts_with(cell, "+")) {
        sign = *cell.begin++ == '-' ? -1 : 1;
    }
    size_t size = span_size(cell), whole = 0;
    if (!size || size > NUMBER_CELL_MAX || *cell.begin == '-')
        return false;
    while (whole < size && is_digit(cell.begin[whole]))
        whole++;
    const char *text = cell.begin, *mark = text + whole;
    char pointed[NUMBER_CELL_MAX];
    if (whole < size && *mark == ',') {
        text = memcpy(pointed, text, size);
        pointed[whole] = '.';
    }
    if (number_parse(text, text + size, value) != text + size || !isfinite(*value))
        return false;
    if (whole < size && text[whole] == '.')
        *marks |= cell_mark(cell.begin, mark, cell.end);
    *value *= sign;
    return true;
}

bool cell_is_missing(Span cell) {
    static const char *const markers[] = {"",        "NA",      "N/A",   "NaN",    "null", "#N/A",
                                          "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (strlen(markers[i]) == span_size(cell) &&
            strncasecmp(markers[i], cell.begin, span_size(cell)) == 0)
            return true;
    return false;
}
