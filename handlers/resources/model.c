#include "handlers/resources/model.h"

#include "base/budget.h"
#include "handlers/operations.h"
#include "handlers/resources/resource.h"

#include <stdio.h>
#include <string.h>

static const ModelKind *const kinds[] = {&nmpc_model_kind, &ik_model_kind, &weld_model_kind,
                                         &exercise_model_kind, &follow_model_kind};

static const char *const document_members[] = {"kind", "format", "model"};

static void *load_model(Call *call) {
    const Field *document =
        call_fields(call, "kind format model name version versions owner builtin created_at size");
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        names[i] = kinds[i]->name;
    const ModelKind *kind = kinds[field_choice(field_at(document, "kind"), names, COUNT_OF(names))];
    Field format_field = field_at(document, "format");
    int format = (int)field_integer(format_field, 1, INT16_MAX);
    if (format > kind->format)
        field_fail(format_field, "is %d, but this robosolve reads %s models up to %d; upgrade it",
                   format, kind->name, kind->format);
    Field body = field_at(document, "model");
    void *value = call_ok(call) && field_object(body, NULL) ? kind->load(&body, format) : NULL;
    Model *model = value && call_ok(call) ? budget_malloc(sizeof *model) : NULL;
    if (model) {
        *model = (Model){kind, value};
        return model;
    }
    if (value)
        kind->destroy(value);
    call_out_of_memory(call);
    return NULL;
}

static void destroy_model(void *value) {
    Model *model = value;
    model->kind->destroy(model->value);
    budget_free(model);
}

static size_t size_model(const void *value) {
    const Model *model = value;
    return sizeof *model + model->kind->size(model->value);
}

static void describe_model(const void *value, Buffer *out) {
    write_text(out, "kind", ((const Model *)value)->kind->name);
}

const void *call_model(Field field, const ModelKind *kind) {
    const Model *model = call_resource(field, &model_type, kind->builtin);
    if (model && model->kind != kind) {
        field_fail(field, "names a model of kind '%s', but this operation needs kind '%s'",
                   model->kind->name, kind->name);
        return NULL;
    }
    return model ? model->value : NULL;
}

void call_model_name(Call *call) {
    Field field = field_at(&call->root, "name");
    const char *name = field_text(field);
    if (!resource_name_is_valid(name))
        field_fail(field, "must be %s", resource_name_rule);
    else if (call->caller.replays ||
             resource_check_writable(call, &model_type, name, call->trains->name))
        COPY_TEXT(call->model_name, name);
}

Buffer *call_model_begin(Call *call) {
    const ModelKind *kind = call->trains;
    write_object(&call->model, NULL);
    write_text(&call->model, "kind", kind->name);
    write_integer(&call->model, "format", kind->format);
    write_object(&call->model, "model");
    return &call->model;
}

void call_model_end(Call *call) {
    write_object_end(&call->model);
    write_object_end(&call->model);
}

static void write_tree(Buffer *out, const char *key, json_t *json) {
    const char *name;
    size_t index;
    json_t *child;
    if (json_is_object(json)) {
        write_object(out, key);
        json_object_foreach(json, name, child) write_tree(out, name, child);
        write_object_end(out);
    } else if (json_is_array(json)) {
        write_array(out, key);
        json_array_foreach(json, index, child) write_tree(out, NULL, child);
        write_array_end(out);
    } else if (json_is_number(json)) {
        write_number(out, key, json_number_value(json));
    } else if (json_is_boolean(json)) {
        write_bool(out, key, json_is_true(json));
    } else {
        write_text(out, key, json_string_value(json));
    }
}

/* Leaves out the members that GET adds. */
static void write_document(const Call *upload, Buffer *out) {
    write_object(out, NULL);
    for (size_t i = 0; i < COUNT_OF(document_members); i++)
        write_tree(out, document_members[i],
                   json_object_get(upload->root.json, document_members[i]));
    write_object_end(out);
}

/* A stored document always begins with its kind. */
static void read_kind(const Buffer *document, char *kind, size_t capacity) {
    static const char opening[] = "{\"kind\":\"";
    bool begins = strncmp(buffer_text(document), opening, strlen(opening)) == 0;
    const char *name = begins ? document->data + strlen(opening) : "";
    snprintf(kind, capacity, "%.*s", (int)strcspn(name, "\""), name);
}

const ResourceType model_type = {.collection = "models",
                                 .noun = "model",
                                 .bodies = BODY_JSON,
                                 .load = load_model,
                                 .destroy = destroy_model,
                                 .size = size_model,
                                 .describe = describe_model,
                                 .write_document = write_document,
                                 .read_kind = read_kind};
