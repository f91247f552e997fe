/* Trained models. One is stored and exported as {"kind": "weld", "format": 1, "model": {...}}. */
#pragma once

#include "handlers/requests/call.h"

struct ModelKind {
    const char *name;    /* the document's `kind` */
    int format;          /* the newest layout of `model`; `load` takes every one up to it */
    const char *builtin; /* the model used when a request names none */
    /* Parses `model` into memory of its own; NULL with a problem. Anyone may upload one, so it
     * checks every size and number. */
    void *(*load)(const Field *model, int format);
    void (*destroy)(void *value);
    size_t (*size)(const void *value); /* the bytes that `destroy` would free */
};

typedef struct {
    const ModelKind *kind;
    void *value;
} Model;

/* The parsed model that the field names, or the kind's built-in one. As call_resource. */
const void *call_model(Field field, const ModelKind *kind);

/* For preparing a training: reads `name` and checks that the caller may store under it. */
void call_model_name(Call *call);

/* Returns the buffer for the members of `model`, whose object is open. If the handler succeeds,
 * the model is stored with its run, and the reply gains `model`, `name` and `version`. */
Buffer *call_model_begin(Call *call);

/* For those who run a training: closes what call_model_begin opened. */
void call_model_end(Call *call);
