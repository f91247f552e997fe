/* Who a detector saw in one frame. */
#pragma once

#include "solvers/follow/feed.h"

#include <stddef.h>
#include <stdint.h>

#define PERSON_RADIUS 0.2     /* m; the least that anybody is taken to need */
#define WIDEST_BYSTANDER 10.0 /* m, as a radius */

typedef struct {
    uint64_t id; /* never 0 */
    Vector2 position;
    double radius;
} Bystander;

typedef struct {
    uint64_t target;   /* the id to follow, or 0 if they are unnamed */
    bool has_target;   /* they are among those seen */
    Sighting sighting; /* its frame and time hold for all, and its position with `has_target` */
    const Bystander *others;
    size_t other_count;
} People;
