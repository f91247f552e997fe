/* nmpc/simulate and stored trajectories, through the daemon. */
#include "tests/support/daemon.h"

#include <math.h>
#include <string.h>

#define simulate(state, ...) expect_ok(http_post(*(state), "/v1/nmpc/simulate", __VA_ARGS__))

static void the_built_ins_run_as_long_as_in_the_paper(void **state) {
    const char *const names[] = {"circle", "figure_eight", "lemniscate", "s_curve", "waypoints"};
    const double steps[] = {200, 200, 300, 200, 300};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        json_t *run = simulate(state, "{'trajectory': '%s', 'trace': false}", names[i]);
        assert_near(number_at(run, "steps"), steps[i], 0);
        assert_between(number_at(run, "max_error"), 0, 2e-4);
        assert_null(json_at(run, "trace"));
        assert_null(json_at(run, "warnings"));
        json_t *described = expect_ok(http_get(*state, "/v1/trajectories/%s", names[i]));
        assert_near(number_at(described, "duration"), steps[i] / 10, 0);
        assert_true(json_array_size(json_at(described, "outline")) > 200);
    }
}

static void the_trace_follows_the_plant(void **state) {
    json_t *run = simulate(state, "{'trajectory': 'circle', 'plant': {'integrator': 'euler', "
                                  "'gain': 0.9, 'delay': 0.2, 'noise': 0.01}}");
    double x = 0.3, y = 0, theta = M_PI / 2, sum = 0;
    for (int k = 0; k < 200; k++) {
        double distance = k < 2 ? 0 : 0.09 * number_at(run, "trace.v.%d", k - 2);
        x += distance * cos(theta);
        y += distance * sin(theta);
        theta += k < 2 ? 0 : 0.09 * number_at(run, "trace.omega.%d", k - 2);
        double t = 0.1 * (k + 1), a = M_PI * t / 10;
        assert_near(number_at(run, "trace.t.%d", k), t, 1e-12);
        assert_near(number_at(run, "trace.x.%d", k), x, 1e-12);
        assert_near(number_at(run, "trace.theta.%d", k), theta, 1e-12);
        assert_near(number_at(run, "trace.reference_y.%d", k), 0.3 * sin(a), 1e-12);
        double error = hypot(x - 0.3 * cos(a), y - 0.3 * sin(a));
        assert_near(number_at(run, "trace.error.%d", k), error, 1e-12);
        sum += error;
    }
    assert_near(number_at(run, "mean_error"), sum / 200, 1e-12);
    assert_between(sum / 200, 0, 0.006);
}

static void the_seed_decides_the_noise(void **state) {
    double errors[3];
    for (int i = 0; i < 3; i++)
        errors[i] = number_at(
            simulate(state, "{'trajectory': 'circle', 'plant': {'noise': 0.01}, 'random_seed': %d}",
                     i % 2),
            "mean_error");
    assert_true(errors[0] == errors[2] && errors[0] != errors[1]);
}

static void a_path_runs_until_the_robot_arrives(void **state) {
    const char *const controllers[] = {"adaptive", "rk4"};
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        json_t *run = simulate(state,
                               "{'trajectory': {'points': [[0, 0], [1, 0], [1, 1]], 'speed': 0.1}, "
                               "'controller': '%s'}",
                               controllers[i]);
        int last = (int)number_at(run, "steps") - 1;
        assert_in_range(last, 200, 250);
        assert_string_equal(text_at(run, "status"), "arrived");
        assert_near(number_at(run, "trace.v.50"), 0.1, 1e-3);
        assert_near(number_at(run, "trace.y.%d", last), 1, 0.005);
        assert_between(number_at(run, "max_error"), 0, i ? 0.02 : 0.001);
    }
}

static void wheels_that_do_not_turn_are_blocked(void **state) {
    json_t *run =
        simulate(state, "{'trajectory': {'points': [[0, 0], [1, 0]]}, 'plant': {'gain': 0}}");
    assert_string_equal(text_at(run, "status"), "blocked");
    assert_between(number_at(run, "steps"), 5, 10);
}

static void warnings_say_where_a_trajectory_cannot_be_followed(void **state) {
    json_t *run = simulate(state, "{'trajectory': {'points': [[0, 0], [1, 0], [1, 1]], "
                                  "'times': [0, 10, 12]}}");
    assert_contains(text_at(run, "warnings.0"), "near (1.000, 0.000): it needs a speed of 0.5 m/s");
    assert_contains(text_at(run, "warnings.0"), "last at t = 11.90 s");
    assert_contains(text_at(run, "warnings.1"), "omega_max");
    expect_problem(
        http_post(*state, "/v1/nmpc/simulate", "{'trajectory': 'circle', 'duration': 1e6}"), 422,
        "duration must be at most");
}

