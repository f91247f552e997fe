/* The nonlinear program against the problem's definition and against finite differences. */
#include "solvers/nmpc/nlp.h"
#include "tests/nmpc/problems.h"
#include "tests/support/check.h"

#include <math.h>

enum {
    HORIZON = 4,
    MOST = 64,
    MOST_ENTRIES = 1024
};

typedef struct {
    double objective, gradient[MOST], constraints[MOST];
    double jacobian[MOST][MOST], hessian[MOST][MOST];
} Dense;

static const double objective_weight = 0.7;

static Dense evaluate(const NmpcProblem *problem, const double *point, const double *multipliers) {
    int rows[2][MOST_ENTRIES], columns[2][MOST_ENTRIES];
    double entries[2][MOST_ENTRIES];
    NlpValues pattern = {.jacobian = {rows[0], columns[0], NULL, 0},
                         .hessian = {rows[1], columns[1], NULL, 0}};
    nlp_evaluate(problem, NULL, &pattern);

    Dense dense = {0};
    NlpValues values = {.gradient = dense.gradient,
                        .constraints = dense.constraints,
                        .jacobian.values = entries[0],
                        .hessian.values = entries[1],
                        .objective_weight = objective_weight,
                        .multipliers = multipliers};
    nlp_evaluate(problem, point, &values);
    assert_int_equal(values.jacobian.count, pattern.jacobian.count);
    assert_int_equal(values.hessian.count, pattern.hessian.count);
    dense.objective = values.objective;
    for (int i = 0; i < values.jacobian.count; i++)
        dense.jacobian[rows[0][i]][columns[0][i]] += entries[0][i];
    for (int i = 0; i < values.hessian.count; i++)
        dense.hessian[rows[1][i]][columns[1][i]] += entries[1][i];
    return dense;
}

static void has_the_papers_sizes(void **state) {
    (void)state;
    NmpcProblem problem = {.config = nmpc_paper_config};
    assert_int_equal(nlp_variables(&problem), 103);
    assert_int_equal(nlp_constraints(&problem), 60);
    problem.transcription = TRANSCRIPTION_HERMITE_SIMPSON;
    assert_int_equal(nlp_variables(&problem), 163);
    assert_int_equal(nlp_constraints(&problem), 120);
}

static void a_rollout_closes_the_defects_at_the_same_cost(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = random_stream(1, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, HORIZON, 0.5);
        if (seed % 2)
            random_problem_extend(&drawn, &random);
        const NmpcProblem *problem = &drawn.problem;
        Control controls[HORIZON];
        random_controls(problem, &random, controls);

        double point[MOST], low[MOST], high[MOST];
        nlp_point(problem, controls, point);
        nlp_constraint_bounds(problem, low, high);
        Dense dense = evaluate(problem, point, NULL);
        assert_near(dense.objective, nmpc_cost(problem, controls), 1e-10);
        for (int row = 0; row < nlp_constraints(problem); row++)
            assert_between(dense.constraints[row], low[row] - 1e-14, high[row] + 1e-14);
    }
}

static void check_derivatives(const NmpcProblem *problem, double *point,
                              const double *multipliers) {
    const double step = 1e-5;
    int variables = nlp_variables(problem), rows = nlp_constraints(problem);
    Dense exact = evaluate(problem, point, multipliers);
    for (int j = 0; j < variables; j++) {
        point[j] += step;
        Dense above = evaluate(problem, point, multipliers);
        point[j] -= 2 * step;
        Dense below = evaluate(problem, point, multipliers);
        point[j] += step;

        assert_near(exact.gradient[j], (above.objective - below.objective) / (2 * step), 1e-6);
        for (int row = 0; row < rows; row++)
            assert_near(exact.jacobian[row][j],
                        (above.constraints[row] - below.constraints[row]) / (2 * step), 1e-8);
        for (int i = 0; i < variables; i++) {
            double change = objective_weight * (above.gradient[i] - below.gradient[i]);
            for (int row = 0; row < rows; row++)
                change += multipliers[row] * (above.jacobian[row][i] - below.jacobian[row][i]);
            assert_near(exact.hessian[i][j], i >= j ? change / (2 * step) : 0, 1e-7);
        }
    }
}

static void derivatives_match_finite_differences(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        Random random = random_stream(2, seed);
        RandomProblem drawn;
        random_problem(&drawn, &random, HORIZON, 0.5);
        random_problem_extend(&drawn, &random);
        drawn.problem.transcription = (Transcription)(seed % 2);
        double point[MOST], multipliers[MOST];
        for (int i = 0; i < MOST; i++) {
            point[i] = random_normal(&random);
            multipliers[i] = random_normal(&random);
        }
        check_derivatives(&drawn.problem, point, multipliers);
    }
}

static void an_rk4_step_has_its_closed_form(void **state) {
    (void)state;
    for (int i = -100; i <= 100; i++) {
        double omega = 0.1 * i, half = 0.05 * omega, distance = 0.1 * 0.2 * (2 + cos(half)) / 3;
        PlanarPose next = nmpc_rk4_step((PlanarPose){1, 2, 3}, (Control){0.2, omega}, 0.1);
        assert_near(next.x, 1 + distance * cos(3 + half), 1e-15);
        assert_near(next.y, 2 + distance * sin(3 + half), 1e-15);
        assert_near(next.theta, 3 + 2 * half, 1e-15);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_the_papers_sizes),
        cmocka_unit_test(a_rollout_closes_the_defects_at_the_same_cost),
        cmocka_unit_test(derivatives_match_finite_differences),
        cmocka_unit_test(an_rk4_step_has_its_closed_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
