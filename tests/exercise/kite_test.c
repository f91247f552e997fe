#include "tests/support/check.h"

#include "solvers/exercise/kite.h"
#include "solvers/scalar.h"
#include "solvers/statistics.h"

enum {
    RUNS = 30,
    KITES = 30,
    ITERATIONS = 500,
    WIDE = 30
};

typedef struct Benchmark {
    double (*cost)(const struct Benchmark *, const double *x);
    size_t dimensions;
    double lower[WIDE], upper[WIDE], centre[WIDE];
    size_t evaluations;
} Benchmark;

/* Golinski's gearbox: its weight, and a penalty for each of the eleven constraints. */
static double speed_reducer(const Benchmark *benchmark, const double *x) {
    (void)benchmark;
    double face = x[0], module = x[1], teeth = x[2], pinion = module * teeth;
    double first = x[5], second = x[6];
    double weight =
        0.7854 * face * square(module) * (3.3333 * square(teeth) + 14.9334 * teeth - 43.0934) -
        1.508 * face * (square(first) + square(second)) +
        7.4777 * (square(first) * first + square(second) * second) +
        0.7854 * (x[3] * square(first) + x[4] * square(second));
    const double ratios[] = {
        27 / (face * module * pinion),
        397.5 / (face * square(pinion)),
        1.93 * square(x[3]) * x[3] / (pinion * square(square(first))),
        1.93 * square(x[4]) * x[4] / (pinion * square(square(second))),
        sqrt(square(745 * x[3] / pinion) + 16.9e6) / (110 * square(first) * first),
        sqrt(square(745 * x[4] / pinion) + 157.5e6) / (85 * square(second) * second),
        pinion / 40,
        5 * module / face,
        face / (12 * module),
        (1.5 * first + 1.9) / x[3],
        (1.1 * second + 1.9) / x[4]};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        weight += 1e6 * fmax(0, ratios[i] - 1);
    return weight;
}

static double sphere(const Benchmark *benchmark, const double *x) {
    double sum = 0;
    for (size_t j = 0; j < WIDE; j++)
        sum += square(x[j] - benchmark->centre[j]);
    return sum;
}

static double rastrigin(const Benchmark *benchmark, const double *x) {
    double sum = sphere(benchmark, x);
    for (size_t j = 0; j < WIDE; j++)
        sum += 10 - 10 * cosf((float)(2 * M_PI * (x[j] - benchmark->centre[j])));
    return sum;
}

static void evaluate(void *context, const double *points, size_t count, double *costs) {
    Benchmark *benchmark = context;
    for (size_t i = 0; i < count; i++, points += benchmark->dimensions) {
        for (size_t j = 0; j < benchmark->dimensions; j++)
            if (!(points[j] >= benchmark->lower[j] && points[j] <= benchmark->upper[j]))
                fail_msg("a point left the box");
        costs[i] = benchmark->cost(benchmark, points);
    }
    benchmark->evaluations += count;
}

static double median_cost(Benchmark benchmark, bool improved, bool shared_step, size_t runs) {
    Objective objective = {benchmark.dimensions, benchmark.lower, benchmark.upper, evaluate,
                           &benchmark};
    double costs[RUNS], best[WIDE], curve[ITERATIONS];
    for (size_t run = 0; run < runs; run++) {
        KiteSearch search = {improved, shared_step, KITES, ITERATIONS, run};
        assert_true(kite_minimise(&objective, &search, NULL, best, curve));
        for (size_t i = 1; i < ITERATIONS; i++)
            assert_true(curve[i] <= curve[i - 1]);
        costs[run] = curve[ITERATIONS - 1];
        assert_near(benchmark.cost(&benchmark, best), costs[run], 1e-9 * costs[run]);
    }
    assert_int_equal(benchmark.evaluations, runs * KITES * (1 + 2 * ITERATIONS));
    statistics_sort(costs, runs);
    return statistics_quantile(costs, runs, 0.5);
}

static void good_points_match_their_formula(void **state) {
    (void)state;
    double points[2][7];
    kite_good_points(7, 2, points[0]);
    assert_near(points[0][0], 0.864944, 1e-6);
    assert_near(points[0][1], 0.478018, 1e-6);
    assert_near(points[0][2], 0.891477, 1e-6);
    assert_near(points[1][0], 0.729889, 1e-6);
}

static void both_solve_the_speed_reducer(void **state) {
    (void)state;
    Benchmark reducer = {speed_reducer,
                         7,
                         {2.6, 0.7, 17, 7.3, 7.3, 2.9, 5},
                         .upper = {3.6, 0.8, 28, 8.3, 8.3, 3.9, 5.5}};
    for (int improved = 0; improved < 2; improved++) {
        double median = median_cost(reducer, improved, false, RUNS);
        double with_one_step = median_cost(reducer, improved, true, RUNS);
        print_message("%s speed reducer: %.3f, with one Cauchy step %.1f\n",
                      improved ? "IBKA" : "BKA", median, with_one_step);
        assert_between(median, 2994.47, 2994.5);
        assert_between(with_one_step, 2994.47, 3020);
    }
}

/* Steps in proportion to a kite's own coordinates favour an optimum at the origin. */
static void an_optimum_away_from_the_origin_is_far_harder(void **state) {
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        bool improved = trial % 2, bumpy = trial / 2;
        Benchmark centred = {bumpy ? rastrigin : sphere, .dimensions = WIDE};
        for (size_t j = 0; j < WIDE; j++)
            centred.lower[j] = -(centred.upper[j] = bumpy ? 5.12 : 100);
        Benchmark shifted = centred;
        for (size_t j = 0; j < WIDE; j++)
            shifted.centre[j] = 0.6 * shifted.upper[j] * sin((double)j + 1);
        double easy = median_cost(centred, improved, true, 15),
               hard = median_cost(shifted, improved, true, 15);
        print_message("%s %s: %.3g centred, %.0f shifted\n", improved ? "IBKA" : "BKA",
                      bumpy ? "Rastrigin" : "sphere", easy, hard);
        assert_between(easy, 0, 1e-6);
        assert_between(hard, 10, shifted.cost(&shifted, centred.centre));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(good_points_match_their_formula),
        cmocka_unit_test(both_solve_the_speed_reducer),
        cmocka_unit_test(an_optimum_away_from_the_origin_is_far_harder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
