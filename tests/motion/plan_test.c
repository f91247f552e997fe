#include "solvers/random.h"
#include "tests/motion/rig.h"

#define PLAN "/v1/motion/plan"
#define FROM_START "{'robot':'six','start':" RIG_START ","
#define MIRRORED "{'joints':[-0.7,0.3,1.4,0,1.2,0]}"
#define DOWN(x, y, z) "{'position':[" #x "," #y "," #z "],'quaternion_xyzw':[0,1,0,0]}"
#define TO_CORNER FROM_START "'moves':[{'to':" DOWN(0.5, 0.2, 0.3) "},"

static const double acceleration = 2 * RIG_VELOCITY;
static const RigBox wall = {{0.7, 0, 0.4}, {0.6, 0.002, 0.8}};

static Vector3 tip_at(const json_t *reply, size_t index) {
    RigPosture posture = rig_sample(reply, "positions", index);
    return rig_tip(&posture).origin;
}

static double speed_after(const json_t *reply, size_t index) {
    return vector3_distance(tip_at(reply, index), tip_at(reply, index + 1)) / 0.01;
}

static size_t first_sample_at(const json_t *reply, Vector3 point) {
    size_t index = 0;
    while (vector3_distance(tip_at(reply, index), point) > 1e-6)
        index++;
    return index;
}

