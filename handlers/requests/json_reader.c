#include "handlers/requests/json_reader.h"

#include "base/json_walker.h"

#include <stdio.h>

static const size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY;

static _Thread_local Arena *home; /* jansson's hooks take no context */

static void *allocate(size_t size) {
    return arena_alloc(home, size);
}

static void keep(void *pointer) {
    (void)pointer;
}

void json_reader_init(void) {
    json_object_seed(0);
    json_set_alloc_funcs(allocate, keep);
}

Arena *json_use_arena(Arena *arena) {
    Arena *before = home;
    home = arena;
    return before;
}

/* A string's contents, with no NUL after them; NULL if it is malformed. */
static const char *decode(JsonText text, size_t *size) {
    *size = (size_t)(text.end - text.begin) - 2;
    if (text.plain)
        return text.begin + 1;
    json_t *decoded = json_loadb(text.begin, *size + 2, flags, NULL);
    *size = json_string_length(decoded);
    return json_string_value(decoded);
}

static json_t *read_value(JsonWalker *walker, const char *end);

static json_t *read_array(JsonWalker *walker, const char *end) {
    json_t *array = json_array();
    for (JsonItems items = json_enter(walker); json_next(walker, &items);)
        if (json_array_append_new(array, read_value(walker, end)) != 0)
            return NULL;
    return array;
}

static json_t *read_object(JsonWalker *walker, const char *end) {
    json_t *object = json_object();
    for (JsonItems items = json_enter(walker); json_next(walker, &items);) {
        size_t size;
        const char *key = decode(items.key, &size);
        if (!key || json_object_setn_new_nocheck(object, key, size, read_value(walker, end)) != 0 ||
            json_object_size(object) != items.count)
            return NULL;
    }
    return object;
}

static json_t *read_value(JsonWalker *walker, const char *end) {
    char first = json_peek(walker);
    if (first == '[')
        return read_array(walker, end);
    if (first == '{')
        return read_object(walker, end);
    if (first == '-' || (first >= '0' && first <= '9'))
        return json_real(json_take_number(walker, end));
    JsonText text = json_skip(walker);
    if (first != '"' || walker->failed)
        return first == 'n' ? json_null() : json_boolean(first == 't');
    size_t size;
    const char *contents = decode(text, &size);
    return contents ? json_stringn_nocheck(contents, size) : NULL;
}

json_t *json_read(const char *text, size_t size, json_error_t *error) {
    JsonWalker walker = {.at = text};
    json_t *json = read_value(&walker, text + size);
    if (json && !json_peek(&walker) && !walker.failed && walker.at == text + size)
        return json;
    if (!error || home->exhausted)
        return NULL;
    if (!walker.too_deep)
        return json_loadb(text, size, flags, error);
    *error = (json_error_t){.line = 1};
    for (const char *at = text; at <= walker.at; at++) {
        error->line += *at == '\n';
        error->column = *at == '\n' ? 0 : error->column + 1;
    }
    snprintf(error->text, sizeof error->text, "nesting deeper than the limit of %d levels",
             JSON_MAX_DEPTH);
    return NULL;
}
