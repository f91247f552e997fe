/* Starts, corners, goals and robots that trouble a controller. */
#include "tests/drive/rig.h"

static const double line[][2] = {{0, 0}, {1, 0}};
static const double corners[][2] = {{0, 0}, {1, 0}, {1, 1}, {0.2, 0.3}};

static void headings_may_be_whole_turns_apart(void **state) {
    Rig *rig = *state;
    rig_follow_shape(rig, SHAPE_CIRCLE, 1);
    for (int i = 0; i < 450; i++) {
        rig->pose.theta = wrap_angle(rig->pose.theta) + 2 * M_PI * (i % 7 - 3);
        rig_step(rig);
    }
    assert_between(rig->max_error, 0, 1e-4);
}

static void a_robot_that_faces_backwards_turns_before_it_drives(void **state) {
    Rig *rig = *state;
    rig->pose.theta = M_PI;
    rig_follow_path(rig, line);
    rig_assert_parks(rig, 11);
    assert_between(rig->max_error, 0, 0.005);
    assert_between(rig->turned, M_PI, M_PI + 0.3);
}

static void a_shape_is_caught_from_anywhere(void **state) {
    Rig *rig = *state;
    const PlanarPose starts[] = {{0.3, 0, -M_PI / 2}, {2, 1, 0}, {-1, 0, M_PI}, {0, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        rig_reset(rig, i);
        rig_follow_shape(rig, SHAPE_CIRCLE, 1);
        rig->pose = starts[i];
        rig_run(rig, 20);
        assert_between(rig->error, 0, 0.001);
    }
}

static void a_path_is_joined_from_far_off(void **state) {
    Rig *rig = *state;
    rig->pose = (PlanarPose){-1, -2, -2};
    rig_follow_path(rig, corners);
    rig_run(rig, 18);
    assert_between(rig->pose.x, 0, 1);
    rig_clear_errors(rig);
    rig_assert_parks(rig, 25);
    assert_between(rig->max_error, 0, 0.01);
}

static void it_stops_at_the_end_without_overshoot_and_stays(void **state) {
    Rig *rig = *state;
    static const double times[] = {0, 6};
    for (int variant = 0; variant < 8; variant++) {
        rig_reset(rig, (uint64_t)variant);
        rig_follow(rig, line[0], 2, 2, variant & 1 ? times : NULL);
        rig->period = variant & 2 ? 0.01 : 0.1;
        rig->gain.v = variant & 4 ? 1.15 : 0.9;
        rig_assert_parks(rig, 9);
        assert_between(rig->overshoot, 0, 0.001);
        rig->noise = 0.005;
        for (int i = 0; i < 100; i++) {
            rig_step(rig);
            assert_int_equal(rig->result.status, DRIVE_ARRIVED);
        }
    }
}

static void a_robot_that_is_carried_off_has_not_arrived(void **state) {
    Rig *rig = *state;
    rig_follow_path(rig, line);
    rig_assert_parks(rig, 9);
    rig->pose.y += 0.3;
    rig_step(rig);
    assert_int_equal(rig->result.status, DRIVE_TRACKING);
    rig_assert_parks(rig, 8);
}

static void it_parks_at_a_goal_beside_or_behind_it(void **state) {
    Rig *rig = *state;
    static const double goals[][3] = {
        {0, 0.3, 0}, {-0.5, 0, 0}, {0, -0.02, 1}, {-0.015, 0, -3}, {0, 0, 2}};
    for (size_t i = 0; i < 4 * COUNT_OF(goals); i++) {
        const double *goal = goals[i / 4];
        rig_reset(rig, i);
        rig->drive.config.limits.v_min = i & 1 ? -0.1 : 0;
        rig_follow(rig, goal, 1, i & 2 ? 3 : 2, NULL);
        rig_assert_parks(rig, 12);
        if (i & 2)
            assert_near(wrap_angle(rig->pose.theta - goal[2]), 0, 0.025);
    }
}

static void duplicate_and_collinear_points_change_nothing(void **state) {
    Rig *rig = *state;
    static const double cluttered[][2] = {{0, 0},   {0, 0}, {0.2, 0}, {0.2, 0},
                                          {0.7, 0}, {1, 0}, {1, 0},   {1, 0}};
    rig_follow_path(rig, line);
    rig_assert_parks(rig, 9);
    double time = rig->time;
    rig_reset(rig, 1);
    rig_follow_path(rig, cluttered);
    rig_assert_parks(rig, 9);
    assert_near(rig->time, time, 1e-9);
}

static void sharp_corners_are_not_cut(void **state) {
    Rig *rig = *state;
    rig_follow_path(rig, corners);
    rig_assert_parks(rig, 26);
    assert_between(rig->max_error, 0, 0.002);
}

static void a_loop_is_driven_whole(void **state) {
    Rig *rig = *state;
    static const double loop[][2] = {{0, 0}, {0.5, 0}, {0.5, 0.5}, {0, 0.5}, {0, 0}};
    rig->pose = (PlanarPose){-0.01, 0.04, -M_PI / 2}; /* on the last leg, and facing along it */
    rig_follow_path(rig, loop);
    rig_assert_parks(rig, 25);
    assert_between(rig->time, 2 / 0.22, 25);
}

static void a_cusp_reverses_only_when_that_is_allowed(void **state) {
    Rig *rig = *state;
    static const double cusp[][2] = {{0, 0}, {0.6, 0}, {0.1, 0.05}};
    static const double times[] = {0, 6, 12};
    for (int timed = 0; timed < 2; timed++) {
        rig_reset(rig, 1);
        rig->drive.config.limits.v_min = -0.15;
        rig_follow(rig, cusp[0], 3, 2, timed ? times : NULL);
        rig_assert_parks(rig, 13);
        assert_between(rig->least_v, -0.15, -0.08);
        assert_between(rig->turned, 0, 0.3);
        assert_between(rig->max_error, 0, 0.003);
    }
    rig_reset(rig, 1);
    rig_follow_path(rig, cusp);
    rig_assert_parks(rig, 13);
    assert_between(rig->turned, 3, 3.3);
}

static void headings_choose_the_direction_of_travel(void **state) {
    Rig *rig = *state;
    static const double backing[][3] = {{0, 0, 0}, {-0.5, 0, 0}};
    rig->drive.config.limits.v_min = -0.2;
    rig_follow_path(rig, backing);
    rig_assert_parks(rig, 6);
    assert_between(rig->turned, 0, 0.01);
}

static void a_known_delay_costs_nothing(void **state) {
    Rig *rig = *state;
    const double periods[] = {0.1, 0.01}, delays[] = {0.15, 0.6};
    for (int i = 0; i < 4; i++) {
        rig_reset(rig, 1);
        rig->period = periods[i % 2];
        rig->delay = rig->drive.delay = delays[i / 2];
        rig_follow_path(rig, corners);
        rig_assert_parks(rig, 27);
        assert_between(rig->max_error, 0, 0.002);
        assert_between(rig->overshoot, 0, 0.001);
        assert_in_range(rig->most_bytes, 1, 870);
    }
}

static void arrival_waits_for_delayed_commands(void **state) {
    Rig *rig = *state;
    static const double times[] = {0, 6};
    rig->delay = rig->drive.delay = 0.4;
    rig_follow(rig, line[0], 2, 2, times);
    while (rig->result.status != DRIVE_ARRIVED && rig->time < 10)
        rig_step(rig);
    assert_int_equal(rig->result.status, DRIVE_ARRIVED);
    assert_between(rig_goal_distance(rig), 0, 0.003);
}

static void slow_motors_and_unequal_wheels_are_learned(void **state) {
    Rig *rig = *state;
    rig->motor_time = 0.25;
    rig->veer = 0.15;
    rig->gain = (Control){0.8, 1.2};
    rig->noise = 0.002;
    rig_follow_path(rig, corners);
    rig_assert_parks(rig, 32);
    assert_between(rig->max_error, 0, 0.006);
    assert_between(rig->overshoot, 0, 0.002);
}

/* The rig checks every command against these limits. */
static void acceleration_limits_hold_at_any_rate_of_calls(void **state) {
    Rig *rig = *state;
    const double periods[] = {0.01, 0.033, 0.1, 0.25};
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        rig_reset(rig, i);
        rig->period = periods[i];
        rig->jitter = 0.3;
        rig->drive.config.limits.accel_max = 0.1;
        rig->drive.config.limits.alpha_max = 0.5;
        rig_follow_path(rig, corners);
        rig_assert_parks(rig, 40);
        assert_between(rig->max_error, 0, 0.005);
        assert_between(rig->overshoot, 0, 0.002);
    }
}

