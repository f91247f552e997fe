/* Which postures ik/solve chooses: free ones, near home, and even along a path. */
#include "base/writer.h"
#include "solvers/scalar.h"
#include "tests/ik/arms.h"
#include "tests/support/daemon.h"

#include <stdlib.h>

#define DOWN "'quaternion_xyzw':[1,0,0,0]"
#define TARGET(xyz) "'targets':[{'position':[" xyz "]," DOWN "}]"
#define BENT_TORCH "'tool':{'position':[0.04,0,0.28],'rpy':[0,0.4,0]},'free_tool_axis':true"

static json_t *solve(Daemon *daemon, const char *robot, const char *fields) {
    return expect_ok(http_post(daemon, "/v1/ik/solve", "{'robot':'%s',%s}", robot, fields));
}

static double distance(const json_t *a, const json_t *b) {
    double sum = 0;
    for (size_t j = 0; j < json_array_size(a); j++)
        sum += square(number_at(a, "%zu", j) - number_at(b, "%zu", j));
    return sqrt(sum);
}

/* Poses all round the arm, some under the floor. `fields` ends with a comma. Release the reply. */
static json_t *solve_scattered(Daemon *daemon, const char *robot, const char *fields) {
    Random random = {1};
    Buffer text = {0};
    buffer_printf(&text, "%s'targets':[", fields);
    for (int i = 0; i < 200; i++) {
        double values[6];
        for (size_t k = 0; k < 6; k++)
            values[k] = random_between(&random, -1, 1) * (k < 3 ? 0.55 : 3) + (k == 2 ? 0.4 : 0);
        write_object(&text, NULL);
        write_numbers(&text, "position", values, 3);
        write_numbers(&text, "rpy", values + 3, 3);
        write_object_end(&text);
    }
    buffer_printf(&text, "]");
    json_t *reply = json_incref(solve(daemon, robot, text.data));
    buffer_free(&text);
    return reply;
}

static size_t count_free(Daemon *daemon, const char *robot, const json_t *list) {
    char *text = json_dumps(list, 0);
    json_t *reply =
        expect_ok(http_post(daemon, "/v1/motion/check", "{'robot':'%s','joints':%s}", robot, text));
    free(text);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += json_is_true(json_at(reply, "results.%zu.free", i));
    return count;
}

static void the_answer_is_the_free_solution_nearest_to_home(void **state) {
    const char *const robots[] = {"ur5", "puma560", "panda", "iiwa14"};
    for (size_t r = 0; r < COUNT_OF(robots); r++) {
        json_t *home =
            json_incref(json_at(expect_ok(http_get(*state, "/v1/robots/%s", robots[r])), "home"));
        json_t *plain = solve_scattered(*state, robots[r], "");
        json_t *all = solve_scattered(*state, robots[r], "'all_solutions':true,");
        json_t *answers = json_pack("[O]", home), *result;
        size_t i, solved = 0, beaten = 0;
        json_array_foreach(json_at(plain, "results"), i, result) {
            json_t *joints = json_at(result, "joints"),
                   *listed = json_at(all, "results.%zu.solutions", i);
            beaten += !joints && json_array_size(listed);
            if (!joints)
                continue;
            solved++;
            beaten += distance(json_at(listed, "0"), home) <
                      distance(joints, home) - (r < 2 ? 1e-4 : 0.3);
            json_array_append(answers, joints);
            json_array_extend(answers, listed);
        }
        assert_true(solved > 60);
        assert_in_range(beaten, 0, r < 2 ? 0 : solved / 10);
        assert_int_equal(count_free(*state, robots[r], answers), json_array_size(answers));
        json_t *owned[] = {home, plain, all, answers};
        for (size_t k = 0; k < COUNT_OF(owned); k++)
            json_decref(owned[k]);
    }
}

static void every_method_owns_up_to_a_collision(void **state) {
    const char *const methods[] = {"'method':'auto'", "'all_solutions':true", "'path':true",
                                   "'method':'ais'",  "'method':'hybrid'",    "'method':'mlp_bbo'"};
    for (size_t i = 0; i < 2 * COUNT_OF(methods); i++) {
        json_t *reply =
            expect_ok(http_post(*state, "/v1/ik/solve",
                                "{'robot':'puma560',%s,'tolerance':0.005,'collisions':%s,'targets':"
                                "[{'position':[0.6156,-0.1194,"
                                "-0.0235],'quaternion_xyzw':[-0.0215,0.6994,0.0035,0.7144]}],'"
                                "scene':{'objects':[{'name':"
                                "'ball','sphere':0.01,'position':[0.66,-0.12,-0.02]}]}}",
                                methods[i / 2], i % 2 ? "true" : "false"));
        assert_string_equal(text_at(reply, "results.0.status"), i % 2 ? "collision" : "solved");
        assert_int_equal(json_array_size(json_at(reply, "checked")), i % 2 ? 2 : 0);
        assert_true(i % 2 == 0 || strcmp(text_at(reply, "results.0.collides.1"), "ball") == 0);
    }
    const double under_the_floor[7] = {0.4, 0, -0.1, 1, 0, 0, 0};
    const Reply *bulk = http_send(*state, "POST", "/v1/ik/solve?robot=ur5",
                                  "Content-Type: application/octet-stream", under_the_floor,
                                  sizeof under_the_floor);
    double first = 0;
    assert_true(isnan(*(double *)memcpy(&first, bulk->body.data, sizeof first)));
}

