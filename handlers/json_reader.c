#include "handlers/json_reader.h"

#include "base/number.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY;

typedef struct {
    const char *at, *end;
    bool too_deep;
} Reader;

static char peek(Reader *reader) {
    while (*reader->at == ' ' || *reader->at == '\n' || *reader->at == '\r' || *reader->at == '\t')
        reader->at++;
    return *reader->at;
}

static bool take(Reader *reader, char wanted) {
    bool found = peek(reader) == wanted;
    reader->at += found;
    return found;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static json_t *read_number(Reader *reader) {
    const char *begin = reader->at, *digits = begin + (*begin == '-'), *after = digits;
    while (is_digit(*after))
        after++;
    /* What from_chars takes but JSON does not: ".5", "01", "1." and "inf". */
    if (after == digits || (*digits == '0' && after > digits + 1) ||
        (*after == '.' && !is_digit(after[1])))
        return NULL;
    double value;
    if ((reader->at = number_parse(begin, reader->end, &value)))
        return json_real(value);
    reader->at = begin + strspn(begin, "0123456789+-.eE");
    return json_loadb(begin, (size_t)(reader->at - begin), flags, NULL); /* 1e-999 is 0 */
}

/* The contents of the string at hand, with no NUL after them; NULL if it is malformed. */
static const char *read_string(Reader *reader, size_t *size) {
    const char *begin = reader->at, *at = begin + 1;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    if (*at == '"') {
        reader->at = at + 1;
        *size = (size_t)(at - begin - 1);
        return begin + 1;
    }
    for (; *at != '"'; at++)
        if (!*at || (*at == '\\' && !*++at))
            return NULL;
    reader->at = at + 1;
    json_t *decoded = json_loadb(begin, (size_t)(reader->at - begin), flags, NULL);
    *size = json_string_length(decoded);
    return json_string_value(decoded);
}

static json_t *read_word(Reader *reader, const char *word, json_t *value) {
    if (strncmp(reader->at, word, strlen(word)) != 0)
        return NULL;
    reader->at += strlen(word);
    return value;
}

static json_t *read_value(Reader *reader, int depth);

static json_t *read_array(Reader *reader, int depth) {
    json_t *array = json_array();
    if (take(reader, ']'))
        return array;
    do {
        if (json_array_append_new(array, read_value(reader, depth)) != 0)
            return NULL;
    } while (take(reader, ','));
    return take(reader, ']') ? array : NULL;
}

static json_t *read_object(Reader *reader, int depth) {
    json_t *object = json_object();
    if (take(reader, '}'))
        return object;
    size_t count = 0, size = 0;
    do {
        const char *key = peek(reader) == '"' ? read_string(reader, &size) : NULL;
        if (!key || !take(reader, ':') ||
            json_object_setn_new_nocheck(object, key, size, read_value(reader, depth)) != 0 ||
            json_object_size(object) != ++count)
            return NULL;
    } while (take(reader, ','));
    return take(reader, '}') ? object : NULL;
}

static json_t *read_value(Reader *reader, int depth) {
    size_t size;
    const char *text;
    switch (peek(reader)) {
    case '[':
    case '{':
        if (depth == JSON_MAX_DEPTH) {
            reader->too_deep = true;
            return NULL;
        }
        return *reader->at++ == '[' ? read_array(reader, depth + 1)
                                    : read_object(reader, depth + 1);
    case '"':
        text = read_string(reader, &size);
        return text ? json_stringn_nocheck(text, size) : NULL;
    case 't':
        return read_word(reader, "true", json_true());
    case 'f':
        return read_word(reader, "false", json_false());
    case 'n':
        return read_word(reader, "null", json_null());
    default:
        return read_number(reader);
    }
}

json_t *json_read(const char *text, size_t size, json_error_t *error) {
    Reader reader = {text, text + size, false};
    json_t *json = read_value(&reader, 0);
    if (json && !peek(&reader) && reader.at == reader.end)
        return json;
    if (!error)
        return NULL;
    if (!reader.too_deep)
        return json_loadb(text, size, flags, error);
    *error = (json_error_t){.line = 1};
    for (const char *at = text; at <= reader.at; at++) {
        error->line += *at == '\n';
        error->column = *at == '\n' ? 0 : error->column + 1;
    }
    snprintf(error->text, sizeof error->text, "nesting deeper than the limit of %d levels",
             JSON_MAX_DEPTH);
    return NULL;
}
