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

/* Whether most channels change little from one row to the next, as raw samples do. */
bool recording_is_smooth(const Recording *recording, size_t channels);

/* Refuses an archive whose files would count as sets, though they seem to be sensors that share the
 * name of a channel (a column). Rows whose `owners` differ are never of one set. */
bool files_check(Call *call, const Table *table, const double *times, const size_t *owners,
                 size_t channel);
