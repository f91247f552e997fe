#include "handlers/weld/names.h"

#include "handlers/requests/suggest.h"

#include <string.h>

static bool holds(const Names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->names[i], name) == 0)
            return true;
    return false;
}

bool names_add(Names *names, const Names *others, Field field) {
    static const Names reserved = {2, {"intervals", "extrapolated"}};
    const char *name = field_text(field);
    if (!*name || strlen(name) > TABLE_MAX_NAME)
        return field_fail(field, "must be a column name of 1 to %d bytes", TABLE_MAX_NAME);
    if (holds(names, name) || holds(others, name))
        return field_fail(field, "repeats '%s'; a column is one input or one output", name);
    if (holds(&reserved, name))
        return field_fail(field, "cannot be '%s', which predictions use; rename the column", name);
    names->names[names->count++] = name;
    return true;
}

static bool refuse_member(const Names *names, const Field *object, const char *key) {
    Suggestion suggestion = {.wanted = key};
    Buffer list = {0};
    for (size_t i = 0; i < names->count; i++) {
        suggestion_offer(&suggestion, names->names[i], strlen(names->names[i]));
        buffer_printf(&list, "%s%s", i ? ", " : "", names->names[i]);
    }
    field_fail(field_at(object, key), "is not known here; did you mean '%s'? The model has: %s",
               suggestion.nearest, buffer_text(&list));
    buffer_free(&list);
    return false;
}

bool names_check_members(const Names *names, Field object) {
    if (!field_object(object, NULL))
        return false;
    const char *key;
    json_t *value;
    json_object_foreach(object.json, key, value) {
        if (!holds(names, key))
            return refuse_member(names, &object, key);
    }
    return true;
}

void names_write_values(const Names *names, const double *values, Buffer *out) {
    for (size_t i = 0; i < names->count; i++)
        write_number(out, names->names[i], values[i]);
}

void names_write_trust(const Names *outputs, const WeldPrediction *prediction, Buffer *out) {
    write_object(out, "intervals");
    for (size_t i = 0; i < outputs->count; i++)
        write_numbers(out, outputs->names[i], prediction->intervals[i], 2);
    write_object_end(out);
    write_bool(out, "extrapolated", prediction->extrapolated);
}
