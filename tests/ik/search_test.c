#include "solvers/scalar.h"
#include "tests/ik/arms.h"

#include <string.h>

typedef enum {
    ANYWHERE,
    ON_LIMITS,
    SINGULAR,
    POSITION_ONLY,
    FREE_AXIS,
    TARGET_KINDS
} TargetKind;

static IkQuery draw_query(const IkProblem *problem, Random *random, TargetKind kind, size_t index) {
    double joints[CHAIN_MAX_JOINTS];
    random_joints(problem, random, joints);
    for (size_t j = 0; j < problem->arm->chain.joint_count; j++) {
        Range range = problem->bounds[j];
        if (kind == ON_LIMITS && random_below(random, 2))
            joints[j] = random_below(random, 2) ? range.lower : range.upper;
        if (kind == SINGULAR && random_below(random, 2))
            joints[j] = clamp(M_PI_2 * trunc(joints[j] / 2), range.lower, range.upper);
    }
    IkQuery query = query_for(problem, joints, index);
    if (kind == FREE_AXIS)
        frame_turn_z(&query.target.pose, random_between(random, -M_PI, M_PI));
    if (kind == POSITION_ONLY)
        query.target = (IkTarget){frame_from_rpy(query.target.pose.origin, (double[3]){0}), false};
    return query;
}

static void check_solve_rate(const char *name, Arm arm, size_t rounds, Random *random) {
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    size_t each = rounds * SEARCH_MAX_TARGETS, missed_in_all = 0;
    for (TargetKind kind = 0; kind < TARGET_KINDS; kind++) {
        size_t missed = 0;
        problem.free_tool_axis = kind == FREE_AXIS;
        for (size_t first = 0; first < each; first += SEARCH_MAX_TARGETS) {
            IkQuery queries[SEARCH_MAX_TARGETS];
            IkFit fits[SEARCH_MAX_TARGETS];
            for (size_t i = 0; i < SEARCH_MAX_TARGETS; i++)
                queries[i] = draw_query(&problem, random, kind, first + i);
            search_run(&problem, queries, SEARCH_MAX_TARGETS, SEARCH_ATTEMPTS, fits);
            for (size_t i = 0; i < SEARCH_MAX_TARGETS; i++) {
                missed += !fits[i].solved;
                if (fits[i].solved)
                    assert_reaches(&problem, &queries[i].target, fits[i].joints);
            }
        }
        assert_in_range(missed, 0, each / 1000);
        missed_in_all += missed;
    }
    print_message("%s, %zu joints: missed %zu of %zu\n", name, arm.chain.joint_count, missed_in_all,
                  each * TARGET_KINDS);
    arm_release(&arm);
}

static void reachable_targets_are_solved(void **state) {
    (void)state;
    Random random = {1};
    check_solve_rate("puma560", puma560(), 40, &random);
    check_solve_rate("ur5", ur5(), 40, &random);
    check_solve_rate("panda", panda(), 40, &random);
    const size_t sizes[] = {1, 2, 3, 4, 5, 5, 6, 6, 6, 6, 7, 7, 8, 12, 32};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_solve_rate("random", random_arm(&random, sizes[i], i % 2), 8, &random);
}

static void a_fit_does_not_depend_on_its_neighbours(void **state) {
    (void)state;
    Arm arm = panda();
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    Random random = {2};
    IkQuery queries[SEARCH_MAX_TARGETS];
    IkFit fits[SEARCH_MAX_TARGETS];
    for (size_t i = 0; i < SEARCH_MAX_TARGETS; i++) {
        queries[i] = draw_query(&problem, &random, i % FREE_AXIS, i);
        queries[i].target.pose.origin.z += i % 5 ? 0 : 0.5;
    }
    search_run(&problem, queries, SEARCH_MAX_TARGETS, SEARCH_ATTEMPTS, fits);
    for (size_t i = 0; i < SEARCH_MAX_TARGETS; i++)
        assert_memory_equal(search_one(&problem, &queries[i]).joints, fits[i].joints,
                            7 * sizeof(double));
    arm_release(&arm);
}

static void a_near_start_keeps_its_branch(void **state) {
    (void)state;
    Arm arm = puma560();
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    Random random = {3};
    for (size_t i = 0; i < 2000; i++) {
        double joints[6], start[6];
        random_joints(&problem, &random, joints);
        for (size_t j = 0; j < 6; j++)
            start[j] = joints[j] + random_between(&random, -0.05, 0.05);
        IkQuery query = query_for(&problem, joints, i);
        query.start = start;
        IkFit fit = search_one(&problem, &query);
        assert_true(fit.solved);
        assert_between(angle_distance(fit.joints, joints, 6), 0, 0.3);
    }
    arm_release(&arm);
}

