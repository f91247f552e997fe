/* Writes compact JSON straight into a buffer. It stands in for jansson's printer, which is seven
 * times slower on numbers and does not give their shortest form.
 *
 * `key` names the member inside an object and is NULL anywhere else. Commas are implied. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

void write_object(Buffer *out, const char *key);
void write_object_end(Buffer *out);
void write_array(Buffer *out, const char *key);
void write_array_end(Buffer *out);

/* NaN and infinities become null. */
void write_number(Buffer *out, const char *key, double value);
void write_numbers(Buffer *out, const char *key, const double *values, size_t count);
void write_floats(Buffer *out, const char *key, const float *values, size_t count);
/* An array of `rows` arrays, from row-major values. */
void write_matrix(Buffer *out, const char *key, const double *values, size_t rows, size_t columns);

void write_integer(Buffer *out, const char *key, int64_t value);
void write_bool(Buffer *out, const char *key, bool value);
void write_null(Buffer *out, const char *key);

/* NULL becomes null, and a byte that is not UTF-8 becomes U+FFFD. */
void write_text(Buffer *out, const char *key, const char *text);
void write_text_sized(Buffer *out, const char *key, const char *text, size_t size);

/* An instant in microseconds since 1970, as ISO 8601 text in UTC. */
void write_instant(Buffer *out, const char *key, int64_t epoch_us);

/* Text that is JSON already: one value or, with no key, a run of items or members. */
void write_raw(Buffer *out, const char *key, const char *json, size_t size);
