#include "solvers/random.h"

#include <math.h>

/* Kinderman and Monahan's ratio of uniforms. Leva's quadratic bounds settle 99% of draws without
 * the logarithm. */
double random_normal(Random *random) {
    for (;;) {
        double u = 1 - random_unit(random);
        double v = 1.7156 * (random_unit(random) - 0.5);
        double x = u - 0.449871, y = fabs(v) + 0.386595;
        double form = x * x + y * (0.196 * y - 0.25472 * x);
        if (form < 0.27597 || (form <= 0.27846 && v * v <= -4 * u * u * log(u)))
            return v / u;
    }
}

void random_permutation(Random *random, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(random, i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}
