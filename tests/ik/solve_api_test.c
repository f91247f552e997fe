/* ik/solve and ik/train, on the built-in PUMA 560. */
#include "base/writer.h"
#include "solvers/scalar.h"
#include "tests/ik/arms.h"
#include "tests/support/daemon.h"

#include <string.h>

enum {
    MAX_TARGETS = 1000
};

static Arm puma;
static IkProblem problem;
static double joints[MAX_TARGETS][6];

static int set_up(void **state) {
    puma = puma560();
    ik_problem_init(&problem, &puma);
    return daemon_setup(state);
}

static int tear_down(void **state) {
    arm_release(&puma);
    return daemon_teardown(state);
}

static void pose_row(size_t index, double row[7]) {
    Frame pose = chain_forward(&puma.chain, joints[index], NULL);
    memcpy(row, &pose.origin, sizeof pose.origin);
    frame_quaternion(&pose, row + 3);
}

/* Asks for the poses of the first `count` rows of `joints`. `options` starts with a comma. */
static json_t *solve(Daemon *daemon, size_t count, const char *options) {
    Buffer targets = {0};
    for (size_t i = 0; i < count; i++) {
        double row[7];
        pose_row(i, row);
        write_object(&targets, NULL);
        write_numbers(&targets, "position", row, 3);
        write_numbers(&targets, "quaternion_xyzw", row + 3, 4);
        write_object_end(&targets);
    }
    const Reply *reply = http_post(daemon, "/v1/ik/solve", "{'robot':'puma560','targets':[%s]%s}",
                                   targets.data, options);
    buffer_free(&targets);
    assert_int_equal(json_array_size(json_at(expect_ok(reply), "results")), count);
    return reply->json;
}

static void read_solved(const json_t *reply, size_t index, double answer[6]) {
    assert_string_equal(text_at(reply, "results.%zu.status", index), "solved");
    assert_int_equal(numbers_of(json_at(reply, "results.%zu.joints", index), answer), 6);
    IkQuery query = query_for(&problem, joints[index], 0);
    assert_reaches(&problem, &query.target, answer);
}

static void assert_unsolved(const json_t *reply, size_t index, const char *status) {
    assert_string_equal(text_at(reply, "results.%zu.status", index), status);
    assert_null(json_at(reply, "results.%zu.joints", index));
    assert_int_equal(json_array_size(json_at(reply, "results.%zu.closest_joints", index)), 6);
}

static const Reply *post_rows(Daemon *daemon, const void *rows, size_t size) {
    return http_send(daemon, "POST", "/v1/ik/solve?robot=puma560&collisions=false",
                     "Content-Type: application/octet-stream", rows, size);
}

static void json_and_bulk_give_the_same_joints(void **state) {
    static double rows[MAX_TARGETS + 1][7], answers[MAX_TARGETS + 1][6];
    Random random = {1};
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        random_joints(&problem, &random, joints[i]);
        pose_row(i, rows[i]);
    }
    memcpy(rows[MAX_TARGETS], (double[]){5, 0, 0, 0, 0, 0, 1}, sizeof rows[0]);
    const Reply *bulk = post_rows(*state, rows, sizeof rows);
    assert_int_equal(bulk->body.size, sizeof answers);
    memcpy(answers, bulk->body.data, sizeof answers);
    assert_true(isnan(answers[MAX_TARGETS][0]) && isnan(answers[MAX_TARGETS][5]));
    json_t *reply = solve(*state, MAX_TARGETS, ",'collisions':false");
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        double answer[6];
        read_solved(reply, i, answer);
        assert_memory_equal(answer, answers[i], sizeof answer);
    }

    expect_problem(post_rows(*state, rows, 57), 422, "rows of 56");
    rows[2][1] = NAN;
    expect_problem(post_rows(*state, rows, sizeof rows), 422, "row 3, column 2");
    memset(rows[1], 0, sizeof rows[1]);
    expect_problem(post_rows(*state, rows, sizeof rows), 422, "row 2 has a zero quaternion");
}

