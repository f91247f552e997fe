#include "solvers/ik/branches.h"
#include "solvers/ik/closed_form.h"
#include "tests/ik/arms.h"

static Branches branches_of(const IkProblem *problem, const IkQuery *query) {
    IkFit fit = search_one(problem, query);
    Branches branches;
    branches_find(problem, query, &fit, &branches);
    for (size_t i = 0; i < branches.count; i++)
        assert_reaches(problem, &query->target, branches.fits[i].joints);
    return branches;
}

static size_t times_listed(const Branches *branches, const double *joints, double gap) {
    size_t times = 0;
    for (size_t i = 0; i < branches->count; i++)
        times += angle_distance(branches->fits[i].joints, joints, 6) < gap;
    return times;
}

static void the_puma_has_its_recorded_branches(void **state) {
    (void)state;
    Buffer file = read_public_data("ik/puma560.json");
    json_t *data = json_loads(file.data, 0, NULL), *item, *solution;
    Arm arm = puma560();
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    size_t i, k;
    assert_true(json_array_size(json_at(data, "ik")) > 0);
    json_array_foreach(json_at(data, "ik"), i, item) {
        IkQuery query = {{pose_of(json_at(item, "pose")), true}, NULL, i};
        Branches branches = branches_of(&problem, &query);
        size_t wanted = 0;
        json_array_foreach(json_at(item, "solutions"), k, solution) {
            double joints[6];
            numbers_of(json_at(solution, "q"), joints);
            bool fits = json_is_true(json_at(solution, "in_limits"));
            assert_int_equal(times_listed(&branches, joints, 1e-9), fits);
            wanted += fits;
        }
        assert_int_equal(branches.count, wanted);
        assert_true(branches.complete);
    }
    arm_release(&arm);
    json_decref(data);
    buffer_free(&file);
}

/* The first axes meet, are parallel, nearly meet or are skew; the wrist need not be square. */
static Arm spherical_wrist_arm(Random *random, size_t kind) {
    Row rows[6];
    for (size_t j = 0; j < 6; j++) {
        double a = random_between(random, 0.1, 0.5), d = random_between(random, 0.1, 0.5);
        double alpha = kind % 2 ? random_between(random, 0.5, 2.5) : M_PI_2;
        rows[j] = (Row){j == 3 || j == 4 ? 0 : a, alpha, j == 4 ? 0 : d, -M_PI, M_PI, false};
    }
    const double first_lengths[] = {0, 0.3, 1e-7, 1e-4, 0.3, 0.3};
    rows[0].a = first_lengths[kind / 2 % 6];
    rows[0].alpha = kind / 2 % 6 == 1 ? 0 : rows[0].alpha;
    rows[1].alpha = kind / 2 % 6 == 4 ? 0 : rows[1].alpha;
    return arm_from_rows(rows, 6);
}

/* As a UR arm, whose parallel axes may point either way. */
static Arm parallel_axes_arm(Random *random, size_t kind) {
    Row rows[6];
    for (size_t j = 0; j < 6; j++) {
        double a = random_between(random, 0.1, 0.5), d = random_between(random, 0.1, 0.5);
        double alpha = kind % 2 ? random_between(random, 0.5, 2.5) : M_PI_2;
        alpha = j == 1 || j == 2 ? M_PI * (double)(kind >> j & 1) : alpha;
        rows[j] = (Row){j == 4 ? 0 : a, alpha, d, -M_PI, M_PI, false};
    }
    return arm_from_rows(rows, 6);
}

static void closed_form_holds_every_joint_vector_that_made_a_pose(void **state) {
    (void)state;
    Random random = {1};
    for (size_t kind = 0; kind < 64; kind++) {
        Arm arm = (kind < 48 ? spherical_wrist_arm : parallel_axes_arm)(&random, kind);
        assert_true(closed_form_suits(&arm));
        IkProblem problem;
        ik_problem_init(&problem, &arm);
        for (size_t i = 0; i < 100; i++) {
            double joints[6];
            random_joints(&problem, &random, joints);
            IkQuery query = query_for(&problem, joints, i);
            Branches branches = branches_of(&problem, &query);
            assert_true(branches.complete);
            assert_in_range(branches.count, 2, 8);
            assert_int_equal(times_listed(&branches, joints, 1e-5), 1);
        }
        arm_release(&arm);
    }
}

static void a_singular_wrist_is_not_called_complete(void **state) {
    (void)state;
    Arm arm = puma560();
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    const double joints[6] = {0.3, 0.5, -1, 0.7, 0, -0.4};
    IkQuery query = query_for(&problem, joints, 0);
    query.start = joints;
    Branches branches = branches_of(&problem, &query);
    assert_false(branches.complete);
    assert_between(angle_distance(branches.fits[0].joints, joints, 6), 0, 1e-9);
    arm_release(&arm);
}

static void other_arms_get_distinct_numerical_solutions(void **state) {
    (void)state;
    const Row offset_wrist[] = {
        {0, M_PI_2, 0.3, -M_PI, M_PI, false}, {0.4, 0, 0, -M_PI, M_PI, false},
        {0, M_PI_2, 0, -M_PI, M_PI, false},   {0, -M_PI_2, 0.4, -M_PI, M_PI, false},
        {0, M_PI_2, 0.1, -M_PI, M_PI, false}, {0, 0, 0.1, -M_PI, M_PI, false}};
    Arm arm = arm_from_rows(offset_wrist, 6);
    assert_false(closed_form_suits(&arm));
    IkProblem problem;
    ik_problem_init(&problem, &arm);
    Random random = {2};
    for (size_t i = 0; i < 300; i++) {
        double joints[6];
        random_joints(&problem, &random, joints);
        IkQuery query = query_for(&problem, joints, i);
        Branches branches = branches_of(&problem, &query);
        assert_false(branches.complete);
        assert_in_range(branches.count, 1, 16);
        assert_int_equal(times_listed(&branches, joints, 1e-2), 1);
    }
    arm_release(&arm);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_puma_has_its_recorded_branches),
        cmocka_unit_test(closed_form_holds_every_joint_vector_that_made_a_pose),
        cmocka_unit_test(a_singular_wrist_is_not_called_complete),
        cmocka_unit_test(other_arms_get_distinct_numerical_solutions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