static void a_short_dt_does_not_shorten_the_look_ahead(void **state) {
    Rig *rig = *state;
    rig->period = rig->drive.config.dt = 0.01;
    rig->pose.y = 0.05;
    rig_follow_path(rig, line);
    rig_run(rig, 4);
    assert_between(rig->error, 0, 0.001);
}

static void a_robot_ten_times_faster_is_as_exact(void **state) {
    Rig *rig = *state;
    static const double hall[][2] = {{0, 0}, {10, 0}, {10, 10}, {4, 8}};
    const NmpcLimits limits = {.v_max = 2.2, .omega_max = 3, .accel_max = 1.5, .alpha_max = 6};
    rig->drive.config.limits = limits;
    rig->gain.v = 1.05;
    rig->motor_time = 0.1;
    rig_follow_path(rig, hall);
    rig_assert_parks(rig, 28);
    assert_between(rig->most_v, 1.8, 2.2);
    assert_between(rig->max_error, 0, 0.01);
    assert_between(rig->overshoot, 0, 0.002);

    rig_reset(rig, 1);
    rig->drive.config.limits = limits;
    rig_follow_shape(rig, SHAPE_LEMNISCATE, 10);
    rig_run(rig, 8);
    rig_clear_errors(rig);
    rig_run(rig, 30);
    assert_between(rig->max_error, 0, 0.002);
}

