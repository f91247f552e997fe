/* From the bytes of a file to text. */
#pragma once

#include "handlers/requests/call.h"
#include "handlers/table/cell.h"

/* Makes `text` UTF-8 without NUL or byte-order mark. It stays where it is, unless it is converted
 * or `copy` is set: then it moves into the arena. False with a problem. */
bool text_decode(Call *call, Arena *arena, bool copy, Span *text);

/* Counts lines ended by LF, CRLF or CR, and the one after the last of them. */
size_t text_count_lines(Span text);
