/* nmpc/step through the daemon. */
#include "solvers/nmpc/problem.h"
#include "tests/support/daemon.h"

#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    Daemon *daemon;
    PlanarPose pose;
    double time, gain;
    Control command;
    char memory[2048];
} Client;

static const Reply *post_step(const Client *client, const char *members) {
    return http_post(client->daemon, "/v1/nmpc/step",
                     "{'t': %.17g, 'state': [%.17g, %.17g, %.17g], 'memory': '%s', %s}",
                     client->time, client->pose.x, client->pose.y, client->pose.theta,
                     client->memory, members);
}

static json_t *step(Client *client, const char *members) {
    json_t *reply = expect_ok(post_step(client, members));
    client->command = (Control){number_at(reply, "v"), number_at(reply, "omega")};
    snprintf(client->memory, sizeof client->memory, "%s", text_at(reply, "memory"));
    Control real = {client->gain * client->command.v, client->gain * client->command.omega};
    client->pose = nmpc_rk4_step(client->pose, real, 0.1);
    client->time += 0.1;
    return reply;
}

static void drive_until_arrived(Client *client, const char *members, int most_steps) {
    while (strcmp(text_at(step(client, members), "status"), "arrived") != 0)
        assert_true(--most_steps > 0);
    assert_true(client->command.v == 0 && client->command.omega == 0);
}

static void step_gives_the_commands_of_simulate(void **state) {
    const char *const cases[] = {
        "'trajectory': 'figure_eight'", "'trajectory': 'circle', 'controller': 'rk4'",
        "'trajectory': 'lemniscate', 'controller': 'hermite_simpson'",
        "'trajectory': {'points': [[0, 0], [0.3, 0], [0.3, 0.3]]}, 'config': {'accel_max': 0.3}"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *run = json_incref(expect_ok(http_post(
            *state, "/v1/nmpc/simulate",
            "{%s, 'state': [0.1, 0, 0.2], 'plant': {'gain': 0.9}, 'duration': 8}", cases[i])));
        Client client = {*state, {0.1, 0, 0.2}, .time = 1000, .gain = 0.9};
        for (int k = 0; k < 80; k++) {
            step(&client, cases[i]);
            assert_near(client.command.v, number_at(run, "trace.v.%d", k), 1e-6);
            assert_near(client.command.omega, number_at(run, "trace.omega.%d", k), 1e-6);
        }
        assert_in_range(strlen(client.memory), 100, 1150);
        json_decref(run);
    }
}

static void a_restart_changes_nothing(void **state) {
    Client client = {*state, {0.3, 0.02, 1.5}, .gain = 1.1};
    for (int k = 0; k < 20; k++)
        step(&client, "'trajectory': 'circle'");
    Client again = client;
    step(&client, "'trajectory': 'circle'");
    daemon_restart(*state);
    step(&again, "'trajectory': 'circle'");
    assert_memory_equal(&again.command, &client.command, sizeof(Control));
    assert_string_equal(again.memory, client.memory);
}

static void epoch_times_and_map_coordinates_work(void **state) {
    Client client = {*state, {1e6 + 0.3, 2e6, M_PI / 2}, .time = 1.8e9, .gain = 1};
    for (int k = 0; k < 100; k++)
        step(&client, "'trajectory': {'shape': 'circle', 'center': [1e6, 2e6]}");
    assert_near(client.pose.x, 1e6 - 0.3, 1e-4);
    assert_near(client.pose.y, 2e6, 1e-4);
}

static void times_count_from_the_start_time(void **state) {
    const char *path = "'trajectory': {'points': [[0, 0], [0.2, 0]], 'times': [0, 2]}, "
                       "'start_time': 51";
    Client client = {*state, .time = 50, .gain = 1};
    for (int k = 0; k < 20; k++)
        step(&client, path);
    assert_near(client.pose.x, 0.1, 1e-3);
    drive_until_arrived(&client, path, 13);

    client = (Client){*state, .time = 1.8e9, .gain = 1};
    json_t *reply =
        step(&client, "'trajectory': {'points': [[0, 0], [1, 0]], 'times': [1.8e9, 1.9e9]}");
    assert_contains(text_at(reply, "warnings.0"), "start_time");
    assert_near(client.command.v, 0, 0);
}