static void map_coordinates_cost_no_precision(void **state) {
    Rig *rig = *state;
    static const double far[][2] = {{1e6, -5e6}, {1e6 + 1, -5e6}, {1e6 + 1, -5e6 + 1}};
    rig->pose = (PlanarPose){1e6, -5e6, 0};
    rig_follow_path(rig, far);
    rig_assert_parks(rig, 16);
    assert_between(rig->max_error, 0, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(headings_may_be_whole_turns_apart),
        rig_test(a_robot_that_faces_backwards_turns_before_it_drives),
        rig_test(a_shape_is_caught_from_anywhere),
        rig_test(a_path_is_joined_from_far_off),
        rig_test(it_stops_at_the_end_without_overshoot_and_stays),
        rig_test(a_robot_that_is_carried_off_has_not_arrived),
        rig_test(it_parks_at_a_goal_beside_or_behind_it),
        rig_test(duplicate_and_collinear_points_change_nothing),
        rig_test(sharp_corners_are_not_cut),
        rig_test(a_loop_is_driven_whole),
        rig_test(a_cusp_reverses_only_when_that_is_allowed),
        rig_test(headings_choose_the_direction_of_travel),
        rig_test(a_known_delay_costs_nothing),
        rig_test(arrival_waits_for_delayed_commands),
        rig_test(slow_motors_and_unequal_wheels_are_learned),
        rig_test(acceleration_limits_hold_at_any_rate_of_calls),
        rig_test(a_short_dt_does_not_shorten_the_look_ahead),
        rig_test(a_robot_ten_times_faster_is_as_exact),
        rig_test(map_coordinates_cost_no_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
