/* All the solutions of one target: in closed form where the arm has one, else by many descents. */
#pragma once

#include "solvers/ik/search.h"

enum {
    BRANCHES_MAX = 16 /* no six-joint arm has more */
};

typedef struct {
    size_t count;
    bool complete; /* there is no other that is free and within the bounds */
    IkFit fits[BRANCHES_MAX];
} Branches;

/* Each is at its turn nearest the query's start, or else home (mid-range with no checker), and the
 * nearest comes first. `known` is what search_run gave for the query. */
void branches_find(const IkProblem *problem, const IkQuery *query, const IkFit *known,
                   Branches *branches);
