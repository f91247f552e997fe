/* `memory`: the state of a control loop, which the client carries from reply to request.
 *
 * The text holds the resource versions in use, a handler's bytes, and a checksum over both that is
 * keyed by the operation and the version of its layout. The checksum has no secret, so a restart
 * changes nothing. It catches damage but not forgery: read the bytes with base/codec.h, which
 * checks each value. A new layout takes the next version, and goes on reading the earlier ones, so
 * that logged steps replay and a robot drives on through an upgrade. */
#pragma once

#include "handlers/requests/call.h"

typedef struct {
    const char *operation;
    int version; /* the one that is written */
} MemoryLayout;

typedef struct {
    const void *bytes; /* NULL when the request has none; aligned to 16; freed with the call */
    size_t size;
    int version;
} Memory;

/* Call it before any call_resource, so that names resolve to the versions that it pins. */
Memory memory_read(Call *call, const MemoryLayout *layout);

/* The 422 for a memory whose contents make no sense. Always false. */
bool memory_refuse(Call *call);

/* Adds the `memory` member to the reply.  */
void memory_write(Call *call, const MemoryLayout *layout, const void *bytes, size_t size);
