#include "handlers/requests/field.h"

#include "handlers/requests/call.h"
#include "handlers/requests/suggest.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char common_names[] = "random_seed shared time_limit";

static json_t *unless_null(json_t *json) {
    return json_is_null(json) ? NULL : json;
}

Field field_at(const Field *object, const char *key) {
    if (object->json && !json_is_object(object->json))
        field_object(*object, NULL);
    return (Field){object->call, unless_null(json_object_get(object->json, key)), object, key, 0};
}

Field field_item(const Field *array, size_t index) {
    return (Field){array->call, unless_null(json_array_get(array->json, index)), array, NULL,
                   index};
}

static void append_path(Buffer *path, const Field *field) {
    if (!field->parent)
        return;
    append_path(path, field->parent);
    if (field->key)
        buffer_printf(path, "%s%.60s", path->size ? "." : "", field->key);
    else
        buffer_printf(path, "[%zu]", field->index);
}

bool field_fail(Field field, const char *format, ...) {
    if (!call_ok(field.call))
        return false;
    Problem *problem = &field.call->problem;
    char message[sizeof problem->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    Buffer path = {0};
    append_path(&path, &field);
    snprintf(problem->field, sizeof problem->field, "%s", buffer_text(&path));
    call_fail(field.call, STATUS_INVALID, "%s %s", path.size ? path.data : "the request", message);
    buffer_free(&path);
    return false;
}

PRINTF_LIKE(2, 3) static bool expected(Field field, const char *format, ...) {
    if (!call_ok(field.call))
        return false;
    char wanted[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);

    const json_t *json = field.json;
    if (!json)
        return field_fail(field, "is missing: expected %s", wanted);
    if (json_is_number(json))
        return field_fail(field, "must be %s, not %.15g", wanted, json_number_value(json));
    if (json_is_string(json))
        return field_fail(field, "must be %s, not \"%.60s\"", wanted, json_string_value(json));
    if (json_is_array(json))
        return field_fail(field, "must be %s, not an array of %zu", wanted, json_array_size(json));
    return field_fail(field, "must be %s, not %s", wanted,
                      json_is_object(json) ? "an object" : "a boolean");
}

static bool is_listed(const char *names, const char *key) {
    size_t length = strlen(key);
    for (const char *name = names; *name;) {
        const char *end = strchrnul(name, ' ');
        if ((size_t)(end - name) == length && memcmp(name, key, length) == 0)
            return true;
        name = end + (*end == ' ');
    }
    return false;
}

static void suggest_listed(Suggestion *suggestion, const char *names) {
    for (const char *name = names; *name;) {
        const char *end = strchrnul(name, ' ');
        suggestion_offer(suggestion, name, (size_t)(end - name));
        name = end + (*end == ' ');
    }
}

static bool refuse_member(const Field *object, const char *key, const char *names) {
    Suggestion suggestion = {.wanted = key};
    suggest_listed(&suggestion, names);
    if (!object->parent)
        suggest_listed(&suggestion, common_names);
    if (!*names)
        return field_fail(field_at(object, key), "is not a known field; none is taken here");
    return field_fail(field_at(object, key),
                      "is not a known field; did you mean '%s'? Known fields: %s",
                      suggestion.nearest, names);
}

bool field_object(Field field, const char *names) {
    if (!json_is_object(field.json))
        return names ? expected(field, "an object with fields among: %s", names)
                     : expected(field, "an object");
    for (void *member = names ? json_object_iter(field.json) : NULL; member;
         member = json_object_iter_next(field.json, member)) {
        const char *key = json_object_iter_key(member);
        bool common =
            !field.parent && (is_listed(common_names, key) ||
                              (field.call->body_type == BODY_CSV && strcmp(key, "sheet") == 0));
        if (!common && !is_listed(names, key))
            return refuse_member(&field, key, names);
    }
    return true;
}

size_t field_array(Field field, size_t least, size_t most) {
    size_t count = json_array_size(field.json);
    if (json_is_array(field.json) && count >= least && count <= most)
        return count;
    if (least == most)
        expected(field, "an array of %zu items", least);
    else
        expected(field, "an array of %zu to %zu items", least, most);
    return 0;
}

size_t field_batch(Field field, size_t most) {
    if (json_array_size(field.json) <= most || !call_ok(field.call))
        return field_array(field, 1, most);
    field_fail(field, "has %zu items, and the limit is %zu; send it in parts",
               json_array_size(field.json), most);
    field.call->problem.status = STATUS_TOO_LARGE;
    return 0;
}

static bool is_within(const json_t *json, double low, double high) {
    if (!json_is_number(json))
        return false;
    double value = json_number_value(json);
    return value >= low && value <= high;
}

double field_number(Field field, double low, double high) {
    if (is_within(field.json, low, high))
        return json_number_value(field.json);
    if (low <= -DBL_MAX && high >= DBL_MAX)
        expected(field, "a number");
    else
        expected(field, "a number from %.10g to %.10g", low, high);
    return fmin(fmax(0, low), high);
}

double field_number_or(Field field, double fallback, double low, double high) {
    return field.json ? field_number(field, low, high) : fallback;
}

int64_t field_integer(Field field, int64_t low, int64_t high) {
    double value = json_number_value(field.json);
    if (is_within(field.json, (double)low, (double)high) && fabs(value) <= 0x1p53 &&
        value == floor(value))
        return (int64_t)value;
    expected(field, "a whole number from %lld to %lld", (long long)low, (long long)high);
    return low;
}

int64_t field_integer_or(Field field, int64_t fallback, int64_t low, int64_t high) {
    return field.json ? field_integer(field, low, high) : fallback;
}

bool field_bool_or(Field field, bool fallback) {
    if (json_is_boolean(field.json))
        return json_is_true(field.json);
    if (field.json)
        expected(field, "true or false");
    return fallback;
}

static bool has_length(Field field, size_t count) {
    return (json_is_array(field.json) && json_array_size(field.json) == count) ||
           expected(field, "an array of %zu numbers", count);
}

bool field_numbers(Field field, double *values, size_t count, double low, double high) {
    has_length(field, count);
    for (size_t i = 0; i < count; i++)
        values[i] = field_number(field_item(&field, i), low, high);
    return call_ok(field.call);
}

bool field_floats_within(Field field, float *values, size_t count, double low, double high) {
    has_length(field, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)field_number(field_item(&field, i), low, high);
    return call_ok(field.call);
}

bool field_floats(Field field, float *values, size_t count) {
    return field_floats_within(field, values, count, -FLT_MAX, FLT_MAX);
}

/* `?name=560` reads as a number, but the text as typed is kept beside it. */
static const char *text_of(Field field) {
    if (json_is_string(field.json) || field.parent != &field.call->root)
        return json_string_value(field.json);
    return json_string_value(json_object_get(field.call->query, field.key));
}

const char *field_text(Field field) {
    const char *text = text_of(field);
    if (!text)
        expected(field, "a string");
    return text ? text : "";
}

const char *field_text_or(Field field, const char *fallback) {
    return field.json ? field_text(field) : fallback;
}

int field_choice(Field field, const char *const *names, size_t count) {
    const char *text = text_of(field);
    for (size_t i = 0; text && i < count; i++)
        if (strcmp(text, names[i]) == 0)
            return (int)i;
    Buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", names[i]);
    expected(field, "one of %s", buffer_text(&list));
    buffer_free(&list);
    return 0;
}

int field_choice_or(Field field, int fallback, const char *const *names, size_t count) {
    return field.json ? field_choice(field, names, count) : fallback;
}
