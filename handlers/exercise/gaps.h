/* Aligns channels that were sampled at different rates, or have missing readings. */
#pragma once

#include "handlers/exercise/rows.h"

/* In each recording, which is the rows of one key, it keeps the rows that have the fastest channel,
 * and interpolates the others there. A row that stays incomplete is left out. It sets `all`'s rows,
 * and replaces any of `columns` that has a NaN by a copy. If they come from a `table`, `places` has
 * their columns there, and it knows which those are. False with a problem. */
bool gaps_close(Call *call, Recording *all, const size_t *keys, const double **columns,
                const char *const *names, size_t channels, size_t rows, const Table *table,
                const size_t *places);
