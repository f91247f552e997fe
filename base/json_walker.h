/* Steps through JSON text in place, and checks its structure on the way. Everything that reads JSON
 * is built on this. Failure is sticky, and ends every loop:
 *
 *     for (JsonItems items = json_enter(&walker); json_next(&walker, &items);)
 *         json_skip(&walker);
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    JSON_MAX_DEPTH = 32
};

/* Start from {.at = text}, which ends with a NUL. */
typedef struct {
    const char *at;
    int depth;
    bool failed, too_deep;
} JsonWalker;

typedef struct {
    const char *begin, *end;
    bool plain; /* a string of printable ASCII without escapes */
} JsonText;

/* The array or object being walked. */
typedef struct {
    char closing;
    size_t count; /* items begun so far */
    JsonText key; /* an object's current one, with its quotes */
} JsonItems;

/* The first letter of what comes next; 0 at the end, or after a failure. */
static inline char json_peek(JsonWalker *walker) {
    while (*walker->at == ' ' || *walker->at == '\n' || *walker->at == '\r' || *walker->at == '\t')
        walker->at++;
    return walker->failed ? '\0' : *walker->at;
}

static inline bool json_at_container(JsonWalker *walker) {
    return json_peek(walker) == '{' || json_peek(walker) == '[';
}

/* At an array or an object. */
JsonItems json_enter(JsonWalker *walker);
/* Moves to the next item's value, which the caller must then pass. False after the last. */
bool json_next(JsonWalker *walker, JsonItems *items);

/* Passes one value of any kind, and returns its text. */
JsonText json_skip(JsonWalker *walker);

/* Passes a number whose text ends before `end`. One out of range is infinite or zero. */
double json_take_number(JsonWalker *walker, const char *end);

/* At an object: moves to the value of the member with that name. False if there is none. */
bool json_find_member(JsonWalker *walker, const char *name, size_t size);

/* Whether the text is one value and nothing more. */
bool json_is_whole(const char *text, size_t size);