static void turns_move_towards_the_reference_within_the_limits(void **state) {
    (void)state;
    Arm arm = ur5();
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    double joints[6] = {1, 1, 1, -1, 0, 1};
    ik_nearest_turns(&problem, (double[]){-5, 50, -5, 4, 7, 4}, joints);
    const double wanted[6] = {1 - 2 * M_PI, 1, 1, 2 * M_PI - 1, 2 * M_PI, 1};
    for (size_t j = 0; j < 6; j++)
        assert_near(joints[j], wanted[j], 1e-14);
    arm_release(&arm);
}

static void a_far_target_gets_the_closest_pose(void **state) {
    (void)state;
    const Row rows[] = {{0.5, 0, 0, -3, 3, false}, {0.3, 0, 0, -3, 3, false}};
    Arm arm = arm_from_rows(rows, 2);
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    for (size_t i = 0; i < 50; i++) {
        double distance = 0.8001 + 0.01 * square((double)i);
        IkQuery query = {{FRAME_IDENTITY, false}, NULL, i};
        query.target.pose.origin = (Vector3){0.6 * distance, 0.8 * distance, 0};
        Frame view = ik_view(&problem, &query.target), wrist = ik_wrist(&problem, &view);
        assert_true(ik_beyond_reach(&problem, &query.target, &wrist));
        IkFit fit = search_one(&problem, &query);
        assert_false(fit.solved);
        assert_near(fit.position_error, distance - 0.8, 0.002 * distance);
    }
    arm_release(&arm);
}

static void errors_are_those_of_a_forward_pass(void **state) {
    (void)state;
    Arm arm = ur5();
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    Random random = {4};
    for (size_t i = 0; i < 500; i++) {
        double joints[6];
        random_joints(&problem, &random, joints);
        IkQuery query = query_for(&problem, joints, i);
        if (i % 2)
            frame_turn_x(&query.target.pose, M_PI);
        else
            random_joints(&problem, &random, joints);
        IkFit fit = descent_judge(&problem, &query.target, joints);
        Frame miss = miss_of(&problem, &query.target, joints);
        assert_false(fit.solved);
        assert_near(fit.position_error, vector3_length(miss.origin), 1e-12);
        assert_near(fit.rotation_error, vector3_length(frame_rotation_vector(&miss)), 1e-6);
    }
    arm_release(&arm);
}

/* Four joints cannot reach a disturbed pose exactly, so only the wide axes can take up the miss. */
static void wide_axes_give_way_to_tight_ones(void **state) {
    (void)state;
    const Row rows[] = {{0, M_PI_2, 0.3, -3, 3, false},
                        {0.4, 0, 0, -2, 2, false},
                        {0.3, 0, 0, -2, 2, false},
                        {0.1, 0, 0, -2, 2, false}};
    Arm arm = arm_from_rows(rows, 4);
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    problem.tolerance = (Tolerance){INFINITY, INFINITY, {1e-6, 1e-6, 0.02, 0.3, 0.3, 1e-2}};
    Random random = {5};
    for (size_t i = 0; i < 1000; i++) {
        double joints[4];
        random_joints(&problem, &random, joints);
        IkQuery query = query_for(&problem, joints, i);
        frame_turn_x(&query.target.pose, random_between(&random, -0.29, 0.29));
        frame_shift(&query.target.pose, (Vector3){0, 0, random_between(&random, -0.0195, 0.0195)});
        IkFit fit = search_one(&problem, &query);
        assert_true(fit.solved);
        Frame miss = miss_of(&problem, &query.target, fit.joints);
        Vector3 turn = frame_rotation_vector(&miss), shift = miss.origin;
        const double errors[] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
        for (size_t k = 0; k < POSE_AXES; k++)
            assert_near(errors[k], 0, problem.tolerance.axes[k]);

        IkProblem by_length = problem;
        by_length.tolerance = tolerance_of(1e-6, 0.3);
        query = query_for(&problem, joints, i);
        frame_turn_z(&query.target.pose, random_between(&random, -0.15, 0.15));
        frame_turn_x(&query.target.pose, random_between(&random, -0.23, 0.23));
        fit = search_one(&by_length, &query);
        assert_true(fit.solved);
        miss = miss_of(&problem, &query.target, fit.joints);
        assert_between(vector3_length(miss.origin), 0, 1e-6);
        assert_between(vector3_length(frame_rotation_vector(&miss)), 0, 0.3);
    }
    arm_release(&arm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reachable_targets_are_solved),
        cmocka_unit_test(a_fit_does_not_depend_on_its_neighbours),
        cmocka_unit_test(a_near_start_keeps_its_branch),
        cmocka_unit_test(turns_move_towards_the_reference_within_the_limits),
        cmocka_unit_test(a_far_target_gets_the_closest_pose),
        cmocka_unit_test(errors_are_those_of_a_forward_pass),
        cmocka_unit_test(wide_axes_give_way_to_tight_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
