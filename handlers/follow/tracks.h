/* Reads people's tracks, from JSON or from a table with the columns track, t, x and y. */
#pragma once

#include "handlers/table/table.h"
#include "solvers/follow/samples.h"

#define IMPLAUSIBLE_SPEED 12.0 /* m/s; a faster track is in the wrong units */

/* It lives as long as the call, and is empty after a problem. */
typedef struct {
    Track *items;
    const char **names; /* as the table has them; NULL for JSON, or without a `track` column */
    size_t count, points;
} Tracks;

/* Both check that time rises along each track. */

/* Each must have `least_points`. */
Tracks read_tracks(Field field, size_t least_points);

/* Tracks come in the order of their first rows. Their rows may be mixed, as in a sensor's log.
 * One with fewer than `least_points` is left out, with a warning. The request's `time_unit` and
 * `date_order` apply. */
Tracks read_table_tracks(Call *call, const Table *table, size_t least_points);
