/* How a problem and warnings stand in a reply. */
#pragma once

#include "handlers/requests/call.h"
#include "storage/store.h"

/* Opens an RFC 9457 object and writes its members. */
void write_problem(Buffer *out, const Problem *problem);

/* The `warnings` member, if a call collected any. */
void write_warnings(Buffer *out, const Buffer *warnings);

extern const char busy_detail[], disk_full_detail[];

/* The 507 for a write that found no room or failed. Always false. */
bool call_disk_full(Call *call);

/* False, with a 507, unless a change that cannot be taken back is safe on the disk. */
bool call_check_written(Call *call, WriteResult result);
