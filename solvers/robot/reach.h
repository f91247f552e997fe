/* A ball that holds every position of a chain's wrist, for turning far targets down at once. */
#pragma once

#include "solvers/robot/chain.h"

typedef struct {
    Vector3 centre; /* in the first axis's frame */
    double radius;  /* infinite with an unlimited prismatic joint */
    double length;  /* the chain's size, always finite */
    Vector3 wrist;  /* in the last axis's frame: the point that stays in the ball */
} Reach;

Reach reach_measure(const Chain *chain);
