/* The units that a table states, in its names or in a row below them. */
#pragma once

#include "handlers/table/table.h"

typedef enum {
    QUANTITY_UNKNOWN,
    QUANTITY_TIME,
    QUANTITY_LENGTH,
    QUANTITY_ANGLE,
    QUANTITY_SPEED,
    QUANTITY_TURN_RATE,
    QUANTITY_ACCELERATION
} Quantity;

typedef struct {
    Span text; /* empty if none is stated */
    Quantity quantity;
    double per_si; /* how many make the SI unit; 1 if it is unknown */
} TableUnit;

TableUnit unit_named(Span text);

/* Takes the unit off the end of a name: anything in brackets, or a known one as in "time_ms". */
TableUnit unit_take(Span *name);

TableUnit table_unit(const Table *table, size_t column);
/* What the row of units alone says; empty without one. */
Span table_unit_below(const Table *table, size_t column);

/* As table_find; failing that, the only column whose name differs just in its unit. */
size_t table_find_quantity(const Table *table, const char *name);
/* Likewise, but a missing column is a 422. */
size_t table_require_quantity(Call *call, const Table *table, const char *name);

/* A whole column in SI units, which a column that states none has already. NULL with a problem. */
const double *table_measures(Call *call, const Table *table, size_t column, Quantity quantity,
                             double limit);
/* Likewise, but an empty or NA cell is NaN. */
const double *table_measures_with_gaps(Call *call, const Table *table, size_t column,
                                       Quantity quantity, double limit);

/* `values` over `divisor`, with no copy if that is 1. NULL with a problem, or if they are NULL. */
const double *values_divide(Call *call, const double *values, size_t count, double divisor);
