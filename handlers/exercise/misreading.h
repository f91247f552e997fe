/* Catches recordings that would be read as something that they are not. */
#pragma once

#include "handlers/exercise/rows.h"

/* Refuses a recording whose clock is not in seconds, or that is several recordings on one clock.
 * `table` gives line numbers, or is NULL. */
bool recording_check(Call *call, const Table *table, const Recording *recording, size_t channels,
                     const Windowing *windowing);

/* Refuses one whose rows take turns between people or sensors that a column of text tells apart. */
bool recording_check_turns(Call *call, const Table *table, const Recording *recording,
                           size_t channels);

/* Refuses an archive whose names or dates show its files to be sensors that share `channel` (a
 * column), and warns if they only could be. Rows whose `owners` differ are never of one set. */
bool files_check(Call *call, const Table *table, const double *times, const size_t *owners,
                 size_t channel);

/* For training, where one owner's files show one movement: refuses those that span the same time
 * with unlike signals. `all` has the times and the `count` channels of every row. */
bool files_check_alike(Call *call, const Table *table, const Recording *all, const size_t *owners,
                       size_t channel, size_t count);
