#include "base/writer.h"

#include "base/clock.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The length of the well-formed multi-byte UTF-8 sequence at `text`, or 0. */
static size_t sequence_length(const unsigned char *text, size_t size) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = text[0] >= 0xF0 ? 4 : text[0] >= 0xE0 ? 3 : 2;
    if (text[0] < 0xC0 || text[0] > 0xF4 || length > size)
        return 0;
    uint32_t point = text[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3Fu);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point >= least[length] && point <= 0x10FFFF && !surrogate ? length : 0;
}

static size_t quoted_size_bound(size_t size) {
    return 6 * size + 2;
}

static char *put_quoted(char *end, const char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    *end++ = '"';
    for (size_t i = 0; i < size; i++) {
        size_t length;
        if (bytes[i] < 0x20) {
            end += sprintf(end, "\\u%04x", bytes[i]);
        } else if (bytes[i] < 0x80) {
            if (bytes[i] == '"' || bytes[i] == '\\')
                *end++ = '\\';
            *end++ = text[i];
        } else if ((length = sequence_length(bytes + i, size - i))) {
            end = mempcpy(end, text + i, length);
            i += length - 1;
        } else {
            end = stpcpy(end, "\\ufffd");
        }
    }
    *end++ = '"';
    return end;
}

/* Writes the comma and the key, and returns room for a value of `size` bytes, or NULL. */
static char *begin_value(Buffer *out, const char *key, size_t size) {
    size_t key_size = key ? strlen(key) : 0;
    char *end = buffer_reserve(out, quoted_size_bound(key_size) + 2 + size);
    if (!end)
        return NULL;
    if (out->size && end[-1] != '{' && end[-1] != '[')
        *end++ = ',';
    if (key) {
        end = put_quoted(end, key, key_size);
        *end++ = ':';
    }
    return end;
}

static char *put_number(char *end, double value) {
    if (!isfinite(value))
        return stpcpy(end, "null");
    /* Whole numbers stay whole for typed clients: 100000, not 1e+05. */
    if (fabs(value) < 1e15 && value == (double)(long long)value)
        return number_format_integer(end, (long long)value);
    return number_format(end, value);
}

void write_raw(Buffer *out, const char *key, const char *json, size_t size) {
    char *end = size ? begin_value(out, key, size) : NULL;
    if (end)
        buffer_end_at(out, mempcpy(end, json, size));
}

void write_object(Buffer *out, const char *key) {
    write_raw(out, key, "{", 1);
}

void write_object_end(Buffer *out) {
    buffer_append(out, "}", 1);
}

void write_array(Buffer *out, const char *key) {
    write_raw(out, key, "[", 1);
}

void write_array_end(Buffer *out) {
    buffer_append(out, "]", 1);
}

void write_number(Buffer *out, const char *key, double value) {
    char *end = begin_value(out, key, NUMBER_TEXT_MAX);
    if (end)
        buffer_end_at(out, put_number(end, value));
}

void write_numbers(Buffer *out, const char *key, const double *values, size_t count) {
    char *end = begin_value(out, key, count * (NUMBER_TEXT_MAX + 1) + 2);
    if (!end)
        return;
    *end++ = '[';
    for (size_t i = 0; i < count; i++) {
        if (i)
            *end++ = ',';
        end = put_number(end, values[i]);
    }
    *end++ = ']';
    buffer_end_at(out, end);
}

void write_floats(Buffer *out, const char *key, const float *values, size_t count) {
    write_array(out, key);
    for (size_t i = 0; i < count; i++) {
        char *end = begin_value(out, NULL, NUMBER_TEXT_MAX);
        if (end)
            buffer_end_at(out, isfinite(values[i]) ? number_format_float(end, values[i])
                                                   : stpcpy(end, "null"));
    }
    write_array_end(out);
}

void write_matrix(Buffer *out, const char *key, const double *values, size_t rows, size_t columns) {
    write_array(out, key);
    for (size_t row = 0; row < rows; row++)
        write_numbers(out, NULL, values + row * columns, columns);
    write_array_end(out);
}

void write_integer(Buffer *out, const char *key, int64_t value) {
    char *end = begin_value(out, key, NUMBER_TEXT_MAX);
    if (end)
        buffer_end_at(out, number_format_integer(end, value));
}

void write_bool(Buffer *out, const char *key, bool value) {
    write_raw(out, key, value ? "true" : "false", value ? 4 : 5);
}

void write_null(Buffer *out, const char *key) {
    write_raw(out, key, "null", 4);
}

void write_text_sized(Buffer *out, const char *key, const char *text, size_t size) {
    char *end = begin_value(out, key, quoted_size_bound(size));
    if (end)
        buffer_end_at(out, put_quoted(end, text, size));
}

void write_text(Buffer *out, const char *key, const char *text) {
    if (text)
        write_text_sized(out, key, text, strlen(text));
    else
        write_null(out, key);
}

void write_instant(Buffer *out, const char *key, int64_t epoch_us) {
    time_t seconds = epoch_us / MICROSECONDS;
    struct tm parts;
    char text[48];
    size_t size = strftime(text, sizeof text, "%FT%T", gmtime_r(&seconds, &parts));
    snprintf(text + size, sizeof text - size, ".%06dZ", (int)(epoch_us % MICROSECONDS));
    write_text(out, key, text);
}