static void a_straight_move_takes_the_trapezoids_time(void **state) {
    json_t *reply = expect_ok(http_post(*state, PLAN, FROM_START "'moves':[{'to':" MIRRORED "}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    assert_int_equal(json_array_size(json_at(reply, "waypoints")), 2);
    assert_between(number_at(reply, "duration"), 1.2, 1.22);
    assert_string_equal(text_at(reply, "joint_names.2"), "j4");

    reply =
        expect_ok(http_post(*state, PLAN,
                            FROM_START "'moves':[{'to':" MIRRORED "}],"
                                       "'limits':{'velocity':[0.5,9,9,9,9,9],'acceleration':2}}"));
    rig_assert_runs(reply, 0.5, 2);
    assert_between(number_at(reply, "duration"), 3.05, 3.09);

    reply = expect_ok(http_post(*state, PLAN,
                                FROM_START "'moves':[{'to':" MIRRORED "}],"
                                           "'limits':{'velocity':9,'acceleration':100}}"));
    rig_assert_runs(reply, RIG_VELOCITY, 100);

    reply = expect_ok(http_post(
        *state, PLAN, FROM_START "'moves':[{'to':{'joints':[0.7005,0.3,1.4,0,1.2,0]}}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    assert_near(number_at(reply, "duration"), 2 * sqrt(0.0005 / acceleration), 5e-4);

    reply =
        expect_ok(http_post(*state, PLAN, FROM_START "'moves':[{'to':{'joints':" RIG_START "}}]}"));
    rig_assert_runs(reply, 0, 0);
    assert_near(number_at(reply, "duration"), 0, 0);
}

static void a_thin_wall_is_gone_round_whatever_the_step(void **state) {
    const double steps[] = {0.01, 0.3, 1};
    for (size_t i = 0; i < 3 * COUNT_OF(steps); i++) {
        json_t *reply = expect_ok(http_post(*state, PLAN,
                                            FROM_START "'scene':%s,'moves':[{'to':" MIRRORED
                                                       "}],'dt':%g,'random_seed':%zu}",
                                            rig_scene(&wall, 1), steps[i % COUNT_OF(steps)], i));
        rig_assert_runs(reply, RIG_VELOCITY, acceleration);
        assert_true(rig_clearance(json_at(reply, "waypoints"), &wall, 1) > 0);
        assert_true(rig_clearance(json_at(reply, "trajectory.positions"), &wall, 1) > 0);
    }
}

/* The needles are far thinner than the gap between any planner's samples. */
static void no_motion_among_needles_touches_one(void **state) {
    int planned = 0, detours = 0;
    for (uint64_t trial = 0; trial < 40; trial++) {
        Random random = random_stream(3, trial);
        RigBox needles[16];
        for (size_t i = 0; i < COUNT_OF(needles); i++)
            needles[i] =
                (RigBox){{random_between(&random, 0.2, 0.8), random_between(&random, -0.3, 0.3),
                          random_between(&random, 0.3, 1.1)},
                         {0.001, 0.001, 0.1}};
        double clearance = trial % 2 ? 0.01 : 0;
        json_t *reply = expect_ok(
            http_post(*state, PLAN,
                      "{'robot':'seven','start':[1.2,0.3,0,1.4,0,1.2,0],'scene':%s,'clearance':%g,"
                      "'moves':[{'to':{'joints':[-1.2,0.5,0,1,0,1,0]}}]}",
                      rig_scene(needles, COUNT_OF(needles)), clearance));
        if (strcmp(text_at(reply, "status"), "collision") == 0)
            continue;
        rig_assert_runs(reply, RIG_VELOCITY, acceleration);
        planned++;
        detours += json_array_size(json_at(reply, "waypoints")) > 2;
        assert_true(rig_clearance(json_at(reply, "waypoints"), needles, COUNT_OF(needles)) >
                    clearance);
        assert_true(rig_clearance(json_at(reply, "trajectory.positions"), needles,
                                  COUNT_OF(needles)) > clearance);
    }
    assert_true(planned >= 35 && detours >= 30);
}

static void a_corner_is_rounded_only_where_the_arm_need_not_stop(void **state) {
    double durations[2];
    for (int stop = 0; stop < 2; stop++) {
        json_t *reply = expect_ok(http_post(
            *state, PLAN,
            FROM_START "'moves':[{'to':{'joints':[0,0,1,0,1.2,0]},'stop':%s},{'to':" MIRRORED "}]}",
            stop ? "true" : "false"));
        rig_assert_runs(reply, RIG_VELOCITY, acceleration);
        durations[stop] = number_at(reply, "duration");
        double lowest = INFINITY;
        for (size_t i = 0; i < rig_sample_count(reply); i++)
            lowest = fmin(lowest, rig_sample(reply, "positions", i).joints[1]);
        assert_true(stop ? fabs(lowest) < 1e-9 : lowest > 0.01);
    }
    assert_true(durations[0] < 0.8 * durations[1]);
}

static void a_free_move_keeps_the_tool_below_its_speed(void **state) {
    json_t *reply = expect_ok(
        http_post(*state, PLAN, FROM_START "'scene':%s,'moves':[{'to':" MIRRORED ",'speed':0.25}]}",
                  rig_scene(&wall, 1)));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    double fastest = 0;
    for (size_t i = 0; i + 1 < rig_sample_count(reply); i++)
        fastest = fmax(fastest, speed_after(reply, i));
    assert_between(fastest, 0.24, 0.2505);
}

static void a_line_and_a_tangent_arc_are_run_at_one_speed(void **state) {
    const char *const starts[] = {"'six','start':" RIG_START,
                                  "'seven','start':[0.7,0.3,0.4,1.4,0,1.2,0]"};
    for (size_t arm = 0; arm < 2; arm++) {
        json_t *reply = expect_ok(http_post(
            *state, PLAN,
            "{'robot':%s,'moves':[{'to':" DOWN(
                0.5, 0.2, 0.3) "},{'to':{'position':[0.5,-0.2,0.3]},"
                               "'path':'line','speed':0.1},{'via':{'position':[0.6,-0.3,0.3]},"
                               "'to':" DOWN(0.6, -0.1, 0.3) ",'path':'arc','speed':0.1}]}",
            starts[arm]));
        rig_assert_runs(reply, RIG_VELOCITY, acceleration);
        size_t first = first_sample_at(reply, (Vector3){0.5, 0.2, 0.3}),
               count = rig_sample_count(reply);
        for (size_t i = first; i < count; i++) {
            RigPosture posture = rig_sample(reply, "positions", i);
            Frame tip = rig_tip(&posture);
            Vector3 at = tip.origin;
            double off = i < first + 400 ? at.x - 0.5 : hypot(at.x - 0.6, at.y + 0.2) - 0.1;
            if (i < first + 400 || i > first + 420)
                assert_near(hypot(off, at.z - 0.3), 0, 1e-4);
            assert_near(vector3_distance(tip.x, (Vector3){-1, 0, 0}), 0, 1e-3);
            if (i > first + 15 && i + 15 < count)
                assert_near(speed_after(reply, i), 0.1, 5e-4);
        }
        assert_near((double)(count - first) * 0.01, 4 + 1.5 * M_PI, 0.15);
        assert_int_equal(first_sample_at(reply, (Vector3){0.6, -0.1, 0.3}), count - 1);
    }
}

static void a_stop_that_is_asked_for_is_made_on_a_straight_line(void **state) {
    json_t *reply = expect_ok(http_post(
        *state, PLAN,
        TO_CORNER "{'to':{'position':[0.5,0.1,0.3]},'path':'line','speed':0.1,'stop':true},"
                  "{'to':{'position':[0.5,0,0.3]},'path':'line','speed':0.1}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    assert_true(speed_after(reply, first_sample_at(reply, (Vector3){0.5, 0.1, 0.3})) < 0.02);
}

/* The tool rolls by 3 rad in 6 mm, so 2 rad/s allow 4 mm/s. */
static void the_speed_of_a_line_that_mostly_turns_is_the_tools(void **state) {
    json_t *reply = expect_ok(http_post(
        *state, PLAN,
        "{'robot':'six','start':[0,0.3,1.4,0,1.4415926536,0],'limits':{'acceleration':100},"
        "'moves':[{'to':{'position':[0.5,0,0.3],'rpy':[0,3.1415926536,0]}},{'to':{'position':"
        "[0.506,0,0.3],'rpy':[0,3.1415926536,3]},'path':'line','speed':0.01}]}"));
    rig_assert_fails(reply, "unreachable", "speed", 1);
    assert_near(number_at(reply, "max_speed"), 0.004, 1e-4);
    assert_between(number_at(reply, "distance"), 0, 0.006);
    assert_contains(text_at(reply, "reason"), "0.01 m/s is asked for");
}

static void a_line_to_joints_ends_at_them(void **state) {
    json_t *reply = expect_ok(http_post(
        *state, PLAN,
        "{'robot':'seven','start':[0.3,0.5,0,1.4,0,1.2,0],"
        "'moves':[{'to':{'joints':[-0.5,0.6,0.5,1.2,0.1,1,0.3]},'path':'line','speed':0.1}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    size_t last = rig_sample_count(reply) - 1;
    assert_near(rig_sample(reply, "positions", last).joints[2], 0.5, 0);
    Vector3 from = tip_at(reply, 0), way = vector3_subtract(tip_at(reply, last), from);
    for (size_t i = 0; i < last; i++)
        assert_near(vector3_length(vector3_cross(vector3_subtract(tip_at(reply, i), from), way)), 0,
                    1e-4 * vector3_length(way));

    reply = expect_ok(http_post(
        *state, PLAN,
        FROM_START "'moves':[{'to':{'joints':[0.6,0.3,1.4,3.14,-1.2,3.14]},'path':'line'}]}"));
    rig_assert_fails(reply, "unreachable", "branch", 0);
}

static void a_failure_says_where_and_why(void **state) {
    const char *scene = rig_scene(&wall, 1);
    json_t *reply = expect_ok(
        http_post(*state, PLAN,
                  TO_CORNER "{'to':" DOWN(0.5, -0.2, 0.3) ",'path':'line'}],'scene':%s}", scene));
    rig_assert_fails(reply, "collision", "path", 1);
    assert_string_equal(text_at(reply, "collides.1"), "box0");
    assert_between(number_at(reply, "distance"), 0.15, 0.24);

    reply = expect_ok(
        http_post(*state, PLAN, TO_CORNER "{'to':" DOWN(0.5, 0, 0.3) "}],'scene':%s}", scene));
    rig_assert_fails(reply, "collision", "goal", 1);
    reply = expect_ok(http_post(
        *state, PLAN,
        "{'robot':'six','start':[0,0.3,1.4,0,1.2,0],'moves':[{'to':" MIRRORED "}],'scene':%s}",
        scene));
    rig_assert_fails(reply, "collision", "start", 0);
    reply = expect_ok(http_post(*state, PLAN, TO_CORNER "{'to':" DOWN(3, 0, 0.3) "}]}"));
    rig_assert_fails(reply, "unreachable", "reach", 1);
    reply = expect_ok(
        http_post(*state, PLAN, FROM_START "'moves':[{'to':{'joints':[0,2.1,0,0,0,0]}}]}"));
    rig_assert_fails(reply, "unreachable", "joint_limit", 0);
    assert_contains(text_at(reply, "reason"), "'j2'");

    reply = expect_ok(
        http_post(*state, PLAN, TO_CORNER "{'to':" DOWN(1.5, 0.2, 0.3) ",'path':'line'}]}"));
    rig_assert_fails(reply, "unreachable", "reach", 1);
    assert_near(number_at(reply, "distance"), sqrt(1 - 0.2 * 0.2 - 0.2 * 0.2) - 0.5, 0.002);

    reply = expect_ok(http_post(
        *state, PLAN,
        TO_CORNER "{'to':" DOWN(
            0.5, -0.2,
            0.3) ",'path':'line','speed':0.5}],'limits':{'velocity':0.5,'acceleration':50}}"));
    rig_assert_fails(reply, "unreachable", "speed", 1);
    assert_near(number_at(reply, "max_speed"), 0.25, 0.002);
    assert_near(number_at(reply, "distance"), 0.2, 0.03);
}

static void a_walled_in_goal_is_not_found(void **state) {
    const RigBox walls[] = {{{1.04, 0, 0}, {2, 0.1, 4}},
                            {{-1.04, 0, 0}, {2, 0.1, 4}},
                            {{0, 0, 1.45}, {4, 4, 2}},
                            {{0, 0, -1.05}, {4, 4, 2}}};
    json_t *reply = expect_ok(http_post(*state, PLAN,
                                        "{'robot':'six','start':[1.5,1.6,0,0,0,0],'moves':[{'to':{'"
                                        "joints':[-1.5,1.6,0,0,0,0]}}],'scene':%s,'effort':0.01}",
                                        rig_scene(walls, COUNT_OF(walls))));
    rig_assert_fails(reply, "not_found", "search", 0);
}

static void a_line_too_short_for_its_speed_has_a_warning(void **state) {
    json_t *reply = expect_ok(http_post(
        *state, PLAN, TO_CORNER "{'to':" DOWN(0.5, 0.19, 0.3) ",'path':'line','speed':0.5}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    assert_contains(text_at(reply, "warnings.0"), "moves[1] is too short");
}

static void an_end_a_hair_beyond_a_limit_is_moved_onto_it(void **state) {
    json_t *reply = expect_ok(http_post(*state, PLAN,
                                        "{'robot':'six','start':[3.00001,0,0,0,0,0],"
                                        "'moves':[{'to':{'joints':[3.00001,0,0,0,0,-6.50005]}}]}"));
    rig_assert_runs(reply, RIG_VELOCITY, acceleration);
    assert_near(rig_sample(reply, "positions", 100).joints[0], 3, 0);
    assert_near(number_at(reply, "waypoints.1.5"), -6.5, 0);
}

static void a_trajectory_is_also_a_table(void **state) {
    const char body[] = "{\"robot\":\"six\",\"start\":" RIG_START
                        ",\"moves\":[{\"to\":{\"joints\":[0,0,1,0,1,0]}}]}";
    const Reply *reply = http_send(*state, "POST", PLAN, "Accept: text/csv", body, sizeof body - 1);
    assert_contains(reply->body.data, "t,positions.0,positions.1,");
    assert_contains(reply->body.data,
                    "velocities.5\r\n0,0.7,0.3,1.4,0,1.2,0,0,0,0,0,0,0\r\n0.01,0.6998");
}

static void bad_requests_name_their_field(void **state) {
    expect_problem(http_post(*state, PLAN,
                             "{'robot':'six','start':[0,2.2,0,0,0,0],'moves':[{'to':" MIRRORED
                             "}]}"),
                   422, "start[1]");
    expect_problem(
        http_post(*state, PLAN, FROM_START "'moves':[{'to':" MIRRORED ",'path':'arc'}]}"), 422,
        "moves[0].via");
    expect_problem(
        http_post(*state, PLAN, FROM_START "'moves':[{'to':" MIRRORED ",'stop':false}]}"), 422,
        "moves[0].stop");
    expect_problem(http_post(*state, PLAN,
                             TO_CORNER "{'via':" DOWN(0.5, 0.1, 0.3) ",'to':" DOWN(
                                 0.5, 0, 0.3) ",'path':'arc'}]}"),
                   422, "moves[1].via lies on one line");
    expect_problem(http_post(*state, PLAN,
                             FROM_START "'moves':[{'to':" MIRRORED
                                        "}],'limits':{'velocity':1e-6}}"),
                   413, "raise dt");
}

/* A SCARA without a wrist turns its tool about the vertical as it reaches out. */
static void an_arm_with_few_joints_says_when_it_turns_the_tool(void **state) {
    expect_ok(http_put(*state, "/v1/robots/scara",
                       "{'floor':null,'dh':[{'a':0.4,'alpha':0,'d':0,'velocity':1},"
                       "{'a':0.4,'alpha':0,'d':0,'velocity':1},{'a':0,'alpha':0,'d':0,'type':'"
                       "prismatic','lower':-1,'upper':1,'velocity':1}]}"));
#define SCARA_TO(to)                                                                               \
    "{'robot':'scara','start':[0,1.5707963267948966,0],'moves':[{'path':'line','to':{" to "}}]}"
    json_t *reply =
        expect_ok(http_post(*state, "/v1/motion/plan", SCARA_TO("'position':[0.4,0.4,0.1]")));
    assert_string_equal(text_at(reply, "status"), "planned");
    assert_null(json_at(reply, "warnings.0"));
    reply = expect_ok(http_post(*state, "/v1/motion/plan", SCARA_TO("'position':[0.4,-0.4,0]")));
    assert_string_equal(text_at(reply, "status"), "planned");
    assert_contains(text_at(reply, "warnings.0"), "moves[0] turns the tool by up to 1.57 rad");
    reply = expect_ok(http_post(*state, "/v1/motion/plan",
                                SCARA_TO("'position':[0.4,-0.4,0],'rpy':[0,0,1.5707963]")));
    assert_string_equal(text_at(reply, "status"), "unreachable");
}

/* Four joints, as on a small desktop arm: the tool goes on pointing down, and only rolls. */
static void an_arm_with_few_joints_keeps_the_tool_s_axis(void **state) {
    expect_ok(http_put(*state, "/v1/robots/four",
                       "{'floor':null,'dh':[{'a':0,'alpha':1.5707963267948966,'d':0.3},"
                       "{'a':0.3,'alpha':0,'d':0},{'a':0.3,'alpha':0,'d':0},{'a':0,'alpha':1."
                       "5707963267948966,'d':0}]}"));
    json_t *reply =
        expect_ok(http_post(*state, "/v1/motion/plan",
                            "{'robot':'four','start':[0,1,-1.5,0.5],'timed':false,'moves':[{'path':"
                            "'line','to':{'position':[0.3,0.2,0.2]}}]}"));
    assert_string_equal(text_at(reply, "status"), "planned");
    for (size_t i = 0; i < json_array_size(json_at(reply, "waypoints")); i++) {
        double pitch = 0;
        for (int j = 1; j < 4; j++)
            pitch += number_at(reply, "waypoints.%zu.%d", i, j);
        assert_near(pitch, 0, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_straight_move_takes_the_trapezoids_time),
        cmocka_unit_test(a_thin_wall_is_gone_round_whatever_the_step),
        cmocka_unit_test(no_motion_among_needles_touches_one),
        cmocka_unit_test(a_corner_is_rounded_only_where_the_arm_need_not_stop),
        cmocka_unit_test(a_free_move_keeps_the_tool_below_its_speed),
        cmocka_unit_test(a_line_and_a_tangent_arc_are_run_at_one_speed),
        cmocka_unit_test(a_stop_that_is_asked_for_is_made_on_a_straight_line),
        cmocka_unit_test(the_speed_of_a_line_that_mostly_turns_is_the_tools),
        cmocka_unit_test(a_line_to_joints_ends_at_them),
        cmocka_unit_test(a_failure_says_where_and_why),
        cmocka_unit_test(a_walled_in_goal_is_not_found),
        cmocka_unit_test(a_line_too_short_for_its_speed_has_a_warning),
        cmocka_unit_test(an_end_a_hair_beyond_a_limit_is_moved_onto_it),
        cmocka_unit_test(a_trajectory_is_also_a_table),
        cmocka_unit_test(bad_requests_name_their_field),
        cmocka_unit_test(an_arm_with_few_joints_says_when_it_turns_the_tool),
        cmocka_unit_test(an_arm_with_few_joints_keeps_the_tool_s_axis),
    };
    return cmocka_run_group_tests(tests, rig_setup, daemon_teardown);
}
