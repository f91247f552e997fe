#include "handlers/table/cell.h"

#include "base/common.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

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

static bool take(Span *text, const char *letters) {
    bool found = text->begin < text->end && strchr(letters, *text->begin);
    text->begin += found;
    return found;
}

static bool take_digits(Span *text, size_t count, int low, int high, int *value) {
    *value = 0;
    for (size_t i = 0; i < count; i++) {
        if (text->begin == text->end || !is_digit(*text->begin))
            return false;
        *value = 10 * *value + (*text->begin++ - '0');
    }
    return *value >= low && *value <= high;
}

static bool take_date(Span *text, double *seconds) {
    int year, month, day;
    if (!take_digits(text, 4, 1, 9999, &year))
        return false;
    bool dashed = take(text, "-");
    if (!take_digits(text, 2, 1, 12, &month) || take(text, "-") != dashed ||
        !take_digits(text, 2, 1, 31, &day))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = (double)timegm(&date);
    return date.tm_mday == day;
}

static bool take_clock(Span *text, double *seconds, double *fraction) {
    int hour, minute, second = 0;
    if (!take_digits(text, 2, 0, 24, &hour))
        return false;
    take(text, ":");
    if (!take_digits(text, 2, 0, 59, &minute))
        return false;
    if ((take(text, ":") || (text->begin < text->end && is_digit(*text->begin))) &&
        !take_digits(text, 2, 0, 60, &second))
        return false;
    *seconds += 3600 * hour + 60 * minute + second;
    double digits = 0, scale = 1;
    if (take(text, ".,"))
        for (int digit; scale < 1e15 && take_digits(text, 1, 0, 9, &digit); scale *= 10)
            digits = 10 * digits + digit;
    *fraction = digits / scale;
    return true;
}

static bool take_zone(Span *text, double *seconds) {
    take(text, " ");
    if (take(text, "Zz"))
        return true;
    int sign = starts_with(*text, "-") ? -1 : 1, hours, minutes = 0;
    if (!take(text, "+-") || !take_digits(text, 2, 0, 23, &hours))
        return false;
    if ((take(text, ":") || span_size(*text)) && !take_digits(text, 2, 0, 59, &minutes))
        return false;
    *seconds -= sign * (3600 * hours + 60 * minutes);
    return true;
}

bool cell_instant(Span cell, double *seconds, bool *zoned) {
    double fraction;
    if (!take_date(&cell, seconds) || !take(&cell, "Tt ") || !take_clock(&cell, seconds, &fraction))
        return false;
    *zoned = span_size(cell) > 0;
    if (*zoned && !take_zone(&cell, seconds))
        return false;
    *seconds += fraction;
    return span_size(cell) == 0;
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
