/* The targets of ik/solve: a list in JSON, a table, or rows of float64. */
#pragma once

#include "handlers/requests/call.h"
#include "solvers/ik/problem.h"

typedef struct {
    size_t count;
    const IkTarget *list; /* NULL in the bulk form */
    const char *rows;     /* the bulk form's body */
    bool has_frame;
    Frame frame; /* that they are given in */
} Targets;

/* Reads `targets` or the body, and `frame`. `most` bounds all but the bulk form. False with a
 * problem. */
bool targets_read(const Field *request, size_t most, bool needs_orientation, Targets *targets);

/* In the robot's base frame. */
IkTarget targets_get(const Targets *targets, size_t index);
