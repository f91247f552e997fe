/* Typed, checked reading of a request's JSON. A failed read records a 422 in the call that names
 * the field's whole path and what was expected, and returns a value inside the range asked for.
 *
 * A field points to its parent, which must stay in scope. JSON null counts as absent. Readers
 * without `_or` require the field. Bounds are inclusive. */
#pragma once

#include "base/common.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Call Call;

typedef struct Field {
    Call *call;
    json_t *json; /* NULL when absent */
    const struct Field *parent;
    const char *key; /* NULL for an item of an array */
    size_t index;
} Field;

Field field_at(const Field *object, const char *key);
Field field_item(const Field *array, size_t index);

static inline bool field_given(Field field) {
    return field.json != NULL;
}

/* An object with no members but `names` (spaces between), or with any if that is NULL. */
bool field_object(Field field, const char *names);

/* The length of an array of `least` to `most` items; 0 on failure. */
size_t field_array(Field field, size_t least, size_t most);
/* Likewise for a list of work, which holds at least one item; too long a list is a 413. */
size_t field_batch(Field field, size_t most);

double field_number(Field field, double low, double high);
double field_number_or(Field field, double fallback, double low, double high);
int64_t field_integer(Field field, int64_t low, int64_t high);
int64_t field_integer_or(Field field, int64_t fallback, int64_t low, int64_t high);
bool field_bool_or(Field field, bool fallback);

/* An array of exactly `count` numbers. */
bool field_numbers(Field field, double *values, size_t count, double low, double high);
bool field_floats_within(Field field, float *values, size_t count, double low, double high);
bool field_floats(Field field, float *values, size_t count);

/* UTF-8 without NUL that lives as long as the call; "" on failure. */
const char *field_text(Field field);
const char *field_text_or(Field field, const char *fallback);

/* The index of the field's text among `count` names. */
int field_choice(Field field, const char *const *names, size_t count);
int field_choice_or(Field field, int fallback, const char *const *names, size_t count);

/* Records a 422 whose detail is the field's path, a space and the message. Always false. */
bool field_fail(Field field, const char *format, ...) PRINTF_LIKE(2, 3);
