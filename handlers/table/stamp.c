#include "handlers/table/stamp.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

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

bool date_seconds(int year, int month, int day, double *seconds) {
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = (double)timegm(&date);
    return date.tm_mday == day && date.tm_mon == month - 1;
}

static double take_fraction(Span *text) {
    double digits = 0, scale = 1;
    for (int digit; scale < 1e15 && take_digits(text, 1, 0, 9, &digit); scale *= 10)
        digits = 10 * digits + digit;
    return digits / scale;
}

static bool take_date(Span *text, double *seconds) {
    int year, month, day;
    if (!take_digits(text, 4, 1, 9999, &year))
        return false;
    bool dashed = take(text, "-");
    if (!take_digits(text, 2, 1, 12, &month) || take(text, "-") != dashed ||
        !take_digits(text, 2, 1, 31, &day))
        return false;
    return date_seconds(year, month, day, seconds);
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
    *fraction = take(text, ".,") ? take_fraction(text) : 0;
    return true;
}

static bool take_zone(Span *text, double *seconds) {
    take(text, " ");
    if (take(text, "Zz"))
        return true;
    int sign = span_size(*text) && *text->begin == '-' ? -1 : 1, hours, minutes = 0;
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

static bool take_word(Span *text, const char *word) {
    bool found =
        span_size(*text) >= strlen(word) && strncasecmp(text->begin, word, strlen(word)) == 0;
    text->begin += found ? strlen(word) : 0;
    return found;
}

/* Returns how many digits it took: at most four. */
static int take_number(Span *text, int *value) {
    int count = 0;
    *value = 0;
    for (int digit; count < 4 && take_digits(text, 1, 0, 9, &digit); count++)
        *value = 10 * *value + digit;
    return count;
}

/* From 1; 0 if there is none. */
static int take_month_name(Span *text) {
    static const char names[][4] = {"jan", "feb", "mar", "apr", "may", "jun",
                                    "jul", "aug", "sep", "oct", "nov", "dec"};
    for (int month = 1; month <= 12; month++)
        if (take_word(text, names[month - 1])) {
            while (span_size(*text) && isalpha((unsigned char)*text->begin))
                text->begin++;
            return month;
        }
    return 0;
}

/* Three fields. A year in front, a month's name, or dots, which go with the day first, settle their
 * order. */
static bool take_any_date(Span *text, Stamp *stamp) {
    int *fields = stamp->date, digits[3], named = -1;
    bool dotted = false;
    for (int i = 0; i < 3; i++) {
        digits[i] = take_number(text, &fields[i]);
        if (!digits[i] && (i == 2 || named >= 0 || !(fields[i] = take_month_name(text))))
            return false;
        named = digits[i] ? named : i;
        dotted |= i == 0 && span_size(*text) && *text->begin == '.';
        if (i < 2 && !take(text, "/.-, "))
            return false;
        take(text, i < 2 ? " " : ",");
    }
    if (!take(text, "Tt _"))
        return false;
    stamp->kind = STAMP_DATED;
    if (digits[0] == 4)
        return date_seconds(fields[0], fields[1], fields[2], &stamp->seconds);
    if (digits[2] != 2 && digits[2] != 4)
        return false;
    fields[2] += digits[2] == 2 ? 2000 : 0;
    if (named >= 0 || dotted)
        return date_seconds(fields[2], fields[named != 0], fields[named == 0], &stamp->seconds);
    stamp->kind = STAMP_OPEN_DATE;
    return true;
}

static bool take_any_clock(Span *text, Stamp *stamp) {
    int hour, minute, second = 0;
    if (!take_number(text, &hour) || !take(text, ":") || !take_digits(text, 2, 0, 59, &minute))
        return false;
    bool has_seconds = take(text, ":");
    if (has_seconds && !take_digits(text, 2, 0, 60, &second))
        return false;
    bool has_fraction = take(text, ".,:");
    double fraction = has_fraction ? take_fraction(text) : 0;
    if (has_fraction && !has_seconds) {
        bool undated = stamp->kind == STAMP_TIME_OF_DAY;
        *stamp = (Stamp){STAMP_MINUTES, .seconds = 60 * hour + minute + fraction};
        return undated;
    }
    take(text, " ");
    bool afternoon = take_word(text, "PM");
    if (afternoon || take_word(text, "AM"))
        hour = hour % 12 + 12 * afternoon;
    stamp->seconds += 3600 * hour + 60 * minute + second;
    stamp->zoned = span_size(*text) > 0;
    if (stamp->zoned && !take_word(text, "UTC") && !take_zone(text, &stamp->seconds))
        return false;
    stamp->seconds += fraction;
    return true;
}

bool cell_stamp(Span cell, Stamp *stamp) {
    *stamp = (Stamp){0};
    if (cell_instant(cell, &stamp->seconds, &stamp->zoned))
        return true;
    *stamp = (Stamp){0};
    Span rest = cell;
    if (!take_any_date(&rest, stamp)) {
        *stamp = (Stamp){.kind = STAMP_TIME_OF_DAY};
        rest = cell;
    }
    return take_any_clock(&rest, stamp) && !span_size(rest);
}
