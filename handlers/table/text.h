/* From the bytes of an upload to text. */
#pragma once

#include "handlers/requests/call.h"
#include "handlers/table/cell.h"

/* The call's body as UTF-8 without NUL or byte-order mark. It points into the body, unless it was
 * converted or `copy` is set: then into the arena. False with a problem. */
bool text_of_body(Call *call, Arena *arena, bool copy, Span *text);

/* Counts lines ended by LF, CRLF or CR, and the one after the last of them. */
size_t text_count_lines(Span text);
