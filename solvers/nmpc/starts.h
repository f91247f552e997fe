/* Guesses for the solvers. A robot far from its reference can turn either way, swing wide or
 * reverse, and each choice is a local minimum of its own. */
#pragma once

#include "solvers/nmpc/problem.h"

enum {
    START_COUNT = 12,
    START_SCOUTS = 6, /* when this many all lead to one minimum, the rest seldom find another */
};

/* Writes N controls within limits, or returns false if the limits rule that manoeuvre out. Start 0
 * follows the reference, and is the one to use near it. */
bool start_controls(const NmpcProblem *problem, int start, Control *controls);

/* Whether these controls keep so close to the reference that no other manoeuvre is worth trying. */
bool start_suffices(const NmpcProblem *problem, const Control *controls);