static void initial_joints_and_bounds_choose_the_answer(void **state) {
    memcpy(joints[0], (double[]){0.3, 0.5, -1, 0.7, 0.8, 4}, sizeof joints[0]);
    const char *choices[] = {",'initial_joints':[0.2,0.6,-1.1,0.6,0.9,3.9]",
                             ",'initial_joints':[0.2,0.6,-1.1,0.6,0.9,3.9],'all_solutions':true",
                             ",'bounds':{'lower':[0,0,-1.5,0,0,3],'upper':[1,1,0,1,9,9]}"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        double answer[6];
        read_solved(solve(*state, 1, choices[i]), 0, answer);
        for (size_t j = 0; j < 6; j++)
            assert_near(answer[j], joints[0][j], 1e-5);
    }
    json_t *reply = solve(*state, 1, ",'all_solutions':true");
    assert_true(json_is_true(json_at(reply, "results.0.complete")));
    assert_in_range(json_array_size(json_at(reply, "results.0.solutions")), 2, 8);
    reply = solve(*state, 1, ",'bounds':{'lower':[1,0,0,0,0,0],'upper':[1.1,0,0,0,0,0]}");
    assert_unsolved(reply, 0, "not_found");
}

/* At 900,000 rad, neighbouring doubles lie 1.2e-10 apart. */
static void a_wound_up_joint_is_not_solved_beyond_its_precision(void **state) {
    expect_ok(http_put(*state, "/v1/robots/wheel", "{'dh':[{'a':1,'alpha':0,'d':0}]}"));
    const char *cases[][2] = {{"1e-6", "solved"}, {"1e-10", "not_found"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Reply *reply = http_post(*state, "/v1/ik/solve",
                                       "{'robot':'wheel','initial_joints':[9e5],'tolerance':%s,"
                                       "'targets':[{'position':[0.6,0.8,0]}]}",
                                       cases[i][0]);
        assert_string_equal(text_at(expect_ok(reply), "results.0.status"), cases[i][1]);
    }
}

static void a_torch_reaches_its_point_along_its_axis(void **state) {
    json_t *reply = expect_ok(http_post(
        *state, "/v1/ik/solve",
        "{'robot':'puma560','free_tool_axis':true,'tool':{'position':[0,0,0.2]},"
        "'bounds':{'lower':[-9,-9,-9,-9,-9,0],'upper':[9,9,9,9,9,0]},'targets':["
        "{'position':[0.6,0,0.3],'quaternion_xyzw':[0,0.707,0,0.707]},{'position':[0.6,0,0.3]}]}"));
    for (size_t i = 0; i < 2; i++) {
        double answer[6];
        numbers_of(json_at(reply, "results.%zu.joints", i), answer);
        Frame pose = chain_forward(&puma.chain, answer, NULL);
        frame_shift(&pose, (Vector3){0, 0, 0.2});
        assert_between(vector3_distance(pose.origin, (Vector3){0.6, 0, 0.3}), 0, 1e-6);
        assert_between(i ? 0 : vector3_distance(pose.z, (Vector3){1, 0, 0}), 0, 1e-6);
    }
}

static void fill_line(size_t count, const double *from, const double *to) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < 6; j++)
            joints[i][j] = from[j] + (to[j] - from[j]) * (double)i / (double)(count - 1);
}

static void assert_continuous(const json_t *reply, size_t count, double step) {
    double last[6], answer[6];
    for (size_t i = 0; i < count; i++) {
        read_solved(reply, i, answer);
        for (size_t j = 0; i && j < 6; j++)
            assert_near(answer[j], last[j], step);
        memcpy(last, answer, sizeof last);
    }
}

static void paths_are_continuous_through_a_singular_wrist(void **state) {
    fill_line(101, (double[]){-1, 0, -1, 0, -1, -4}, (double[]){1, 1, 0, 1, 1, 4});
    assert_continuous(solve(*state, 101, ",'path':true,'initial_joints':[-1,0,-1,0,-1,-4]"), 101,
                      0.2);
}

static void a_wrist_spin_is_a_jump(void **state) {
    /* The last joint's limit is 4.64. */
    fill_line(5, (double[]){0.3, 0.5, -1, 0.7, 0.8, 4.2}, (double[]){0.3, 0.5, -1, 0.7, 0.8, 5});
    memcpy(joints[5], joints[1], sizeof joints[1]);
    json_t *reply = solve(*state, 6, ",'path':true,'initial_joints':[0.3,0.5,-1,0.7,0.8,4.1]");
    assert_continuous(reply, 3, 0.21);
    assert_unsolved(reply, 3, "jump");
    assert_unsolved(reply, 4, "jump");
    assert_near(number_at(reply, "results.5.joints.5"), 4.4, 1e-5);
    reply = solve(*state, 1,
                  ",'path':true,'max_joint_step':0.05,'initial_joints':[0.3,0.5,-1,0.7,0.8,4.1]");
    assert_unsolved(reply, 0, "jump");
}