static void an_upload_does_not_redirect_a_moving_robot(void **state) {
    expect_ok(http_put(*state, "/v1/trajectories/aisle", "{'points': [[0, 0], [0.5, 0]]}"));
    Client client = {*state, .gain = 1};
    step(&client, "'trajectory': 'aisle'");
    expect_ok(http_put(*state, "/v1/trajectories/aisle", "{'points': [[0.5, 0], [0.5, 0.4]]}"));
    drive_until_arrived(&client, "'trajectory': 'aisle'", 60);
    assert_near(hypot(client.pose.x - 0.5, client.pose.y), 0, 0.005);
    drive_until_arrived(&client, "'trajectory': 'aisle@2'", 70);
    assert_near(hypot(client.pose.x - 0.5, client.pose.y - 0.4), 0, 0.005);
}

static void a_trajectory_that_is_too_fast_is_warned_of_once(void **state) {
    const char *path =
        "'trajectory': {'points': [[0, 0], [20, 0], [21, 0]], 'times': [0, 200, 202]}";
    Client client = {*state, .gain = 1};
    const char *warning = text_at(step(&client, path), "warnings.0");
    assert_contains(warning, "t = 200.00 s, near (20.000, 0.000)");
    assert_contains(warning, "0.5 m/s, and v_max is 0.22");
    const char *next = json_string_value(json_at(step(&client, path), "warnings.0"));
    assert_true(!next || strstr(next, "not logged yet"));
}

/* Version 0.1.0 gave this memory after 3 s, and answered the next call with these commands. */
static void a_robot_drives_on_through_an_upgrade(void **state) {
    const char *path = "'trajectory': {'points': [[0, 0], [1, 0], [1, 1]]}, "
                       "'config': {'accel_max': 0.5}, 'delay': 0.1";
    const char *memory =
        "MzMzMzMzB0AAAAAAAAAAAET52Vd85CYKaue_ZVlgyT8RTCD7OvWCP9PN16hoxd0_nYCoLXroVr8kxh-CdQ1vP93_"
        "fz-y9n8_HGhON3k-NTwDyME3nw0JNCqmFqylQ_0zWjugL5BGhjCG0x80fU70NPLQ7K5x51Yym6a1N7NiLbOozUix"
        "PTgNtRx357Xyw7U5JjLyMTKvEDJMcRI1QfOhNKzCg7iCeSk45O9isBik1bT7MqYxuvg-MkrMKjaFpmu0B8s3OoRa"
        "bDNUoQsxcCmcNPB0HTaNFia4OnbgNlCn17Teomk4bxIDOm8SAzrY6-W1EnaOuBxVfjWVJUs-yChLPgAAAABus5k8"
        "Zjr5PAAAAABrhfKq3AvfP2fASj4AAAAAAACAP2fASj4AAAAAAAAAAAAAAAD5zPiKk5Q4LVJeIBuMxxuykg6ct9Lu"
        "ny53hKI84-v1OgAA6EHHVWc9rFVnPQAAAABq9x48a_cePAAAAABLFqWyK2e5t-XzjTRnwEo-AAAAAM3MzD0AAAA_"
        "AgAAAAIAAADLAks-2KkXPAAAAADnE0s-mIxgPM3MzD0AAABUlDGp_311RA";
    Client client = {*state, {0.485005528, -0.001345123, 0.005161401}, .time = 3, .gain = 1};
    snprintf(client.memory, sizeof client.memory, "%s", memory);
    step(&client, path);
    assert_near(client.command.v, 0.198194, 1e-3);
    assert_near(client.command.omega, 0.005431, 1e-3);
    drive_until_arrived(&client, path, 200);
}

static void replies_say_where_the_robot_stands(void **state) {
    const char *path = "'trajectory': {'points': [[0, 0], [4, 0]]}, 'predict': true, "
                       "'velocity': [0.2, 0], 'config': {'accel_max': 0.1}";
    Client client = {*state, {1, 0.05, 0}, .gain = 1};
    json_t *reply = step(&client, path);
    assert_near(client.command.v, 0.2, 0.002);
    assert_near(number_at(reply, "deviation"), 0.05, 1e-9);
    assert_near(number_at(reply, "remaining"), 3, 1e-9);
    assert_contains(text_at(reply, "warnings.0"), "skips 1.00 m");
    assert_near(number_at(reply, "predicted.20.0"), 1.4, 0.02);
    assert_near(number_at(reply, "predicted.20.1"), 0, 0.02);

    client = (Client){*state, {5e5, 4e6, 0}, .gain = 1};
    reply = step(&client, "'trajectory': 'circle'");
    assert_string_equal(text_at(reply, "status"), "off_path");
    assert_true(client.command.v == 0 && client.command.omega == 0);

    client = (Client){*state, {0.95, 0, 0}, .gain = 1};
    reply =
        step(&client, "'trajectory': {'points': [[1, 0]]}, 'goal_tolerance': {'position': 0.5}");
    assert_string_equal(text_at(reply, "status"), "arrived");
    assert_near(number_at(reply, "goal_error.position"), 0.05, 1e-9);
}

