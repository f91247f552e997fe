/* The paper's methods against its Tables 5 and 7. Prints the figures that docs/ik.md quotes. */
#include "solvers/ik/closed_form.h"
#include "solvers/ik/method.h"
#include "solvers/ik/mlp_train.h"
#include "solvers/scalar.h"
#include "tests/ik/arms.h"

static const double table5[6] = {5e-6, 4e-5, 9e-7, 2e-6, 4e-6, 2e-7};
static const double table7[6] = {1.1e-5, 6e-6, 7.8e-6, 3.4e-5, 2.1e-6, 2.18e-6};

static int make_puma(void **state) {
    static Arm arm;
    arm = puma560();
    *state = &arm;
    return 0;
}

static int release_puma(void **state) {
    arm_release(*state);
    return 0;
}

static IkProblem box(const Arm *arm, double half_width) {
    IkProblem problem;
    ik_problem_init(&problem, arm);
    for (size_t j = 0; j < 6; j++)
        problem.bounds[j] = (Range){puma_centre[j] - half_width, puma_centre[j] + half_width};
    return problem;
}

/* The worst joint's error over its table value. */
static double factor(const double *mse, const double *table) {
    double worst = 0;
    for (size_t j = 0; j < 6; j++)
        worst = fmax(worst, mse[j] / table[j]);
    return worst;
}

static void use_nearest_branch(const IkProblem *problem, const IkQuery *query, const IkFit *fit,
                               double *joints) {
    Candidates all;
    closed_form_solve(problem, &query->target.pose, &all);
    for (size_t i = 0; i < all.count; i++)
        if (angle_distance(all.joints[i], fit->joints, 6) < angle_distance(joints, fit->joints, 6))
            for (size_t j = 0; j < 6; j++)
                joints[j] = all.joints[i][j];
}

/* Returns how many of the targets are solved. */
static size_t try_method(const IkMethod *method, const IkProblem *problem, size_t count,
                         bool any_branch, double *mse) {
    Random random = {7};
    size_t solved = 0;
    for (size_t i = 0; i < count; i++) {
        double joints[6];
        random_joints(problem, &random, joints);
        IkQuery query = query_for(problem, joints, i);
        IkFit fit;
        bool outside;
        method_run(method, problem, &query, 1, SEARCH_ATTEMPTS, &fit, &outside);
        solved += fit.solved;
        if (fit.solved)
            assert_reaches(problem, &query.target, fit.joints);
        if (any_branch)
            use_nearest_branch(problem, &query, &fit, joints);
        for (size_t j = 0; j < 6; j++)
            mse[j] += square(wrap_angle(fit.joints[j] - joints[j])) / (double)count;
    }
    return solved;
}

static void ais_meets_table_5_on_its_box(void **state) {
    IkProblem problem = box(*state, 0.5);
    double mse[6] = {0};
    size_t solved = try_method(&(IkMethod){IK_AIS, NULL}, &problem, 100, false, mse);
    print_message("ais, 0.5 rad: factor %.2g, %zu of 100 solved\n", factor(mse, table5), solved);
    assert_between(factor(mse, table5), 0, 1);
}

static void ais_solves_most_targets_over_the_full_limits(void **state) {
    IkProblem problem;
    ik_problem_init(&problem, *state);
    double mse[6] = {0};
    size_t solved = try_method(&(IkMethod){IK_AIS, NULL}, &problem, 200, true, mse);
    print_message("ais, limits: factor %.2g, %zu of 200 solved\n", factor(mse, table5), solved);
    assert_in_range(solved, 140, 200);
}

static Mlp trained(const Arm *arm, double half_width, MlpReport *report) {
    Mlp mlp;
    IkProblem problem = box(arm, half_width);
    mlp_init(&mlp, &arm->chain, problem.bounds);
    assert_true(mlp_train(&mlp, &arm->chain, &(MlpOptions){18, 256, 500, 1}, NULL, report));
    print_message("mlp_bbo, %g rad: factor %.2g, linear fit %.2g\n", half_width,
                  factor(report->joint_mse, table7), factor(report->linear_joint_mse, table7));
    return mlp;
}

static void mlp_bbo_meets_table_7_on_its_box(void **state) {
    static MlpReport report;
    Mlp mlp = trained(*state, 0.1, &report);
    assert_between(factor(report.joint_mse, table7), 0, 1);
    assert_between(factor(report.linear_joint_mse, table7), 5, 50);
    for (size_t i = 1; i < 500; i++)
        assert_true(report.convergence[i] <= report.convergence[i - 1]);
    assert_true(report.convergence[499] < report.convergence[0] / 4);

    IkProblem problem = box(*state, 0.1);
    double mse[6] = {0};
    try_method(&(IkMethod){IK_MLP_BBO, &mlp}, &problem, 500, false, mse);
    assert_between(factor(mse, table7), 0, 1);
    ik_problem_init(&problem, *state);
    assert_int_equal(try_method(&(IkMethod){IK_HYBRID, &mlp}, &problem, 200, true, mse), 200);
    network_destroy(mlp.network);
}

static void mlp_bbo_still_beats_a_linear_fit_on_wider_boxes(void **state) {
    static MlpReport report;
    const double half_widths[] = {0.2, 0.5};
    for (size_t i = 0; i < COUNT_OF(half_widths); i++) {
        network_destroy(trained(*state, half_widths[i], &report).network);
        assert_true(factor(report.joint_mse, table7) < factor(report.linear_joint_mse, table7));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ais_meets_table_5_on_its_box),
        cmocka_unit_test(ais_solves_most_targets_over_the_full_limits),
        cmocka_unit_test(mlp_bbo_meets_table_7_on_its_box),
        cmocka_unit_test(mlp_bbo_still_beats_a_linear_fit_on_wider_boxes),
    };
    return cmocka_run_group_tests(tests, make_puma, release_puma);
}
