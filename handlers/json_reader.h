/* Builds jansson's tree from a request body.
 *
 * Requests are mostly numbers, and jansson's own parser spends more on one than the solvers do on a
 * whole pose: it reads a byte at a time through a callback, then calls strtod. So the structure and
 * the numbers are read here. Escapes, UTF-8 and the wording of errors are still jansson's. */
#pragma once

#include <jansson.h>

enum {
    JSON_MAX_DEPTH = 32
};

/* `text[size]` is a NUL. Every number becomes a real, and a repeated key is an error.
 * For use inside an open call, whose arena frees the tree, whole or half built. */
json_t *json_read(const char *text, size_t size, json_error_t *error);
