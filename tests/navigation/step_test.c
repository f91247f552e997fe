/* nmpc/step with a laser, as a robot calls it. */
#include "solvers/navigation/world.h"
#include "tests/support/daemon.h"

#include <stdio.h>

enum {
    MOST_POSTS = 400
};

static const double period = 0.1;

typedef enum {
    LASER_LIVE,
    LASER_FROZEN,
    LASER_DARK,
    LASER_ABSENT
} LaserState;

static struct {
    Daemon *daemon;
    const char *fields;
    MovingDisc posts[MOST_POSTS];
    Surroundings truth;
    SimulatedWorld world;
    PlanarPose pose;
    double t;
    Buffer memory;
    size_t longest_memory;
} robot;

static void start(Daemon *daemon, const char *fields) {
    buffer_free(&robot.memory);
    memset(&robot, 0, sizeof robot);
    robot.daemon = daemon;
    robot.fields = fields;
    robot.truth.discs = robot.posts;
    footprint_of_disc(&robot.truth.footprint, 0.2);
    world_start(&robot.world, &robot.truth, (SimulatedLaser){360, 4.7, 8, .noise = 0.005}, false,
                0);
}

static void add_post(double x, double y, double radius) {
    robot.posts[robot.truth.disc_count++] = (MovingDisc){{x, y}, .radius = radius};
}

static json_t *step(LaserState laser) {
    const LaserScan *scan = &robot.world.scan;
    Buffer text = {0};
    if (laser == LASER_LIVE)
        world_sense(&robot.world, robot.pose, 0);
    buffer_printf(&text,
                  "{'angle_min': %.9f, 'angle_increment': %.9f, 'range_min': 0.05, 'range_max': 8, "
                  "'ranges': [",
                  scan->angle_min, scan->angle_increment);
    for (size_t i = 0; i < scan->count; i++) {
        double range = laser == LASER_DARK ? 0 : scan->ranges[i];
        if (isfinite(range))
            buffer_printf(&text, "%.3f", range);
        buffer_printf(&text, "%s%s", isfinite(range) ? "" : "null",
                      i + 1 < scan->count ? "," : "]}");
    }
    json_t *reply = expect_ok(http_post(
        robot.daemon, "/v1/nmpc/step",
        "{%s, 'config': {'radius': 0.2, 'v_max': 1, 'accel_max': 1.5, 'alpha_max': 4}, 't': %.2f, "
        "'state': [%.6f, %.6f, %.6f], 'memory': '%s', 'scan': %s}",
        robot.fields, robot.t, robot.pose.x, robot.pose.y, robot.pose.theta,
        buffer_text(&robot.memory), laser == LASER_ABSENT ? "null" : text.data));
    buffer_free(&text);
    robot.memory.size = 0;
    buffer_append_text(&robot.memory, text_at(reply, "memory"));
    if (robot.memory.size > robot.longest_memory)
        robot.longest_memory = robot.memory.size;
    PlanarPose from = robot.pose;
    robot.pose =
        pose_after_arc(from, period * number_at(reply, "v"), period * number_at(reply, "omega"));
    robot.t += period;
    world_judge(&robot.world, from, robot.pose, 0, period);
    assert_between(robot.world.least_gap, 0.01, INFINITY);
    return reply;
}

static bool is_at_rest(const json_t *reply, const char *status) {
    return strcmp(text_at(reply, "status"), status) == 0 && number_at(reply, "v") == 0 &&
           number_at(reply, "omega") == 0;
}

static void run_until(LaserState laser, const char *status, double seconds) {
    for (double deadline = robot.t + seconds; !is_at_rest(step(laser), status);)
        assert_between(robot.t, 0, deadline);
}

