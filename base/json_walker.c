#include "base/json_walker.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

static bool fail(JsonWalker *walker) {
    walker->failed = true;
    return false;
}

static bool take(JsonWalker *walker, char wanted) {
    bool found = json_peek(walker) == wanted;
    walker->at += found;
    return found;
}

static JsonText skip_string(JsonWalker *walker) {
    const char *begin = walker->at, *at = begin + 1;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    bool plain = *at == '"';
    for (; *at != '"'; at++) {
        if (!*at || (*at == '\\' &&
                     (!*++at || (*at == 'u' && strspn(at + 1, "0123456789abcdefABCDEF") < 4)))) {
            fail(walker);
            return (JsonText){begin, begin, false};
        }
    }
    return (JsonText){begin, walker->at = at + 1, plain};
}

JsonItems json_enter(JsonWalker *walker) {
    if (!json_at_container(walker) || (walker->too_deep = walker->depth == JSON_MAX_DEPTH)) {
        fail(walker);
        return (JsonItems){.closing = ']'};
    }
    walker->depth++;
    return (JsonItems){.closing = *walker->at++ == '{' ? '}' : ']'};
}

bool json_next(JsonWalker *walker, JsonItems *items) {
    if (take(walker, items->closing)) {
        walker->depth--;
        return false;
    }
    if (items->count++ && !take(walker, ','))
        return fail(walker);
    if (items->closing == ']')
        return !walker->failed;
    if (json_peek(walker) != '"')
        return fail(walker);
    items->key = skip_string(walker);
    return take(walker, ':') || fail(walker);
}

static const char *skip_digits(const char *at) {
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

/* The end of a number's whole part; NULL for what JSON forbids: ".5", "01", "1." and "inf". */
static const char *skip_whole_part(const char *begin) {
    const char *digits = begin + (*begin == '-'), *after = skip_digits(digits);
    bool valid = after > digits && (*digits != '0' || after == digits + 1) &&
                 (*after != '.' || (after[1] >= '0' && after[1] <= '9'));
    return valid ? after : NULL;
}

static void skip_number(JsonWalker *walker) {
    const char *at = skip_whole_part(walker->at);
    if (!at) {
        fail(walker);
        return;
    }
    at = *at == '.' ? skip_digits(at + 1) : at;
    const char *exponent =
        *at == 'e' || *at == 'E' ? at + 1 + (at[1] == '+' || at[1] == '-') : NULL;
    walker->at = exponent && skip_digits(exponent) > exponent ? skip_digits(exponent) : at;
}

double json_take_number(JsonWalker *walker, const char *end) {
    double value = 0;
    const char *begin = walker->at;
    const char *after = skip_whole_part(begin) ? number_parse(begin, end, &value) : NULL;
    if (after) {
        walker->at = after;
        return value;
    }
    skip_number(walker);
    return strtod(begin, NULL);
}

JsonText json_skip(JsonWalker *walker) {
    char first = json_peek(walker);
    const char *begin = walker->at;
    const char *word = first == 't' ? "true" : first == 'f' ? "false" : first == 'n' ? "null" : "";
    if (first == '"')
        return skip_string(walker);
    if (json_at_container(walker))
        for (JsonItems items = json_enter(walker); json_next(walker, &items);)
            json_skip(walker);
    else if (*word && strncmp(begin, word, strlen(word)) == 0)
        walker->at += strlen(word);
    else
        skip_number(walker);
    return (JsonText){begin, walker->at, false};
}

bool json_find_member(JsonWalker *walker, const char *name, size_t size) {
    for (JsonItems items = json_enter(walker); json_next(walker, &items); json_skip(walker))
        if ((size_t)(items.key.end - items.key.begin) == size + 2 &&
            memcmp(items.key.begin + 1, name, size) == 0)
            return true;
    return false;
}

bool json_is_whole(const char *text, size_t size) {
    JsonWalker walker = {.at = text};
    json_skip(&walker);
    return !json_peek(&walker) && !walker.failed && walker.at == text + size;
}
