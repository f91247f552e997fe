/* The names of a bead model's inputs and outputs, in requests and replies. */
#pragma once

#include "handlers/table/table.h"
#include "solvers/weld/model.h"

/* The size of any setting or measure. */
#define WELD_VALUE_LIMIT 1e12
#define WELD_LEAST_STEP 1e-6

typedef struct {
    size_t count;
    const char *names[WELD_MAX_INPUTS];
} Names;

/* Adds the field's text to `names`, unless it is there or in `others` already, or is one that
 * replies use themselves. */
bool names_add(Names *names, const Names *others, Field field);

/* An object whose members are all among the names. */
bool names_check_members(const Names *names, Field object);

/* One member for each name. */
void names_write_values(const Names *names, const double *values, Buffer *out);
/* A prediction's members `intervals` and `extrapolated`. */
void names_write_trust(const Names *outputs, const WeldPrediction *prediction, Buffer *out);
