/* Turns the tabular part of a reply into CSV. */
#pragma once

#include "base/buffer.h"

/* `json` is a reply as base/writer.h wrote it. `table` names its member to convert, and may go on
 * to name the columns of rows that are plain arrays: "controls v omega". The member is a list of
 * rows, or an object of columns. Nested values get columns such as "joints.0". Text that a
 * spreadsheet would run as a formula gets a leading apostrophe.
 *
 * False, with nothing written, if `table` is NULL or the reply has no such table. When memory runs
 * out it is true, and `csv` has failed. */
bool csv_from_reply(const Buffer *json, const char *table, Buffer *csv);