static void a_scan_in_doubt_stops_the_robot_until_a_good_one_comes(void **state) {
    start(*state, "'trajectory': {'points': [[0, 0], [20, 0]]}");
    for (int i = 0; i < 8; i++)
        add_post(2 * i, 1.5, 0.3);
    for (LaserState fault = LASER_FROZEN; fault <= LASER_ABSENT; fault++) {
        /* A laser that is slower than the loop is no fault. */
        for (int i = 0; i < 18; i++)
            assert_string_equal(text_at(step(i % 3 ? LASER_FROZEN : LASER_LIVE), "status"),
                                "tracking");
        assert_between(number_at(step(LASER_LIVE), "v"), 0.8, 1);
        if (fault == LASER_DARK)
            assert_between(number_at(step(fault), "valid_for"), period, 2.6 * period);
        run_until(fault, "stale", 1.2);
        for (int i = 0; i < 10; i++)
            assert_true(is_at_rest(step(fault), "stale"));
        assert_contains(text_at(step(fault), "warnings.0"), "scan");
    }
}

/* A laser without noise repeats itself while the robot stands. */
static void a_jump_of_the_pose_at_rest_does_not_freeze_the_scan(void **state) {
    start(*state, "'trajectory': {'points': [[3, 0]]}, 'pause': true");
    add_post(2, 1.5, 0.3);
    for (int i = 0; i < 25; i++) {
        robot.pose.y = i < 5 ? 0 : 0.1;
        assert_true(is_at_rest(step(i ? LASER_FROZEN : LASER_LIVE), "paused"));
    }
    robot.fields = "'trajectory': {'points': [[3, 0]]}";
    assert_string_equal(text_at(step(LASER_FROZEN), "status"), "tracking");
}

static void walls_that_all_vanish_are_a_fault_of_the_laser(void **state) {
    start(*state, "'trajectory': {'points': [[0, 0], [4, 0]]}");
    for (int i = 0; i < 60; i++)
        add_post(6 * cos(M_PI * i / 30), 6 * sin(M_PI * i / 30), 0.35);
    for (int i = 0; i < 10; i++)
        step(LASER_LIVE);
    robot.truth.disc_count = 0;
    run_until(LASER_LIVE, "stale", 1);
    assert_contains(text_at(step(LASER_LIVE), "warnings.0"), "suddenly null");
    robot.truth.disc_count = 60;
    run_until(LASER_LIVE, "arrived", 8);
}

static void no_scan_is_no_better_than_a_dark_one(void **state) {
    start(*state, "'trajectory': {'points': [[0, 0], [20, 0]]}");
    for (int i = 0; i < 20; i++)
        assert_near(number_at(step(i % 2 ? LASER_ABSENT : LASER_DARK), "v"), 0, 0);
}

static void it_brakes_though_the_clock_stands(void **state) {
    start(*state, "'trajectory': {'points': [[0, 0], [20, 0]]}");
    for (int i = 0; i < 20; i++)
        step(LASER_LIVE);
    add_post(robot.pose.x + 1.5, 0, 0.3);
    for (int i = 0; i < 15; i++) {
        step(LASER_LIVE);
        robot.t -= period;
    }
    assert_between(robot.world.least_gap, 0.01, 0.5);
}

static void it_waits_while_obstructed_and_then_goes_on(void **state) {
    start(*state, "'trajectory': {'points': [[0, 0], [6, 0]]}, 'max_deviation': 0.5");
    add_post(4, 0, 0.8);
    run_until(LASER_LIVE, "obstructed", 5);
    for (int i = 0; i < 20; i++)
        assert_true(is_at_rest(step(LASER_LIVE), "obstructed"));
    robot.truth.disc_count = 0;
    run_until(LASER_LIVE, "arrived", 9);
    assert_near(robot.pose.y, 0, 0.01);
}

static void a_door_that_opens_out_of_sight_is_found(void **state) {
    start(*state, "'trajectory': {'points': [[5, 0]]}");
    for (int i = 0; i < 40; i++)
        add_post(2 * cos(M_PI * i / 20), 2 * sin(M_PI * i / 20), 0.18);
    run_until(LASER_LIVE, "obstructed", 10);
    Vector2 behind = vector2_step(pose_place(robot.pose), -2, direction_of(robot.pose.theta));
    behind = vector2_scale(vector2_unit(behind, behind), 2);
    for (size_t i = robot.truth.disc_count; i-- > 0;)
        if (vector2_distance(robot.posts[i].position, behind) < 0.7)
            robot.posts[i] = robot.posts[--robot.truth.disc_count];
    run_until(LASER_LIVE, "arrived", 35);
}

