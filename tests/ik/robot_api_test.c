/* Uploading robots, and ik/forward. */
#include "tests/ik/arms.h"
#include "tests/support/daemon.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINKS "<link name='a'/><link name='b'/><link name='c'/>"
#define LIMIT "<limit lower='-1' upper='2'/>"
#define JOINT(name, type, parent, child, rest)                                                     \
    "\n<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child      \
    "'/>" rest "</joint>"
#define ROBOT(parts) "<robot name='r'>" LINKS parts "</robot>"
#define SECOND_JOINT(type, rest)                                                                   \
    ROBOT(JOINT("j", "continuous", "a", "b", "") JOINT("k", type, "b", "c", rest))

static const Reply *put_urdf(Daemon *daemon, const char *query, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "/v1/robots/arm%s", query);
    return http_send(daemon, "PUT", path, "Content-Type: application/xml", text, strlen(text));
}

static Frame forward(Daemon *daemon, const char *robot, const char *joints) {
    const Reply *reply =
        http_post(daemon, "/v1/ik/forward", "{'robot':'%s','joints':[%s]}", robot, joints);
    return pose_of(json_at(expect_ok(reply), "poses.0"));
}

static void check_samples(Daemon *daemon, const char *robot, const json_t *reference) {
    json_t *description = expect_ok(http_get(daemon, "/v1/robots/%s", robot)), *item;
    size_t i;
    assert_int_equal(json_array_size(json_at(description, "joints")),
                     json_array_size(json_at(reference, "joints")));
    json_array_foreach(json_at(description, "joints"), i, item) {
        assert_string_equal(text_at(item, "name"), text_at(reference, "joints.%zu", i));
        if (json_is_null(json_at(reference, "lower.%zu", i))) {
            assert_true(json_is_null(json_at(item, "upper")));
            continue;
        }
        assert_near(number_at(item, "lower"), number_at(reference, "lower.%zu", i), 1e-15);
        assert_near(number_at(item, "upper"), number_at(reference, "upper.%zu", i), 1e-15);
    }
    json_array_foreach(json_at(reference, "samples"), i, item) {
        char *joints = json_dumps(json_at(item, "q"), 0);
        Frame pose = forward(daemon, robot, joints), wanted = pose_of(item);
        assert_same_pose(&pose, &wanted, 1e-10);
        free(joints);
    }
}

static json_t *read_public_json(const char *path) {
    Buffer file = read_public_data(path);
    json_t *json = json_loads(file.data, 0, NULL);
    buffer_free(&file);
    return json;
}

static void public_robots_and_the_built_in_ones_match_their_references(void **state) {
    json_t *chains = read_public_json("ik/fk.json"), *puma = read_public_json("ik/puma560.json");
    json_t *chain;
    size_t i;
    json_array_foreach(chains, i, chain) {
        char path[128], query[200];
        snprintf(path, sizeof path, "ik/urdf/%s", text_at(chain, "file"));
        snprintf(query, sizeof query, "?base=%s&tip=%s", text_at(chain, "base"),
                 text_at(chain, "tip"));
        Buffer urdf = read_public_data(path);
        expect_ok(put_urdf(*state, query, urdf.data));
        check_samples(*state, "arm", chain);
        buffer_free(&urdf);
    }
    check_samples(*state, "ur5", json_at(chains, "0"));
    check_samples(*state, "panda", json_at(chains, "1"));
    check_samples(*state, "iiwa14", json_at(chains, "4"));
    check_samples(*state, "puma560", puma);
    json_decref(chains);
    json_decref(puma);
}

static void assert_at(Frame pose, double x, double y, double z) {
    assert_between(vector3_distance(pose.origin, (Vector3){x, y, z}), 0, 1e-12);
}

static void both_dh_conventions_and_tools_place_the_tip(void **state) {
    const char *rows = "[{'a':1,'alpha':0,'d':0.5,'theta_offset':1.5707963267948966},"
                       "{'a':2,'alpha':0,'d':0,'type':'prismatic','lower':0,'upper':1}]";
    json_t *robot = expect_ok(http_put(*state, "/v1/robots/dh", "{'dh':%s}", rows));
    assert_string_equal(text_at(robot, "joints.0.type"), "continuous");
    assert_true(json_is_null(json_at(robot, "joints.0.lower")));
    assert_at(forward(*state, "dh", "[0,0.25]"), 0, 3, 0.75);
    expect_ok(http_put(*state, "/v1/robots/dh",
                       "{'dh':%s,'convention':'modified','tool':{'position':[0,1,0]}}", rows));
    assert_at(forward(*state, "dh", "[0,0.25]"), 0, 2, 0.75);

    json_t *reply = expect_ok(
        http_post(*state, "/v1/ik/forward",
                  "{'robot':'dh','joints':[[0,2]],'origins':true,'tool':{'position':[0,0,1]}}"));
    assert_at(pose_of(json_at(reply, "poses.0")), 0, 2, 3.5);
    assert_near(number_at(reply, "poses.0.origins.0.0"), 1, 1e-12);
    assert_near(number_at(reply, "poses.0.origins.1.1"), 2, 1e-12);
    assert_contains(text_at(reply, "warnings.0"), "outside the limits");
}