static void a_csv_is_the_same_trajectory(void **state) {
    const char *csv = "\xEF\xBB\xBFTime;X;Y\r\n0;0;0\r\n5;0,5;0\r\n5;0,5;0\r\n9;1;0,1\r\n";
    double wanted = number_at(simulate(state, "{'trajectory': {'points': [[0, 0], [0.5, 0], "
                                              "[1, 0.1]], 'times': [0, 5, 9]}}"),
                              "mean_error");
    json_t *stored = expect_ok(http_send_csv(*state, "PUT", "/v1/trajectories/lane", csv));
    assert_string_equal(text_at(stored, "form"), "timed");
    assert_near(number_at(stored, "outline.2.1"), 0.1, 0);
    daemon_restart(*state);
    assert_near(number_at(simulate(state, "{'trajectory': 'lane'}"), "mean_error"), wanted, 0);
    json_t *direct = expect_ok(http_send_csv(*state, "POST", "/v1/nmpc/simulate", csv));
    assert_near(number_at(direct, "mean_error"), wanted, 0);
    stored = expect_ok(http_send_csv(*state, "PUT", "/v1/trajectories/lane?speed=0.05", csv));
    assert_string_equal(text_at(stored, "form"), "untimed");
    assert_between(number_at(stored, "duration"), 20, 21);
}

static void a_bad_csv_names_its_line(void **state) {
    const char *path = "/v1/trajectories/bad";
    expect_problem(http_send_csv(*state, "PUT", path, "t,x,y\n0,0,0\n2,1,0\n1,2,0\n"), 422,
                   "line 4");
    expect_problem(http_send_csv(*state, "PUT", path, "x,y\n0,0\n1,nan\n"), 422, "line 3");
    expect_problem(http_send_csv(*state, "PUT", path, "x,z\n0,0\n"), 422, "'y'");
    json_t *run =
        expect_ok(http_send_csv(*state, "POST", "/v1/nmpc/simulate", "x,y,angle\n0,0,0\n1,0,1\n"));
    assert_contains(text_at(run, "warnings.0"), "column 'angle' is not used");
    run = expect_ok(http_send_csv(*state, "PUT", path, "x,y,yaw\n0,0,0\n1,0,90\n"));
    assert_contains(text_at(run, "warnings.0"), "looks like degrees");
}

static void the_error_is_measured_from_the_points_given(void **state) {
    json_t *run = simulate(state, "{'trajectory': {'points': [[0, 0], [1, 0], [2, 1]], "
                                  "'tolerance': 0.2}}");
    double most = 0;
    for (int k = 0; k < (int)number_at(run, "steps"); k++) {
        double x = number_at(run, "trace.x.%d", k), y = number_at(run, "trace.y.%d", k);
        if (x < 1.5)
            most = fmax(most, fmin(fabs(y), fabs(y - x + 1) / M_SQRT2));
    }
    assert_between(most, 0.03, 0.2);
    assert_near(number_at(run, "max_error"), most, 1e-4);
}

static void the_plant_has_the_faults_of_real_bases(void **state) {
    const char *bay = "'trajectory': {'points': [[0, 0], [1, 0, 1.57]]}";
    json_t *run = simulate(state,
                           "{%s, 'plant': {'offset': [-0.06, 0.02], 'lag': 0.15, 'turn_gain': 0.7, "
                           "'dead_band': 0.02, 'wheel_speed_max': 0.15, 'slip': 0.05}}",
                           bay);
    assert_string_equal(text_at(run, "status"), "arrived");
    assert_between(number_at(run, "goal_error.position"), 0, 0.01);
    assert_between(number_at(run, "max_error"), 0.03, 0.2); /* the pose swings out in the turn */
    assert_between(number_at(run, "trace.x.30") - number_at(run, "trace.x.20"), 0.13, 0.15);

    run = simulate(state, "{%s, 'plant': {'jump': 0.1, 'jump_interval': 2}, 'duration': 60}", bay);
    assert_between(number_at(run, "max_error"), 0.01, 0.2);
    for (int k = 400; k < 600; k++)
        assert_string_equal(text_at(run, "trace.status.%d", k), "arrived");

    const char *const faults[] = {"jam_time", "freeze_time"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        run = simulate(state, "{%s, 'plant': {'%s': 2}}", bay, faults[i]);
        assert_string_equal(text_at(run, "status"), "blocked");
        assert_between(number_at(run, "steps"), 25, 30);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_built_ins_run_as_long_as_in_the_paper),
        cmocka_unit_test(the_trace_follows_the_plant),
        cmocka_unit_test(the_seed_decides_the_noise),
        cmocka_unit_test(a_path_runs_until_the_robot_arrives),
        cmocka_unit_test(the_error_is_measured_from_the_points_given),
        cmocka_unit_test(the_plant_has_the_faults_of_real_bases),
        cmocka_unit_test(wheels_that_do_not_turn_are_blocked),
        cmocka_unit_test(warnings_say_where_a_trajectory_cannot_be_followed),
        cmocka_unit_test(a_csv_is_the_same_trajectory),
        cmocka_unit_test(a_bad_csv_names_its_line),
    };
    return cmocka_run_group_tests(tests, daemon_setup, daemon_teardown);
}
