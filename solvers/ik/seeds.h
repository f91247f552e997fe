/* A table of joint vectors by where they put the wrist, so that a descent starts near its answer.
 *
 * The first and the last joint only spin the arm and the tool, and are worked out for each target.
 * That leaves four coordinates: the wrist's distance and elevation, and the direction of the last
 * axis. A few thousand cells cover them. */
#pragma once

#include "solvers/robot/reach.h"

enum {
    SEEDS_PER_CELL = 4,
    HOMELY_SEEDS = 8
};

typedef struct SeedTable SeedTable;

/* False for chains too short to need a table, or whose ends are not plain revolute joints. */
bool seeds_suit(const Chain *chain, const Reach *reach);

/* With `homely`, each cell also gets the seed nearest to home for each way of facing and of rolling
 * the wrist. NULL when memory runs out. Release it with budget_free. */
SeedTable *seeds_create(const Chain *chain, const Reach *reach, bool homely);

typedef struct {
    size_t cell;
    float azimuth;
    float roll[3]; /* the wrist's x, with the azimuth taken out */
} SeedKey;

/* `wrist` is the last axis's frame, moved to the reach's wrist point, in the first axis's frame. */
SeedKey seeds_locate(const SeedTable *table, const Frame *wrist);

/* The seed of that rank among those whose end joints fall within `bounds`; false if none. */
bool seeds_get(const SeedTable *table, const SeedKey *key, size_t rank, const Range *bounds,
               double *joints);

/* One of the cell's HOMELY_SEEDS, whose end joints may be outside their limits; false if none. */
bool seeds_get_homely(const SeedTable *table, const SeedKey *key, size_t index, double *joints);