static void bad_tables_are_explained(void **state) {
    static const char *const cases[][2] = {
        {"{'a':0,'alpha':90,'d':0}", "dh[0].alpha is 90, more than a turn"},
        {"{'a':0,'alpha':0,'d':0,'lower':1}", "dh[0].upper is missing"},
        {"{'a':0,'alpha':0,'d':0,'lower':1,'upper':0}", "dh[0].lower is above upper"},
        {"{'a':0,'alpha':0,'d':0,'type':'fixed'}", "only fixed rows"},
        {"{'a':0,'alfa':0,'d':0}", "did you mean 'alpha'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(http_put(*state, "/v1/robots/dh", "{'dh':[%s]}", cases[i][0]), 422,
                       cases[i][1]);
    Buffer rows = {0};
    for (size_t i = 0; i < 32; i++)
        buffer_append_text(&rows, ",{'a':0.1,'alpha':1,'d':0}");
    expect_ok(http_put(*state, "/v1/robots/dh", "{'dh':[%s]}", rows.data + 1));
    expect_problem(
        http_put(*state, "/v1/robots/dh", "{'dh':[{'a':0,'alpha':0,'d':0}%s]}", rows.data), 422,
        "32 joints");
    buffer_free(&rows);
}

static void untidy_files_load(void **state) {
    const char *text =
        "\r\n<?xml version='1.0'?>\r<robot name='${name}'>"
        "<transmission><joint name='k'/></transmission>"
        "<ros2_control><joint name='j'><param>${port}</param></joint></ros2_control>" LINKS
        "<link name='d'><visual><origin xyz='${x} 0 0'/></visual></link>" //
        JOINT("k", "prismatic", "b", "c", "<axis xyz=' 0\t+0 -5. '/>" LIMIT)
            JOINT("j", "continuous", "a", "b", "")
                JOINT("l", "fixed", "a", "d", "<axis xyz='0 0 0'/>") "</robot>";
    json_t *robot = expect_ok(put_urdf(*state, "", text));
    assert_string_equal(text_at(robot, "base"), "a");
    assert_string_equal(text_at(robot, "tip"), "c");
    assert_at(forward(*state, "arm", "[1.5707963267948966,2]"), 0, 2, 0);
}

static void an_origin_may_turn_by_a_quaternion(void **state) {
    expect_ok(put_urdf(
        *state, "",
        SECOND_JOINT("prismatic", "<origin xyz='0 0 1' quat_xyzw='0 0 0.707 0.707'/>" LIMIT)));
    assert_at(forward(*state, "arm", "[0,2]"), 0, 2, 1);
}

static void a_chain_may_climb_the_tree_and_hold_mimics(void **state) {
    const char *text = ROBOT(
        JOINT("j", "revolute", "a", "b", "<origin xyz='1 0 0'/><axis xyz='0 0 1'/>" LIMIT) //
        JOINT("k", "prismatic", "a", "c",
              "<origin xyz='0 0 3' rpy='0.1 0 0'/><mimic joint='j' multiplier='2' offset='5'/>"));
    expect_problem(put_urdf(*state, "", text), 422, "add ?tip=LINK, such as: 'b', 'c'");
    json_t *robot = expect_ok(put_urdf(*state, "?base=b&tip=c", text));
    assert_int_equal(json_array_size(json_at(robot, "joints")), 1);
    Frame there = forward(*state, "arm", "[1.5707963267948966]");
    assert_at(there, 0, -4 - M_PI, 3);
    expect_ok(put_urdf(*state, "?base=c&tip=b", text));
    Frame back = forward(*state, "arm", "[1.5707963267948966]"), wanted = frame_inverse(&there);
    assert_same_pose(&back, &wanted, 1e-12);
}

static void soft_limits_and_a_mimics_limits_narrow_a_joint(void **state) {
    json_t *robot = expect_ok(put_urdf(
        *state, "?tip=b",
        ROBOT(JOINT("j", "revolute", "a", "b",
                    LIMIT "<safety_controller soft_lower_limit='-0.8' soft_upper_limit='9'/>") //
              JOINT("k", "revolute", "a", "c",
                    "<limit lower='-2' upper='5' velocity='3'/><mimic joint='j' multiplier='-2' "
                    "offset='1'/>"))));
    assert_near(number_at(robot, "joints.0.lower"), -0.8, 0);
    assert_near(number_at(robot, "joints.0.upper"), 1.5, 0);
    assert_near(number_at(robot, "joints.0.velocity"), 1.5, 0);
}

#define TWO_ORIGINS SECOND_JOINT("fixed", "<origin xyz='0 0 1'/><origin xyz='1 0 0' rpy='1 0 0'/>")

static void files_that_ros_loads_load_alike(void **state) {
    const char *const texts[] = {
        "<?xml version='1.0' encoding='utf8'?><!-- \xC2\xB0 -->" TWO_ORIGINS,
        "<?xml version='1.0' encoding='windows-1252'?>" TWO_ORIGINS "<!-- \xB0 \x96 -->",
        "<!-- made by hand -- mostly -->\n<?xml version='1.0'?>" TWO_ORIGINS};
    Frame wanted = FRAME_IDENTITY;
    wanted.origin.z = 1;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        expect_ok(put_urdf(*state, "", texts[i]));
        Frame pose = forward(*state, "arm", "[0]");
        assert_same_pose(&pose, &wanted, 1e-12);
    }
    json_t *robot = expect_ok(put_urdf(
        *state, "",
        ROBOT("<xacro:camera/><link name='tool0'/>" JOINT("j", "continuous", "a", "b", "")
                  JOINT("k", "fixed", "b", "c", "") JOINT("l", "fixed", "b", "tool0", ""))));
    assert_contains(text_at(robot, "warnings.0"), "xacro:camera");
    assert_string_equal(text_at(robot, "tip"), "tool0");
    expect_problem(
        put_urdf(*state, "", SECOND_JOINT("fixed", "<xacro:insert_block name='origin'/>")), 422,
        "run `xacro");
}

