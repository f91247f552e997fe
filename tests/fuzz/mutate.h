/* Mutations that keep an input well formed, so that it gets past the parser. */
#pragma once

#include "solvers/random.h"

#include <stddef.h>
#include <stdint.h>

/* A finite number near `value`, or at an edge where arithmetic tends to break. */
double mutate_number(Random *random, double value);

/* Changes, adds or removes a few values of a JSON object, and returns the new size; 0 if the text
 * is no such object or would not fit. Names come from the file that ROBOSOLVE_FUZZ_WORDS gives. */
size_t mutate_json(Random *random, uint8_t *text, size_t size, size_t capacity);