static void a_redundant_arm_swings_its_elbow_round_an_obstacle(void **state) {
    const char *target = "'targets':[{'position':[0.5,0,0.3],'quaternion_xyzw':[0,1,0,0]}]";
    assert_near(number_at(solve(*state, "iiwa14", target), "results.0.joints.2"), 0, 0.05);
    json_t *reply = expect_ok(http_post(*state, "/v1/ik/solve",
                                        "{'robot':'iiwa14',%s,'scene':{'objects':"
                                        "[{'sphere':0.03,'position':[0.2,0,0.73]}]}}",
                                        target));
    assert_between(fabs(number_at(reply, "results.0.joints.2")), 0.1, 1.5);
}

static void an_arm_without_a_body_keeps_its_joints_above_the_floor(void **state) {
    expect_ok(http_put(*state, "/v1/robots/stick",
                       "{'dh':[{'a':0,'alpha':1.5708,'d':0.1},{'a':0.4,'alpha':0,'d':0},"
                       "{'a':0.4,'alpha':0,'d':0}]}"));
    json_t *reply = solve(*state, "stick",
                          "'initial_joints':[0,-0.9,1.8],'targets':[{'position':[0.5,0,0.1]},"
                          "{'position':[0.5,0,0]},{'position':[0.5,0,-0.01]}]");
    assert_true(sin(number_at(reply, "results.0.joints.1")) > 0);
    assert_string_equal(text_at(reply, "results.1.status"), "solved");
    assert_string_equal(text_at(reply, "results.2.collides.1"), "floor");
    assert_string_equal(text_at(reply, "checked.0"), "floor");
}

/* The torch leans inwards by `lean`. */
static json_t *solve_laps(Daemon *daemon, const char *robot, const char *fields, double x,
                          double lean, int steps) {
    Buffer text = {0};
    buffer_printf(&text, "%s,'path':true,'targets':[", fields);
    for (int i = 0; i <= steps; i++) {
        double angle = 2 * M_PI * (i % 120) / 120;
        write_object(&text, NULL);
        write_numbers(&text, "position", (double[]){x + 0.06 * cos(angle), 0.06 * sin(angle), 0.12},
                      3);
        write_numbers(&text, "rpy",
                      (double[]){M_PI + lean, 0, lean > 0 ? wrap_angle(angle + M_PI_2) : 0}, 3);
        write_object_end(&text);
    }
    buffer_printf(&text, "]");
    json_t *reply = solve(daemon, robot, text.data);
    buffer_free(&text);
    return json_at(reply, "results");
}

static double gap_along(const json_t *results, int from, int to) {
    assert_string_equal(text_at(results, "%d.status", to), "solved");
    return distance(json_at(results, "%d.joints", from), json_at(results, "%d.joints", to));
}

static void laps_are_even_and_end_where_they_began(void **state) {
    json_t *results = solve_laps(*state, "ur5", BENT_TORCH, 0.37, 0.75, 1200);
    double longest = 0, sum = 0;
    for (int i = 0; i < 1200; i++) {
        longest = fmax(longest, gap_along(results, i, i + 1));
        sum += gap_along(results, i, i + 1);
    }
    assert_between(longest, 0, 3.5 * sum / 1200);
    assert_between(gap_along(results, 0, 1200), 0, 0.02);
    results =
        solve_laps(*state, "panda", "'initial_joints':[0.3,0.3,-0.3,-2.3,0,2.6,0]", 0.45, 0, 1200);
    assert_between(gap_along(results, 0, 1200), 0, 0.05);
    /* Left to itself, this arm would settle 0.23 rad from where it starts. */
    results = solve_laps(*state, "ur5",
                         "'tool':{'position':[0.05,0,0.3],'rpy':[0,0.384,0]},'free_tool_axis':true,"
                         "'initial_joints':[-0.17,-0.65,0.26,-0.79,-1.52,1.12]",
                         0.55, 0.75, 360);
    for (int lap = 1; lap <= 3; lap++)
        assert_between(gap_along(results, 0, 120 * lap), 0, 0.02);
}

