#include "solvers/exercise/kite.h"

#include "base/budget.h"
#include "solvers/random.h"
#include "solvers/scalar.h"

#include <string.h>

#define DIVE_ABOVE 0.9 /* a kite whose draw is above this dives; the others hover */
#define SPIRAL_RADIUS 2.0

enum {
    SPIRAL_FREEDOM = 5 /* degrees of freedom of the spiral's Student distribution */
};

typedef struct {
    const Objective *objective;
    const KiteSearch *search;
    Random random;
    double *points, *costs, *leader, *trial;
} Flock;

static bool is_prime(size_t number) {
    for (size_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

void kite_good_points(size_t dimensions, size_t count, double *points) {
    size_t prime = 2 * dimensions + 3;
    while (!is_prime(prime))
        prime++;
    for (size_t j = 0; j < dimensions; j++) {
        double step = 2 * cos(2 * M_PI * (double)(j + 1) / (double)prime);
        for (size_t i = 0; i < count; i++) {
            double value = (double)(i + 1) * step;
            points[i * dimensions + j] = value - floor(value);
        }
    }
}

static void scatter(Flock *flock) {
    const Objective *objective = flock->objective;
    size_t dimensions = objective->dimensions, kites = flock->search->kites;
    if (flock->search->improved)
        kite_good_points(dimensions, kites, flock->points);
    for (size_t kite = 0; kite < kites; kite++)
        for (size_t j = 0; j < dimensions; j++) {
            double *value = &flock->points[kite * dimensions + j];
            double share = flock->search->improved ? *value : random_unit(&flock->random);
            *value = objective->lower[j] + (objective->upper[j] - objective->lower[j]) * share;
        }
    objective->evaluate(objective->context, flock->points, kites, flock->costs);
}

static double spiral(Random *random) {
    double chi_squared = 0;
    for (int i = 0; i < SPIRAL_FREEDOM; i++)
        chi_squared += square(random_normal(random));
    double radius = SPIRAL_RADIUS * random_normal(random) / sqrt(chi_squared / SPIRAL_FREEDOM);
    double angle = random_between(random, 0, 2 * M_PI);
    return radius * sin(angle) * radius * cos(angle) * radius * angle;
}

static double cauchy(Random *random) {
    return tan(M_PI * (random_unit(random) - 0.5));
}

static void move_if_better(Flock *flock, size_t kite) {
    const Objective *objective = flock->objective;
    size_t dimensions = objective->dimensions;
    for (size_t j = 0; j < dimensions; j++)
        flock->trial[j] = clamp(flock->trial[j], objective->lower[j], objective->upper[j]);
    double cost;
    objective->evaluate(objective->context, flock->trial, 1, &cost);
    if (cost < flock->costs[kite]) {
        flock->costs[kite] = cost;
        memcpy(flock->points + kite * dimensions, flock->trial, dimensions * sizeof(double));
    }
}

static void attack(Flock *flock, size_t kite, double draw, double reach) {
    size_t dimensions = flock->objective->dimensions;
    const double *point = flock->points + kite * dimensions;
    double step = flock->search->improved ? reach * spiral(&flock->random) : reach;
    double dive = 1 + sin(draw);
    for (size_t j = 0; j < dimensions; j++) {
        double direction = draw > DIVE_ABOVE ? dive : random_between(&flock->random, -1, 1);
        flock->trial[j] = point[j] + step * direction * point[j];
    }
    move_if_better(flock, kite);
}

static void migrate(Flock *flock, size_t kite, double draw) {
    size_t dimensions = flock->objective->dimensions;
    const double *point = flock->points + kite * dimensions, *leader = flock->leader;
    size_t rival = random_below(&flock->random, flock->search->kites);
    bool ahead = flock->costs[kite] < flock->costs[rival];
    double step = 0, weight = 2 * cos(draw);
    for (size_t j = 0; j < dimensions; j++) {
        if (j == 0 || !flock->search->shared_step)
            step = cauchy(&flock->random);
        flock->trial[j] =
            point[j] + step * (ahead ? point[j] - leader[j] : leader[j] - weight * point[j]);
    }
    move_if_better(flock, kite);
}

/* Returns the leader's cost. */
static double choose_leader(Flock *flock) {
    size_t dimensions = flock->objective->dimensions, best = 0;
    for (size_t kite = 1; kite < flock->search->kites; kite++)
        if (flock->costs[kite] < flock->costs[best])
            best = kite;
    memcpy(flock->leader, flock->points + best * dimensions, dimensions * sizeof(double));
    return flock->costs[best];
}

bool kite_minimise(const Objective *objective, const KiteSearch *search, const Task *task,
                   double *best, double *curve) {
    size_t dimensions = objective->dimensions, kites = search->kites;
    double *block = budget_calloc(kites * (dimensions + 1) + dimensions, sizeof *block);
    if (!block)
        return false;
    Flock flock = {objective, search, random_stream(search->seed, 0), .points = block};
    flock.costs = block + kites * dimensions;
    flock.trial = flock.costs + kites;
    flock.leader = best;
    scatter(&flock);
    choose_leader(&flock);
    bool going = true;
    for (size_t iteration = 0; going && iteration < search->iterations; iteration++) {
        double progress = (double)(iteration + 1) / (double)search->iterations;
        double reach = 0.05 * exp(-2 * square(progress));
        for (size_t kite = 0; going && kite < kites; kite++) {
            double draw = random_unit(&flock.random);
            attack(&flock, kite, draw, reach);
            migrate(&flock, kite, draw);
            going = task_report(task, progress);
        }
        curve[iteration] = choose_leader(&flock);
    }
    budget_free(block);
    return going;
}
