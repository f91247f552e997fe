/* What may happen in mid-drive: missed calls, new plans, jumps of the map and failed solves. */
#include "tests/drive/rig.h"

static const double line[][2] = {{0, 0}, {1, 0}};
static const double corners[][2] = {{0, 0}, {1, 0}, {1, 1}, {0.2, 0.3}};

static void late_and_skipped_calls_are_absorbed(void **state) {
    Rig *rig = *state;
    rig_follow_shape(rig, SHAPE_FIGURE_EIGHT, 1);
    rig->jitter = 0.9;
    for (int i = 0; i < 300; i++) {
        rig_step(rig);
        if (i % 10 == 9)
            rig_wait(rig, 0.25);
    }
    assert_between(rig->max_error, 0, 0.003);
    assert_int_equal(rig->blocked_calls, 0);
}

static void a_path_waits_through_an_outage(void **state) {
    Rig *rig = *state;
    rig_follow_path(rig, corners);
    for (int outage = 0; outage < 5; outage++) {
        rig_run(rig, 3);
        rig_wait(rig, 10);
    }
    rig_assert_parks(rig, 20);
    assert_between(rig->max_error, 0, 0.06);
    assert_int_equal(rig->blocked_calls, 0);
}

static void a_robot_that_outran_its_command_is_not_braked(void **state) {
    Rig *rig = *state;
    rig->heedless = true;
    rig->drive.config.limits.accel_max = 0.1;
    rig_follow_path(rig, line);
    rig_run(rig, 3);
    rig_wait(rig, 1);
    rig_step(rig);
    assert_between(rig->result.command.v, 0.15, 0.22);
    rig_assert_parks(rig, 8);
    assert_between(rig->overshoot, 0, 0.001);
}

static void a_repeated_call_gets_the_same_command(void **state) {
    Rig *rig = *state;
    rig->noise = 0.01;
    rig_follow_path(rig, corners);
    rig_run(rig, 2);
    rig->period = 0;
    rig_step(rig);
    Rig before = *rig;
    rig_step(rig);
    assert_memory_equal(&rig->result.command, &before.result.command, sizeof(Control));
    assert_int_equal(rig->result.status, DRIVE_TRACKING);
}

static void a_replanned_path_is_joined_without_a_stop(void **state) {
    Rig *rig = *state;
    static const double first[][2] = {{0, 0}, {3, 0}}, second[][2] = {{0, 0.1}, {2, 0.1}};
    rig_follow_path(rig, first);
    rig_run(rig, 4);
    rig_follow_path(rig, second);
    for (int i = 0; i < 30; i++) {
        Control last = rig->result.command;
        rig_step(rig);
        assert_between(rig->result.command.v, 0.15, 0.22);
        assert_near(rig->result.command.omega, last.omega, 0.3);
    }
    assert_between(rig->error, 0, 0.005);
    rig_assert_parks(rig, 8);
}

static void a_path_may_be_replanned_at_every_call(void **state) {
    Rig *rig = *state;
    for (int fast = 0; fast < 2; fast++) {
        rig_reset(rig, 1);
        rig->period = fast ? 0.02 : 0.1;
        double path[][2] = {{0, 0}, {1, 0}, {1, 1}, {0.2, 0.3}};
        while (rig->result.status != DRIVE_ARRIVED && rig->time < 30) {
            path[0][0] -= 1e-6;
            rig_follow_path(rig, path);
            rig_step(rig);
        }
        assert_int_equal(rig->result.status, DRIVE_ARRIVED);
        assert_between(rig_goal_distance(rig), 0, 0.006);
        assert_between(rig->max_error, 0, 0.01);
    }
}

static void a_jump_of_the_map_is_followed(void **state) {
    Rig *rig = *state;
    rig_follow_path(rig, corners);
    rig_run(rig, 4);
    rig->pose = (PlanarPose){0.2, -0.8, 2.5};
    rig_run(rig, 9);
    rig_clear_errors(rig);
    rig_assert_parks(rig, 25);
    assert_between(rig->max_error, 0, 0.01);
}

static void a_push_hidden_in_the_noise_is_noticed(void **state) {
    Rig *rig = *state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        rig_reset(rig, seed);
        rig->noise = 0.01;
        rig_follow_shape(rig, SHAPE_CIRCLE, 1);
        rig_run(rig, 40);
        rig->pose.x += 0.03;
        rig_run(rig, 4);
        assert_between(rig->error, 0, 0.01);
    }
}

static bool fail_to_solve(void *context, const ControlRequest *request, ControlAnswer *answer) {
    (void)request;
    answer->command = (Control){NAN, 1e9};
    return context != NULL;
}

static void a_failed_solve_brakes_and_the_next_recovers(void **state) {
    Rig *rig = *state;
    Controller sound = rig->drive.controller;
    rig->drive.config.limits.accel_max = 0.5;
    rig_follow_shape(rig, SHAPE_CIRCLE, 1);
    for (int claims_success = 0; claims_success < 2; claims_success++) {
        rig_run(rig, 5);
        assert_between(rig->error, 0, 0.001);
        double speed = rig->result.command.v;
        rig->drive.controller = (Controller){fail_to_solve, claims_success ? rig : NULL, true};
        rig_step(rig);
        assert_true(rig->result.failed);
        assert_near(rig->result.command.v, speed - 0.05, 1e-5);
        assert_near(rig->result.command.omega, 0, 0);
        rig->drive.controller = sound;
        rig_step(rig);
        assert_false(rig->result.failed);
    }
}

static void wheels_that_ignore_small_commands_still_arrive(void **state) {
    Rig *rig = *state;
    static const double path[][3] = {{0, 0, 0}, {1, 0, 1}};
    for (size_t first = 0; first < 2; first++) {
        rig_reset(rig, first);
        rig->deadband = 0.01;
        rig_follow(rig, path[first], 2 - first, 3, NULL);
        assert_true(rig_arrive(rig, 20));
        assert_between(rig_goal_distance(rig), 0, 0.01);
        assert_near(rig->pose.theta, 1, 0.02);
    }
}

static void a_late_call_does_not_carry_a_fast_robot_past_the_end(void **state) {
    Rig *rig = *state;
    static const double dash[][2] = {{0, 0}, {10, 0}}, times[] = {0, 5};
    for (uint64_t seed = 0; seed < 20; seed++) {
        rig_reset(rig, seed);
        rig->drive.config.limits.v_max = 2.2;
        rig->jitter = 0.5;
        rig_follow(rig, dash[0], 2, 2, times);
        assert_true(rig_arrive(rig, 15));
        assert_between(rig->overshoot, 0, 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(late_and_skipped_calls_are_absorbed),
        rig_test(a_path_waits_through_an_outage),
        rig_test(a_robot_that_outran_its_command_is_not_braked),
        rig_test(a_repeated_call_gets_the_same_command),
        rig_test(a_replanned_path_is_joined_without_a_stop),
        rig_test(a_path_may_be_replanned_at_every_call),
        rig_test(a_jump_of_the_map_is_followed),
        rig_test(a_push_hidden_in_the_noise_is_noticed),
        rig_test(wheels_that_ignore_small_commands_still_arrive),
        rig_test(a_late_call_does_not_carry_a_fast_robot_past_the_end),
        rig_test(a_failed_solve_brakes_and_the_next_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