static void a_slide_without_real_limits_still_solves(void **state) {
    expect_ok(put_urdf(
        *state, "",
        SECOND_JOINT("prismatic", "<axis xyz='0 1 0'/><limit lower='-1e6' upper='1e6'/>")));
    json_t *reply = expect_ok(http_post(*state, "/v1/ik/solve",
                                        "{'robot':'arm','targets':[{'position':[0,3,4],"
                                        "'rpy':[0.9272952180016122,0,0]}]}"));
    assert_near(number_at(reply, "results.0.joints.1"), 5, 1e-5);
}

static void bad_files_are_explained(void **state) {
    static const char *const cases[][3] = {
        {"", ROBOT("<xacro:arm prefix=''/>"), "run `xacro"},
        {"", SECOND_JOINT("fixed", "<origin xyz='0 0 ${d}'/>"), "run `xacro"},
        {"", ROBOT(JOINT("j", "fixed", "a", "x", "")), "line 2: joint 'j' names the unknown link"},
        {"?tip=cc", SECOND_JOINT("fixed", ""), "did you mean 'c'"},
        {"", ROBOT(JOINT("j", "fixed", "a", "b", "") JOINT("k", "fixed", "b", "a", "")), "loop"},
        {"", ROBOT(JOINT("j", "fixed", "a", "c", "") JOINT("k", "fixed", "b", "c", "")), "loop"},
        {"", ROBOT(JOINT("j", "fixed", "c", "c", "")), "loop"},
        {"", SECOND_JOINT("floating", ""), "start after it with ?base=c"},
        {"", SECOND_JOINT("revolute", ""), "line 3: joint 'k' has no <limit>"},
        {"", SECOND_JOINT("revolute", "<limit lower='1' upper='0'/>"), "above its upper"},
        {"", SECOND_JOINT("revolute", "<limit lower='nan'/>"), "expected a number"},
        {"", SECOND_JOINT("continuous", "<axis xyz='0 0 0'/>"), "zero axis"},
        {"", SECOND_JOINT("fixed", "<origin xyz='0 0,5 0'/>"), "decimal point"},
        {"", SECOND_JOINT("fixed", "<origin rpy='0 0'/>"), "three numbers"},
        {"", SECOND_JOINT("fixed", "<origin rpy='0 0 0' quat_xyzw='0 0 0 1'/>"), "keep one"},
        {"", SECOND_JOINT("fixed", "<origin quat_xyzw='0 0 0 0'/>"), "zero quat_xyzw"},
        {"", SECOND_JOINT("continuous", "<mimic joint='k'/>"), "loop of mimics"},
        {"", SECOND_JOINT("continuous", "<mimic joint='x'/>"), "unknown joint 'x'"},
        {"?base=b&tip=c", SECOND_JOINT("fixed", ""), "does not move"},
        {"?base=a&tip=c", ROBOT(JOINT("j", "continuous", "a", "b", "")), "not connected"},
        {"", ROBOT("<joint name='j' type='fixed'/>"), "needs <parent link"},
        {"", "<sdf/>", "not <robot>"},
        {"", "<!DOCTYPE robot [<!ENTITY e 'x'>]><robot/>", "DOCTYPE"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(put_urdf(*state, cases[i][0], cases[i][1]), 422, cases[i][2]);
    expect_problem(put_urdf(*state, "", "\n<robot>\n<link name='a'></robot>"), 400, "line 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_robots_and_the_built_in_ones_match_their_references),
        cmocka_unit_test(both_dh_conventions_and_tools_place_the_tip),
        cmocka_unit_test(bad_tables_are_explained),
        cmocka_unit_test(untidy_files_load),
        cmocka_unit_test(an_origin_may_turn_by_a_quaternion),
        cmocka_unit_test(a_chain_may_climb_the_tree_and_hold_mimics),
        cmocka_unit_test(soft_limits_and_a_mimics_limits_narrow_a_joint),
        cmocka_unit_test(files_that_ros_loads_load_alike),
        cmocka_unit_test(a_slide_without_real_limits_still_solves),
        cmocka_unit_test(bad_files_are_explained),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