static void a_bad_memory_is_refused(void **state) {
    Client client = {*state, .gain = 1};
    step(&client, "'trajectory': 'circle'");
    client.memory[40] = client.memory[40] == 'A' ? 'B' : 'A';
    expect_problem(post_step(&client, "'trajectory': 'circle'"), 422, "memory is damaged");
    client.memory[30] = '\0';
    expect_problem(post_step(&client, "'trajectory': 'circle'"), 422, "memory is damaged");
    json_t *other = expect_ok(
        http_post(*state, "/v1/follow/step", "{'t': 0, 'state': [0, 0, 0], 'person': [2, 0]}"));
    snprintf(client.memory, sizeof client.memory, "%s", text_at(other, "memory"));
    expect_problem(post_step(&client, "'trajectory': 'circle'"), 422, "another operation");
}

static void bad_requests_name_their_cause(void **state) {
    static const char *const cases[][2] = {
        {"'noise': 0", "trajectory is missing"},
        {"'trajectory': [[0, 0]]", "trajectory must be a name"},
        {"'trajectory': {}", "needs either points"},
        {"'trajectory': {'points': []}", "trajectory.points"},
        {"'trajectory': {'points': [[0, 0], [1]]}", "trajectory.points[1]"},
        {"'trajectory': {'points': [[0, 0], [1, 0]], 'times': [0]}", "trajectory.times"},
        {"'trajectory': {'points': [[0, 0], [1, 0]], 'times': [1, 1]}", "times[1] must be later"},
        {"'trajectory': {'points': [[0, 0]], 'times': [0], 'speed': 1}", "cannot go with times"},
        {"'trajectory': {'shape': 'circle', 'radius': 0}", "trajectory.radius"},
        {"'trajectory': {'shape': 'circle', 'raduis': 1}", "did you mean 'radius'"},
        {"'trajectory': {'points': [[1, 0]]}, 'config': {'v_min': 0.1}", "config.v_min"},
        {"'trajectory': 'circle', 'config': {'v_max': 0}", "config.v_max"},
        {"'trajectory': 'circle', 'config': {'wheel_speed_max': 1}", "config.wheel_track"},
        {"'trajectory': 'circle', 'delay': -1", "delay"},
    };
    Client client = {*state, .gain = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_problem(post_step(&client, cases[i][0]), 422, cases[i][1]);
    expect_problem(post_step(&client, "'trajectory': 'circel'"), 404, "'circle'");
    step(&client, "'trajectory': 'circle'");
    client.time = -1;
    expect_problem(post_step(&client, "'trajectory': 'circle'"), 422, "t must not go back");
}

static void the_python_example_arrives(void **state) {
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%d", ((Daemon *)*state)->port);
    char *arguments[] = {"python3", "examples/drive_robot.py", url, NULL};
    setenv("PYTHONPATH", "clients/python", true);
    pid_t child;
    int status;
    assert_int_equal(posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(step_gives_the_commands_of_simulate),
        cmocka_unit_test(a_restart_changes_nothing),
        cmocka_unit_test(epoch_times_and_map_coordinates_work),
        cmocka_unit_test(times_count_from_the_start_time),
        cmocka_unit_test(an_upload_does_not_redirect_a_moving_robot),
        cmocka_unit_test(a_trajectory_that_is_too_fast_is_warned_of_once),
        cmocka_unit_test(a_robot_drives_on_through_an_upgrade),
        cmocka_unit_test(replies_say_where_the_robot_stands),
        cmocka_unit_test(a_bad_memory_is_refused),
        cmocka_unit_test(bad_requests_name_their_cause),
        cmocka_unit_test(the_python_example_arrives),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