static void the_built_in_model_meets_table_7_and_knows_its_region(void **state) {
    const double table7[6] = {1.1e-5, 6e-6, 7.8e-6, 3.4e-5, 2.1e-6, 2.18e-6};
    Random random = {3};
    for (size_t i = 0; i < MAX_TARGETS; i++)
        for (size_t j = 0; j < 6; j++)
            joints[i][j] = puma_centre[j] + random_between(&random, -0.1, 0.1);
    json_t *reply = solve(*state, MAX_TARGETS, ",'method':'mlp_bbo'");
    assert_null(json_at(reply, "warnings"));
    for (size_t j = 0; j < 6; j++) {
        double sum = 0;
        for (size_t i = 0; i < MAX_TARGETS; i++)
            sum += square(number_at(reply, "results.%zu.closest_joints.%zu", i, j) - joints[i][j]);
        assert_between(sum / MAX_TARGETS, 0, table7[j]);
    }

    joints[1][0] = 0.12;
    reply = solve(*state, 2, ",'method':'hybrid'");
    assert_continuous(reply, 2, 0.3);
    assert_contains(text_at(reply, "warnings.0"), "1 of 2 targets lie outside the region");
    assert_true(json_is_true(json_at(reply, "results.1.outside_region")));

    double answer[6];
    memcpy(joints[0], (double[]){0.3, 0.5, -1, 2.7, -0.8, 4}, sizeof joints[0]);
    reply = solve(*state, 1, ",'method':'hybrid','initial_joints':[0.2,0.6,-1.1,2.6,-0.9,3.9]");
    read_solved(reply, 0, answer);
    assert_between(angle_distance(answer, joints[0], 6), 0, 1e-4);
}

static void a_trained_model_serves_its_own_region(void **state) {
    json_t *reply = expect_ok(http_post(*state, "/v1/ik/train",
                                        "{'name':'patch','robot':'puma560','generations':50,"
                                        "'center':[1,0.5,-0.5,1,1,4],'half_width':0.05}"));
    for (size_t j = 0; j < 6; j++)
        assert_between(number_at(reply, "joint_mse.%zu", j), 0,
                       number_at(reply, "linear_joint_mse.%zu", j));
    memcpy(joints[0], (double[]){1.02, 0.47, -0.5, 1.04, 1, 4.03}, sizeof joints[0]);
    reply = solve(*state, 1, ",'method':'mlp_bbo','model':'patch','tolerance':0.005");
    assert_null(json_at(reply, "warnings"));
    for (size_t j = 0; j < 6; j++)
        assert_near(number_at(reply, "results.0.joints.%zu", j), joints[0][j], 0.005);
}

static void bad_requests_are_explained(void **state) {
    static const char *const cases[][3] = {
        {"ur5", "'method':'hybrid'", "trained for another robot"},
        {"puma560", "'method':'mlp_bbo'", "targets[0] has no orientation"},
        {"puma560", "'model':'patch'", "only with method mlp_bbo"},
        {"puma560", "'initial_joints':[0,0]", "an array of 6 numbers"},
        {"puma560", "'max_joint_step':0.1", "set path"},
        {"puma560", "'all_solutions':true,'path':true", "not with path"},
        {"puma560", "'tolerance':{'rotation':[1,1,0]}", "tolerance.rotation[2]"},
        {"puma560", "'tool':{'quaternion_xyzw':[0,0,0,0]}", "quaternion_xyzw is zero"},
        {"puma560", "'bounds':{'lower':[3,0,0,0,0,0],'upper':[4,0,0,0,0,0]}",
         "outside its limits"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(http_post(*state, "/v1/ik/solve",
                                 "{'robot':'%s','targets':[{'position':[0.3,0,0.3]}],%s}",
                                 cases[i][0], cases[i][1]),
                       422, cases[i][2]);
    expect_problem(
        http_post(*state, "/v1/ik/train",
                  "{'name':'x','robot':'puma560','center':[0,0,1,0,0,0],'half_width':1}"),
        422, "center[2] is 1, outside");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_and_bulk_give_the_same_joints),
        cmocka_unit_test(initial_joints_and_bounds_choose_the_answer),
        cmocka_unit_test(a_wound_up_joint_is_not_solved_beyond_its_precision),
        cmocka_unit_test(a_torch_reaches_its_point_along_its_axis),
        cmocka_unit_test(paths_are_continuous_through_a_singular_wrist),
        cmocka_unit_test(a_wrist_spin_is_a_jump),
        cmocka_unit_test(the_built_in_model_meets_table_7_and_knows_its_region),
        cmocka_unit_test(a_trained_model_serves_its_own_region),
        cmocka_unit_test(bad_requests_are_explained),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
