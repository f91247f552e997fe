#include "solvers/ik/ais.h"

#include "solvers/dispatch.h"
#include "solvers/ik/lanes.h"

#include <string.h>

enum {
    POPULATION = 100,
    PARENTS = 20,
    CLONES = 10, /* for each parent: the paper's cloning factor of 0.1 times the population */
    NEWCOMERS = 10,
    BROOD = PARENTS * CLONES,
    DRAW_POOL = 2048
};

static const double redraw_probability = 0.001;

typedef struct {
    double cost;
    size_t slot;
} Rank;

typedef struct {
    const Objective *objective;
    Random random;
    Rank ranks[POPULATION]; /* best first */
    double points[POPULATION][AIS_MAX_DIMENSIONS], momenta[POPULATION][AIS_MAX_DIMENSIONS];
    double lower[AIS_MAX_DIMENSIONS], upper[AIS_MAX_DIMENSIONS];
    double brood[BROOD * AIS_MAX_DIMENSIONS], brood_costs[BROOD];
    /* Mutations pick from pools that are drawn once: fresh draws would cost more than the arm. */
    double normals[DRAW_POOL + AIS_MAX_DIMENSIONS], spreads[DRAW_POOL];
} Colony;

static void fill_pools(Colony *colony) {
    for (size_t i = 0; i < DRAW_POOL + AIS_MAX_DIMENSIONS; i++)
        colony->normals[i] = random_normal(&colony->random);
    /* Evenly from 10^-1.5 to 10^0.5 on a logarithmic scale. */
    colony->spreads[0] = pow(10, -1.5);
    for (size_t i = 1; i < DRAW_POOL; i++)
        colony->spreads[i] = colony->spreads[i - 1] * pow(100, 1.0 / DRAW_POOL);
}

static double random_gene(Colony *colony, size_t gene) {
    return random_between(&colony->random, colony->lower[gene], colony->upper[gene]);
}

static void sort_ranks(Colony *colony) {
    for (size_t i = 1; i < POPULATION; i++) {
        Rank rank = colony->ranks[i];
        size_t place = i;
        for (; place && colony->ranks[place - 1].cost > rank.cost; place--)
            colony->ranks[place] = colony->ranks[place - 1];
        colony->ranks[place] = rank;
    }
}

/* Replaces the `count` worst antibodies by random ones, or the first of them by `start`. */
static void renew(Colony *colony, size_t count, const double *start) {
    const Objective *objective = colony->objective;
    size_t size = objective->dimensions;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < size; j++)
            colony->brood[i * size + j] = start && !i ? start[j] : random_gene(colony, j);
    objective->evaluate(objective->context, colony->brood, count, colony->brood_costs);
    for (size_t i = 0; i < count; i++) {
        Rank *rank = &colony->ranks[POPULATION - 1 - i];
        rank->cost = colony->brood_costs[i];
        memcpy(colony->points[rank->slot], &colony->brood[i * size], size * sizeof(double));
        memset(colony->momenta[rank->slot], 0, size * sizeof(double));
    }
    sort_ranks(colony);
}

/* May write into the row after the clone's, so clones are made in order. */
static void mutate(Colony *colony, Rank parent, size_t size, double *clone) {
    const double *point = colony->points[parent.slot], *momentum = colony->momenta[parent.slot];
    uint64_t bits = random_bits(&colony->random);
    const double *normals = &colony->normals[bits / DRAW_POOL % DRAW_POOL];
    double spread = parent.cost * colony->spreads[bits % DRAW_POOL];
    double push = (double)(uint32_t)(bits >> 32) * 0x1p-31;
    for (size_t j = 0; j < size; j += LANE_COUNT) {
        Lanes genes = lanes_load(point + j) + spread * lanes_load(normals + j) +
                      push * lanes_load(momentum + j);
        genes = lanes_clamp(genes, lanes_load(colony->lower + j), lanes_load(colony->upper + j));
        memcpy(clone + j, &genes, sizeof genes);
    }
}

/* The number of genes before the next one that is drawn afresh. */
static size_t genes_to_skip(Colony *colony) {
    return (size_t)(log(1 - random_unit(&colony->random)) / log(1 - redraw_probability));
}

static void breed(Colony *colony) {
    size_t size = colony->objective->dimensions;
    for (size_t i = 0; i < BROOD; i++)
        mutate(colony, colony->ranks[i / CLONES], size, &colony->brood[i * size]);
    for (size_t i = genes_to_skip(colony); i < BROOD * size; i += 1 + genes_to_skip(colony))
        colony->brood[i] = random_gene(colony, i % size);
    colony->objective->evaluate(colony->objective->context, colony->brood, BROOD,
                                colony->brood_costs);
}

static void select_clone(Colony *colony, size_t parent) {
    size_t size = colony->objective->dimensions, best = parent * CLONES;
    double least = colony->brood_costs[best];
    for (size_t i = best + 1; i < (parent + 1) * CLONES; i++) {
        best = colony->brood_costs[i] < least ? i : best;
        least = colony->brood_costs[i] < least ? colony->brood_costs[i] : least;
    }
    Rank *rank = &colony->ranks[parent];
    double *point = colony->points[rank->slot], *momentum = colony->momenta[rank->slot];
    if (least >= rank->cost) {
        for (size_t j = 0; j < size; j++)
            momentum[j] *= 0.8;
        return;
    }
    rank->cost = least;
    for (size_t j = 0; j < size; j++) {
        momentum[j] = 0.5 * momentum[j] + 0.75 * (colony->brood[best * size + j] - point[j]);
        point[j] = colony->brood[best * size + j];
    }
}

VECTORISED void ais_minimise(const Objective *objective, const AisOptions *options, Random *random,
                             double *best) {
    Colony colony = {.objective = objective, .random = *random};
    memcpy(colony.lower, objective->lower, objective->dimensions * sizeof(double));
    memcpy(colony.upper, objective->upper, objective->dimensions * sizeof(double));
    for (size_t i = 0; i < POPULATION; i++)
        colony.ranks[i].slot = i;
    fill_pools(&colony);
    renew(&colony, POPULATION, options->start);
    for (size_t generation = 0;
         generation < options->generations && colony.ranks[0].cost > options->good_enough;
         generation++) {
        breed(&colony);
        for (size_t parent = 0; parent < PARENTS; parent++)
            select_clone(&colony, parent);
        renew(&colony, NEWCOMERS, NULL);
    }
    memcpy(best, colony.points[colony.ranks[0].slot], objective->dimensions * sizeof *best);
    *random = colony.random;
}
