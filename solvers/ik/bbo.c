#include "solvers/ik/bbo.h"

#include "base/budget.h"

#include <math.h>
#include <string.h>

enum {
    HABITATS = 50,
    ELITES = 2
};

static const double mutation_probability = 0.05, first_spread = 0.1, last_spread = 0.005;

typedef struct {
    double *features; /* a row for each habitat */
    double costs[HABITATS];
    size_t order[HABITATS]; /* best first */
} Generation;

static void sort_habitats(Generation *generation) {
    for (size_t i = 0; i < HABITATS; i++) {
        size_t place = i;
        for (; place && generation->costs[generation->order[place - 1]] > generation->costs[i];
             place--)
            generation->order[place] = generation->order[place - 1];
        generation->order[place] = i;
    }
}

static void assess(const Objective *objective, Generation *generation) {
    objective->evaluate(objective->context, generation->features, HABITATS, generation->costs);
    sort_habitats(generation);
}

static double *ranked(const Generation *generation, size_t rank, size_t size) {
    return generation->features + generation->order[rank] * size;
}

/* Immigration rises linearly with a habitat's rank, and emigration falls. */
static void migrate(const Generation *old, Generation *next, size_t size, double spread,
                    Random *random) {
    for (size_t rank = 0; rank < HABITATS; rank++) {
        double immigration = (double)(rank + 1) / (HABITATS + 1);
        for (size_t j = 0; j < size; j++) {
            size_t source = rank;
            if (random_unit(random) < immigration)
                source = HABITATS - 1 - (size_t)(HABITATS * sqrt(random_unit(random)));
            double feature = ranked(old, source, size)[j];
            if (random_unit(random) < mutation_probability)
                feature += spread * random_normal(random);
            next->features[rank * size + j] = feature;
        }
    }
}

static void keep_elites(const Generation *old, Generation *next, size_t size) {
    for (size_t rank = 0; rank < ELITES; rank++) {
        size_t worst = HABITATS - 1 - rank;
        memcpy(ranked(next, worst, size), ranked(old, rank, size), size * sizeof(double));
        next->costs[next->order[worst]] = old->costs[old->order[rank]];
    }
    sort_habitats(next);
}

bool bbo_minimise(const Objective *objective, size_t generations, Random *random, const Task *task,
                  double *best, double *history) {
    size_t size = objective->dimensions, done = 0;
    double *features = budget_calloc(size * 2 * HABITATS, sizeof *features);
    if (!features)
        return false;
    Generation pair[2] = {{.features = features}, {.features = features + HABITATS * size}};
    for (size_t i = 0; i < HABITATS * size; i++)
        features[i] =
            random_between(random, objective->lower[i % size], objective->upper[i % size]);
    assess(objective, &pair[0]);

    for (; done < generations && task_report(task, (double)done / (double)generations); done++) {
        Generation *old = &pair[done % 2], *next = &pair[(done + 1) % 2];
        double age = (double)done / (double)generations;
        migrate(old, next, size, first_spread * pow(last_spread / first_spread, age), random);
        assess(objective, next);
        keep_elites(old, next, size);
        history[done] = next->costs[next->order[0]];
    }
    memcpy(best, ranked(&pair[done % 2], 0, size), size * sizeof *best);
    budget_free(features);
    return done == generations;
}
