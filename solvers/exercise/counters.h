/* Finds the columns that count or identify rows. They say when a row was recorded, and so give away
 * its label: a network that sees them scores perfectly and has learnt nothing. */
#pragma once

#include "solvers/exercise/corpus.h"

/* `scratch` has room for a value from each row. */
bool column_is_counter(const char *name, const double *values, const Series *series, size_t count,
                       double *scratch);
