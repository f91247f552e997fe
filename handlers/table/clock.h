/* Reads a column of times as seconds. */
#pragma once

#include "handlers/table/table.h"

#define CLOCK_LIMIT 1e11 /* seconds either side of 0 */

typedef enum {
    DATE_ORDER_UNSAID,
    DATE_DAY_FIRST,
    DATE_MONTH_FIRST
} DateOrder;

typedef struct {
    double per_second; /* 0 to go by the column's unit, or its size */
    DateOrder date_order;
    bool from_request; /* so a message may name these fields */
    bool gaps;         /* an empty or NA cell is NaN */
} ClockForm;

/* From the request's `time_unit` and `date_order`, with gaps. */
ClockForm clock_form_read(const Field *request);

/* Ticks in a second, for a clock of that name whose first reading is `first`. */
double clock_per_second(Span name, double first);

/* The column that is named as a clock and runs as one, or TABLE_NO_COLUMN. */
size_t table_find_clock(const Table *table);

/* Dates count from 1970, and times of day from the first row's midnight. NULL with a problem. */
const double *table_clock(Call *call, const Table *table, size_t column, ClockForm form);

/* Carries the clock on where a counter wraps, within each run of rows that have the same key. It
 * copies the times only then. NULL with a problem, or if they are NULL. */
const double *clock_unwrap(Call *call, const double *times, const size_t *keys, size_t count);

/* The whole periods of a counter that make `next` follow closely on `latest`; 0 if none do. */
double clock_wraps_between(double latest, double next);
