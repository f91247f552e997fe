/* Finds the known name nearest to a mistyped one. Start from {.wanted = name}. */
#pragma once

#include <stddef.h>

enum {
    SUGGESTION_MAX = 96
};

typedef struct {
    const char *wanted;
    char nearest[SUGGESTION_MAX + 1]; /* "" until a name is offered */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name, size_t length);
