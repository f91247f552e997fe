/* `memory`: the state of a control loop, which the client carries from reply to request.
 *
 * The text holds the resource versions in use, a handler's bytes and a checksum over both and the
 * `label`. The label names the operation and the layout of its bytes, as "nmpc/step 1"; change its
 * number with the layout. The checksum has no secret, so a restart changes nothing. It catches
 * damage but not forgery: a handler still checks every count, index and number that it reads. */
#pragma once

#include "handlers/call.h"

typedef struct {
    const void *bytes; /* NULL when the request has none; aligned to 16; freed with the call */
    size_t size;
} Memory;

/* Call it before any call_resource, so that names resolve to the versions that it pins. */
Memory memory_read(Call *call, const char *label);

/* The 422 for a memory whose contents make no sense. Always false. */
bool memory_refuse(Call *call);

/* Adds the `memory` member to the reply. Zero any padding first: replies must repeat exactly. */
void memory_write(Call *call, const char *label, const void *bytes, size_t size);
