/* What the libFuzzer targets share: the handlers, called in process on a catalog of the built-ins
 * and the examples' resources. Targets run from the project's root.
 *
 * Beside what the sanitizers find, a 500, a reply that is not JSON, a command that is not a number
 * and a trained model that does not load all abort. */
#pragma once

#include "server/runs/execution.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *count, char ***arguments);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

typedef struct {
    const Operation *operation;
    Buffer body;
} Example;

/* The requests in examples/; ends with a NULL operation. */
const Example *harness_examples(void);

/* libFuzzer's bytes, with the NUL after them that a request's body has. The caller frees it. */
Buffer harness_copy(const uint8_t *data, size_t size);

/* Opens a call on a JSON text, as jansson works only inside one. Close it in any case. */
bool harness_open(Call *call, const char *json, size_t size);

/* Runs the operation unless it is costly. `reply`, if not NULL, receives a successful one. */
void harness_run(const Operation *operation, const Request *request, Buffer *reply);
/* Likewise with the fields of an open call. */
void harness_run_edited(const Operation *operation, const Call *edited, Buffer *reply);

/* Loads an upload and, if it is accepted, runs the examples that could name it. */
void harness_upload(const ResourceType *type, const Request *request);
