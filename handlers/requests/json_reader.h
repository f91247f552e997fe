/* Builds jansson's tree from a request body, in an arena.
 *
 * Two things here stand in for jansson's own. With its parser, the benchmark's JSON batches take 60
 * to 140% more CPU. With its malloc for each node they take up to 23% more, and the memory budget
 * would not see the tree. Escapes, UTF-8 and the wording of errors are still jansson's. */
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