static void a_path_says_where_it_is_near_a_singularity(void **state) {
    json_t *poses = expect_ok(http_post(*state, "/v1/ik/forward",
                                        "{'robot':'ur5','joints':[[0,-1,1.5,-2,-0.4,0],"
                                        "[0,-1,1.5,-2,-0.02,0]]}"));
    char *targets = json_dumps(json_at(poses, "poses"), 0);
    json_t *reply = expect_ok(http_post(*state, "/v1/ik/solve",
                                        "{'robot':'ur5','path':true,'targets':%s,"
                                        "'initial_joints':[0,-1,1.5,-2,-0.4,0]}",
                                        targets));
    assert_null(json_at(reply, "results.0.near_singularity"));
    assert_true(json_is_true(json_at(reply, "results.1.near_singularity")));
    assert_contains(text_at(reply, "warnings.0"), "singularity (the first is targets[1])");
    reply = expect_ok(http_post(*state, "/v1/ik/solve",
                                "{'robot':'ur5','path':true,'targets':%s,'initial_joints':"
                                "[0,-1,1.5,-2,-0.4,0],'max_joint_step':[1,1,1,1,0.3,1]}",
                                targets));
    assert_string_equal(text_at(reply, "results.1.status"), "jump");
    free(targets);
}

static void targets_may_be_a_table_in_a_work_frame(void **state) {
    json_t *wanted =
        json_incref(json_at(solve(*state, "ur5", TARGET("0.4,0.1,0.3")), "results.0.joints"));
    const char *const tables[] = {
        "x,y,z,qx,qy,qz,qw\n0.1,0,0.1,1,-1,0,0\n",
        "name;X;Y;Z;roll;pitch;yaw\np1;0,1;0;0,1;3,14159265;0;-1,57079633\n"};
    const char *path = "/v1/ik/"
                       "solve?robot=ur5&frame=%7B%22position%22:%5B0.4,0,0.2%5D,%22quaternion_xyzw%"
                       "22:%5B0,0,1,1%5D%7D";
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        json_t *reply = expect_ok(http_send_csv(*state, "POST", path, tables[i]));
        assert_between(distance(json_at(reply, "results.0.joints"), wanted), 0, 1e-5);
    }
    json_decref(wanted);
    expect_problem(http_send_csv(*state, "POST", path, "x,y,z,roll,pitch,yaw\n0,0,0,180,0,0\n"),
                   422, "not degrees");
    expect_problem(http_send_csv(*state, "POST", path, "x,y,z,rx,ry,rz\n0,0,0,3,0,0\n"), 422,
                   "no one convention");
    expect_problem(http_send_csv(*state, "POST", path, "x,y,z,qx,qy,qz\n0,0,0,1,0,0\n"), 422, "qw");
}

static void degrees_are_refused_and_wound_up_radians_are_not(void **state) {
    const char *const refused[] = {"'targets':[{'position':[0.4,0,0.3],'rpy':[0,10,0]}]",
                                   TARGET("0.4,0,0.3") ",'initial_joints':[0,-87.3,0,0,0,0]",
                                   TARGET("0.4,0,0.3") ",'tool':{'rpy':[0,22.5,0]}"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        expect_problem(http_post(*state, "/v1/ik/solve", "{'robot':'ur5',%s}", refused[i]), 422,
                       "not degrees");
    solve(*state, "ur5", "'targets':[{'position':[0.4,0,0.3],'rpy':[3.14,0,9.42]}]");
}

static void an_arm_of_five_joints_says_why_it_just_misses(void **state) {
    expect_ok(http_put(
        *state, "/v1/robots/five",
        "{'dh':[{'a':0,'alpha':1.5708,'d':0.2},{'a':0.3,'alpha':0,'d':0},"
        "{'a':0.3,'alpha':0,'d':0},{'a':0,'alpha':1.5708,'d':0},{'a':0,'alpha':0,'d':0.1}]}"));
    json_t *reply = solve(*state, "five", TARGET("0.3,0.1,0.1"));
    assert_string_equal(text_at(reply, "results.0.status"), "not_found");
    assert_contains(text_at(reply, "warnings.0"), "`tolerance`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_is_the_free_solution_nearest_to_home),
        cmocka_unit_test(every_method_owns_up_to_a_collision),
        cmocka_unit_test(a_redundant_arm_swings_its_elbow_round_an_obstacle),
        cmocka_unit_test(an_arm_without_a_body_keeps_its_joints_above_the_floor),
        cmocka_unit_test(laps_are_even_and_end_where_they_began),
        cmocka_unit_test(a_path_says_where_it_is_near_a_singularity),
        cmocka_unit_test(targets_may_be_a_table_in_a_work_frame),
        cmocka_unit_test(degrees_are_refused_and_wound_up_radians_are_not),
        cmocka_unit_test(an_arm_of_five_joints_says_why_it_just_misses),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
