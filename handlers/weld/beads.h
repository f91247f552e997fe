/* Reads a table of measured beads. */
#pragma once

#include "handlers/weld/document.h"

/* Finds out which of the named inputs are categories or switches, with the help of the request's
 * `categories`. Returns the table without its summary rows; NULL with a problem. */
const Table *beads_survey(Call *call, const Table *table, size_t most, NamedModel *named);

/* One sample for each output, which lives as long as the call. False with a problem. */
bool beads_read(Call *call, const Table *table, size_t most, const NamedModel *named,
                Sample *samples);
