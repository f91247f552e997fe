/* Properties of the solvers on seeded random problems, and degenerate problems. */
#include "solvers/nmpc/ipopt.h"
#include "tests/nmpc/problems.h"
#include "tests/support/check.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* From memory full of junk, sized for this horizon alone. */
static NmpcResult solve(SolverKind kind, const NmpcProblem *problem, bool globally,
                        Control *controls) {
    size_t horizon = problem->config.horizon, size = nmpc_solver_size(horizon);
    void *memory = memset(test_malloc(size), 0xFF, size);
    NmpcSolver *solver = nmpc_solver_init(memory, horizon, kind, NULL);
    NmpcResult result = globally ? nmpc_solve_globally(solver, problem, NULL, controls)
                                 : nmpc_solve(solver, problem, controls);
    test_free(memory);

    Control limited[NMPC_MAX_HORIZON];
    memcpy(limited, controls, horizon * sizeof *controls);
    nmpc_limit_all(problem, limited);
    for (size_t k = 0; k < horizon; k++) {
        assert_near(controls[k].v, limited[k].v, 1e-14);
        assert_near(controls[k].omega, limited[k].omega, 1e-14);
    }
    if (result.status != NMPC_FAILED)
        assert_near(result.cost, nmpc_cost(problem, controls), 1e-9 * (1 + result.cost));
    return result;
}

static double best_cost(SolverKind kind, const NmpcProblem *problem, Control *controls) {
    NmpcResult result = solve(kind, problem, true, controls);
    assert_int_equal(result.status, NMPC_CONVERGED);
    return result.cost;
}

static void both_solvers_find_the_same_minimum(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        Random random = random_stream(1, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, 1 + random_below(&random, 30), 0.05);
        if (seed % 3)
            random_problem_extend(&drawn, &random);
        Control controls[NMPC_MAX_HORIZON];
        double riccati = best_cost(SOLVER_RICCATI, &drawn.problem, controls);
        assert_near(best_cost(SOLVER_IPOPT, &drawn.problem, controls), riccati,
                    1e-6 * (1 + riccati));
    }
}

static void no_nearby_controls_are_cheaper(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = random_stream(2, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, 20, 0.8);
        if (seed % 2)
            random_problem_extend(&drawn, &random);
        Control controls[20], other[20];
        double cost = best_cost(SOLVER_RICCATI, &drawn.problem, controls);
        for (int trial = 0; trial < 50; trial++) {
            memcpy(other, controls, sizeof other);
            Control nudge = {.v = 1e-3 * random_normal(&random)};
            nudge.omega = 1e-3 * random_normal(&random);
            size_t first = random_below(&random, 20), last = first + random_below(&random, 5);
            for (size_t k = first; k <= last && k < 20; k++)
                other[k] = (Control){other[k].v + nudge.v, other[k].omega + nudge.omega};
            nmpc_limit_all(&drawn.problem, other);
            assert_between(nmpc_cost(&drawn.problem, other), cost * (1 - 1e-8), INFINITY);
        }
    }
}

static void random_starts_seldom_beat_the_search(void **state) {
    (void)state;
    int beaten = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Random random = random_stream(3, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, 20, 0.8);
        drawn.problem.config.limits.v_min = seed % 3 ? 0 : -0.22;
        Control controls[20];
        double cost = best_cost(SOLVER_RICCATI, &drawn.problem, controls), least = cost;
        for (int trial = 0; trial < 10; trial++) {
            random_controls(&drawn.problem, &random, controls);
            least = fmin(least, solve(SOLVER_RICCATI, &drawn.problem, false, controls).cost);
        }
        beaten += least < cost - 1e-6 * (1 + cost);
    }
    assert_in_range(beaten, 0, 3);
}

/* Newton's method squares the error only if every second derivative in the sweep is right. */
static void converges_quadratically(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        Random random = random_stream(4, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, 20, 0.1);
        drawn.problem.config.limits = (NmpcLimits){
            .v_min = -9, .v_max = 9, .omega_max = 9, .accel_max = INFINITY, .alpha_max = INFINITY};
        Control optimum[20], controls[20];
        best_cost(SOLVER_RICCATI, &drawn.problem, optimum);
        for (size_t k = 0; k < 20; k++)
            controls[k] = (Control){optimum[k].v + 1e-4, optimum[k].omega - 1e-4};
        drawn.problem.tolerance = 1;
        assert_int_equal(solve(SOLVER_RICCATI, &drawn.problem, false, controls).iterations, 1);
        for (size_t k = 0; k < 20; k++) {
            assert_near(controls[k].v, optimum[k].v, 3e-7);
            assert_near(controls[k].omega, optimum[k].omega, 3e-7);
        }
    }
}

