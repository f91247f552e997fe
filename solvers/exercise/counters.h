/* Finds the columns that count or identify rows. They leak the label, since it follows from when a
 * row was recorded: a network that sees them scores perfectly and generalises to nothing. */
#pragma once

#include "solvers/exercise/corpus.h"

/* `scratch` has room for a value from each row. */
bool column_is_counter(const char *name, const double *values, const Series *series, size_t count,
                       double *scratch);
