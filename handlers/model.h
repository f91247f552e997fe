/* Trained models. One is stored and exported as {"kind": "weld", "format": 1, "model": {...}}. */
#pragma once

#include "handlers/call.h"

typedef struct {
    const char *name;    /* the document's `kind` */
    int format;          /* the newest layout of `model`; `load` takes every one up to it */
    const char *builtin; /* the model used when a request names none */
    /* Parses `model` into memory of its own; NULL with a problem. Anyone may upload one, so it
     * checks every size and number. */
    void *(*load)(const Field *model, int format);
    void (*destroy)(void *value);
} ModelKind;

typedef struct {
    const ModelKind *kind;
    void *value;
} Model;

/* The parsed model that the field names, or the kind's built-in one. As call_resource. */
const void *call_model(Field field, const ModelKind *kind);

/* For a training, before call_admit: reads `name` and checks that the caller may store under it. */
void call_model_name(Call *call);

/* Returns the buffer for the members of `model`, whose object is open. If the handler succeeds,
 * the model is stored with its run, and the reply gains `model`, `name` and `version`. */
Buffer *call_model_begin(Call *call, const ModelKind *kind);

/* For those who store models. */

/* Closes what call_model_begin opened. */
void call_model_end(Call *call);

/* Writes an uploaded document without the members that GET adds to it. */
void model_write_document(const Call *upload, Buffer *out);

/* The kind of a stored document, which always begins with it. */
void model_peek_kind(const Buffer *document, char *kind, size_t capacity);