static void far_origins_and_wound_headings_change_nothing(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = random_stream(5, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, 20, 0.05);
        SolverKind kind = seed < 4 ? SOLVER_IPOPT : SOLVER_RICCATI;
        Control near[20], far[20];
        best_cost(kind, &drawn.problem, near);
        for (size_t k = 0; k <= 21; k++) {
            PlanarPose *pose = k <= 20 ? &drawn.reference[k] : &drawn.problem.state;
            double turns = (double)random_below(&random, 200) - 100;
            *pose = (PlanarPose){pose->x + 1e6, pose->y - 5e6, pose->theta + 2 * M_PI * turns};
        }
        best_cost(kind, &drawn.problem, far);
        assert_near(far[0].v, near[0].v, 1e-5);
        assert_near(far[0].omega, near[0].omega, 1e-5);
    }
}

static void long_horizons_take_no_more_iterations(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Random random = random_stream(6, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, NMPC_MAX_HORIZON, 0.02);
        drawn.problem.config.limits.v_max = 0.3;
        Control controls[NMPC_MAX_HORIZON];
        NmpcResult result = solve(SOLVER_RICCATI, &drawn.problem, true, controls);
        assert_int_equal(result.status, NMPC_CONVERGED);
        assert_in_range(result.iterations, 1, 10);
    }
}

static void solves_degenerate_problems(void **state) {
    (void)state;
    for (int variant = 0; variant < 12; variant++) {
        Random random = random_stream(7, (uint64_t)variant);
        RandomProblem drawn;
        random_problem(&drawn, &random, 10, 0.05);
        if (variant % 2)
            random_problem_extend(&drawn, &random);
        NmpcConfig *config = &drawn.problem.config;
        const NmpcWeights weights[] = {{0}, {.terminal = 1}, {.heading_sin = 1}, {.v = 1e9}};
        if (variant / 2 < 4)
            config->weights = weights[variant / 2];
        else
            config->limits.v_min = config->limits.v_max = variant / 2 == 4 ? 0 : 0.1;
        Control controls[10];
        double cost = best_cost(SOLVER_RICCATI, &drawn.problem, controls);
        assert_between(cost, 0,
                       best_cost(SOLVER_IPOPT, &drawn.problem, controls) * 1.000001 + 1e-6);
    }
}

static void a_broken_guess_or_state_still_gives_controls_within_limits(void **state) {
    (void)state;
    for (SolverKind kind = SOLVER_RICCATI; kind <= SOLVER_IPOPT; kind++) {
        Random random = random_stream(8, 0);
        RandomProblem drawn;
        random_problem(&drawn, &random, 5, 0.02);
        Control controls[5] = {{NAN, INFINITY}, {1e300, NAN}};
        assert_int_equal(solve(kind, &drawn.problem, false, controls).status, NMPC_CONVERGED);
        drawn.problem.state.x = NAN;
        assert_int_equal(solve(kind, &drawn.problem, true, controls).status, NMPC_FAILED);
    }
}

typedef struct {
    RandomProblem drawn;
    int holder_reports, waiter_reports;
    NmpcResult waited;
} Contest;

static bool cancel_on_second_look(void *context, double fraction) {
    (void)fraction;
    return ++((Contest *)context)->waiter_reports < 2;
}

static void *wait_for_ipopt(void *context) {
    Contest *contest = context;
    Control controls[5] = {0};
    Task task = {.report = cancel_on_second_look, .context = contest};
    contest->waited = ipopt_solve(&contest->drawn.problem, &task, controls);
    return NULL;
}

/* The second report comes from inside IPOPT, so the waiter must end while the lock is held. */
static bool outlast_a_waiter(void *context, double fraction) {
    (void)fraction;
    pthread_t waiter;
    if (++((Contest *)context)->holder_reports != 2)
        return true;
    return pthread_create(&waiter, NULL, wait_for_ipopt, context) == 0 &&
           pthread_join(waiter, NULL) == 0;
}

static void a_solve_that_waits_for_ipopt_can_be_cancelled(void **state) {
    (void)state;
    Contest contest = {0};
    Random random = {1};
    random_problem(&contest.drawn, &random, 5, 0.01);
    Control controls[5] = {0};
    Task task = {.report = outlast_a_waiter, .context = &contest};
    assert_int_equal(ipopt_solve(&contest.drawn.problem, &task, controls).status, NMPC_CONVERGED);
    assert_int_equal(contest.waiter_reports, 2);
    assert_int_equal(contest.waited.status, NMPC_FAILED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_solvers_find_the_same_minimum),
        cmocka_unit_test(no_nearby_controls_are_cheaper),
        cmocka_unit_test(random_starts_seldom_beat_the_search),
        cmocka_unit_test(converges_quadratically),
        cmocka_unit_test(far_origins_and_wound_headings_change_nothing),
        cmocka_unit_test(long_horizons_take_no_more_iterations),
        cmocka_unit_test(solves_degenerate_problems),
        cmocka_unit_test(a_broken_guess_or_state_still_gives_controls_within_limits),
        cmocka_unit_test(a_solve_that_waits_for_ipopt_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
