/* Builds jansson's tree from a request body, in an arena.
 *
 * Two things here stand in for jansson's own, and each is worth more than a fifth of the
 * benchmark's row for IK in JSON. Its parser reads a byte at a time and calls strtod, and so spends
 * more on a pose than the solver does. And its malloc for each node is slow, and unseen by the
 * memory budget. Escapes, UTF-8 and the wording of errors are still jansson's. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* Once, before any thread starts. From then on jansson works only on a thread that has an arena. */
void json_reader_init(void);

/* Sets where this thread's JSON values live, and returns where they did before. They are freed
 * with the arena, and never one by one. */
Arena *json_use_arena(Arena *arena);

/* `text[size]` is a NUL. Every number becomes a real, and a repeated key is an error. */
json_t *json_read(const char *text, size_t size, json_error_t *error);