static void a_shut_door_sends_it_across_the_map_to_another(void **state) {
    Buffer data = {0};
    for (int i = 0; i < 20 * 40; i++) {
        int x = i % 20, y = i / 20;
        buffer_printf(&data, "%s%d", i ? "," : "", x == 10 && y / 2 != 2 && y / 2 != 17 ? 100 : 0);
    }
    expect_ok(http_put(
        *state, "/v1/maps/doors",
        "{'resolution': 0.5, 'origin': [-1, -2.5, 0], 'width': 20, 'height': 40, 'data': [%s]}",
        data.data));
    buffer_free(&data);
    start(*state, "'map': 'doors', 'trajectory': {'points': [[8, 0]]}");
    add_post(4.2, 0, 0.45);
    double furthest = 0;
    while (!is_at_rest(step(LASER_LIVE), "arrived")) {
        furthest = fmax(furthest, robot.pose.y);
        assert_between(robot.t, 0, 45);
    }
    assert_between(furthest, 14.7, 15.3);
}

static void memory_stays_small_and_a_step_replays(void **state) {
    start(*state, "'trajectory': {'points': [[34, 0]]}");
    for (int i = 0; i < MOST_POSTS; i++)
        add_post(1.5 + (i - i % 16) * 0.08 + 0.2 * sin(i), (i % 16 - 7.5) * 1.2 + 0.2 * cos(3 * i),
                 0.15);
    run_until(LASER_LIVE, "arrived", 50);
    assert_in_range(robot.longest_memory, 5000, 8000);

    robot.fields = "'trajectory': {'points': [[0, 0]]}";
    json_t *reply = step(LASER_LIVE);
    for (int i = 0; i < 10 || !json_is_string(json_at(reply, "run_id")); i++)
        reply = step(LASER_LIVE);
    char path[96];
    snprintf(path, sizeof path, "/v1/runs/%s/replay", text_at(reply, "run_id"));
    reply = expect_ok(http_send(*state, "POST", path, NULL, "", 0));
    assert_string_equal(text_at(reply, "memory"), robot.memory.data);
    buffer_free(&robot.memory);
}

static void mistakes_are_named(void **state) {
    static const char *const cases[][2] = {
        {"'obstacles': []", "config.footprint is missing"},
        {"'map': 'nowhere', 'config': {'radius': 0.2}", "nowhere"},
        {"'config': {'footprint': [[2, 1], [-1, -1], [1, -1], [-1, 1]]}", "edges cross"},
        {"'config': {'radius': 0.2}, 'scan': {'angle_min': 0, 'angle_increment': 5, 'range_max': "
         "5, 'ranges': [1, 1, 1]}",
         "scan.angle_increment must be in radians"},
        {"'config': {'radius': 0.2}, 'scan': {'angle_min': 0, 'angle_increment': 1, 'range_max': "
         "5, 'ranges': [1, 'far']}",
         "scan.ranges[1]"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Reply *reply =
            http_post(*state, "/v1/nmpc/step",
                      "{'trajectory': 'circle', 't': 0, 'state': [0, 0, 0], %s}", cases[i][0]);
        assert_in_range(reply->status, 404, 422);
        assert_contains(reply->body.data, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_in_doubt_stops_the_robot_until_a_good_one_comes),
        cmocka_unit_test(a_jump_of_the_pose_at_rest_does_not_freeze_the_scan),
        cmocka_unit_test(walls_that_all_vanish_are_a_fault_of_the_laser),
        cmocka_unit_test(no_scan_is_no_better_than_a_dark_one),
        cmocka_unit_test(it_brakes_though_the_clock_stands),
        cmocka_unit_test(it_waits_while_obstructed_and_then_goes_on),
        cmocka_unit_test(a_door_that_opens_out_of_sight_is_found),
        cmocka_unit_test(a_shut_door_sends_it_across_the_map_to_another),
        cmocka_unit_test(memory_stays_small_and_a_step_replays),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
