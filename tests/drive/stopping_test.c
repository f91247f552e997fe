/* When in doubt the robot stops, and the limits hold while it does. */
#include "solvers/drive/limits.h"
#include "tests/drive/rig.h"

static const double aisle[][2] = {{0, 0}, {20, 0}};
static const double corners[][2] = {{0, 0}, {1, 0}, {1, 1}, {0.2, 0.3}};

static void make_quick(Rig *rig) {
    rig->drive.config.limits =
        (NmpcLimits){.v_max = 1, .omega_max = 1.5, .accel_max = 0.5, .alpha_max = 3};
    rig->period = 0.05;
    rig->motor_time = 0.1;
}

/* Returns the seconds until the command was zero with this status, which must then hold. */
static double expect_halt(Rig *rig, DriveStatus status) {
    double start = rig->time, halted = NAN;
    while (rig->time < start + 6) {
        double now = rig->time;
        rig_step(rig);
        Control command = rig->result.command;
        bool is_halt = rig->result.status == status && command.v == 0 && command.omega == 0;
        assert_true(is_halt || isnan(halted));
        halted = is_halt && isnan(halted) ? now : halted;
    }
    return halted - start;
}

static void a_held_robot_is_blocked_within_a_second_and_until_resume(void **state) {
    Rig *rig = *state;
    for (uint64_t seed = 0; seed < 48; seed++) {
        rig_reset(rig, seed);
        if (seed & 1)
            make_quick(rig);
        rig->period = seed & 2 ? 0.01 : 0.1;
        rig->noise = seed & 4 ? 0.003 : 0;
        rig_follow_path(rig, corners);
        /* At the start, on the first leg, or in the pivot after it. */
        while (seed / 16 == 1 ? rig->pose.x < 0.4 : seed / 16 == 2 && rig->pose.theta < 0.5)
            rig_step(rig);
        assert_int_equal(rig->blocked_calls, 0);
        rig->held = true;
        assert_between(expect_halt(rig, DRIVE_BLOCKED), 0.3, rig->noise > 0 ? 1.15 : 1);
        rig->held = false;
        assert_near(expect_halt(rig, DRIVE_BLOCKED), 0, 0);
        rig->resume = true;
        assert_true(rig_arrive(rig, 30));

        assert_between(rig->max_error, 0, 0.02);
    }
}

static void a_frozen_pose_is_blocked_within_a_second_however_noisy_it_was(void **state) {
    Rig *rig = *state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        rig_reset(rig, seed);
        rig->noise = 0.02;
        rig_follow_path(rig, aisle);
        rig_run(rig, 3 + 0.1 * (double)seed);
        rig->repeats = 1000;
        assert_between(expect_halt(rig, DRIVE_BLOCKED), 0, 1);
    }
}

static void a_held_robot_is_blocked_though_every_call_is_late(void **state) {
    Rig *rig = *state;
    rig->period = 0.7;
    rig_follow_path(rig, aisle);
    rig_run(rig, 7);
    assert_int_equal(rig->blocked_calls, 0);
    rig->held = true;
    assert_between(expect_halt(rig, DRIVE_BLOCKED), 0.7, 5);
}

static void a_robot_that_goes_the_wrong_way_is_blocked(void **state) {
    Rig *rig = *state;
    static const double goal[][2] = {{3, 2}};
    for (uint64_t seed = 0; seed < 16; seed++) {
        rig_reset(rig, seed);
        if (seed & 1)
            make_quick(rig);
        rig->gain = seed & 2 ? (Control){-1, 1} : (Control){1, -1};
        rig->noise = seed & 4 ? 0.005 : 0;
        rig_follow_path(rig, goal);
        assert_between(expect_halt(rig, DRIVE_BLOCKED), 0.7, 4);
    }
}

/* Wheels that both saturate go exactly straight in a wide bend, though not in a tight one. */
static void a_frozen_heading_is_blocked_in_a_tight_turn(void **state) {
    const NmpcLimits *limits = &((Rig *)*state)->drive.config.limits;
    for (int tight = 0; tight < 2; tight++) {
        Watchdog watchdog = {0};
        WatchdogInput input = {limits, 0.1, 0.1, .acting = {0.25, tight ? 1 : 0.4}, .noise = 0};
        for (int call = 0; call <= 10; call++) {
            watchdog_update(&watchdog, &input);
            input.measured.x += 0.025;
        }
        assert_int_equal(watchdog.blocked, tight);
    }
}

static void a_path_of_no_length_is_no_lone_goal(void **state) {
    Rig *rig = *state;
    static const double speck[][2] = {{4e6, 5e5}, {4e6 + 0.002, 5e5}};
    rig->drive.max_deviation = 3;
    rig_follow_path(rig, speck);
    assert_near(expect_halt(rig, DRIVE_OFF_PATH), 0, 0);
}

static void a_slow_pose_that_is_sent_again_is_no_standstill(void **state) {
    Rig *rig = *state;
    for (uint64_t seed = 0; seed < 16; seed++) {
        rig_reset(rig, seed);
        if (seed & 1)
            make_quick(rig);
        rig->period = 0.05;
        rig->repeats = seed & 2 ? 9 : 3;
        rig->noise = seed & 4 ? 0.002 : 0;
        rig_follow_path(rig, corners);
        assert_true(rig_arrive(rig, 30));
        assert_between(rig_goal_distance(rig), 0, 0.012);
        assert_between(rig->max_error, 0, 0.03);
    }
}

static void slow_wheels_and_a_noisy_sensor_raise_no_alarm(void **state) {
    Rig *rig = *state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        rig_reset(rig, seed);
        rig->gain = (Control){0.7, 0.6};
        rig->motor_time = 0.3;
        rig->delay = 0.1;
        rig->deadband = 0.02;
        rig->noise = 0.001 * (double)(seed % 20);
        rig_follow_path(rig, corners);
        rig_run(rig, 60);
        assert_int_equal(rig->blocked_calls, 0);
    }
}

static void a_frozen_clock_stops_the_robot_until_it_runs(void **state) {
    Rig *rig = *state;
    make_quick(rig);
    rig_follow_path(rig, aisle);
    rig_run(rig, 4);
    rig->period = 0;
    for (int call = 0; call <= WATCHDOG_MOST_REPEATS; call++) {
        rig_step(rig);
        assert_int_equal(rig->result.status, DRIVE_TRACKING);
    }
    /* A second of calls, though accel_max alone would take nearly two. */
    for (int call = 0; call < 21; call++) {
        rig_step(rig);
        assert_int_equal(rig->result.status, DRIVE_STALE);
    }
    assert_near(rig->result.command.v, 0, 0);
    rig->period = 0.05;
    rig_wait(rig, 1);
    rig_assert_parks(rig, 30);
}

static void far_from_its_path_the_robot_stays_put(void **state) {
    Rig *rig = *state;
    static const double times[] = {0, 100};
    for (int form = 0; form < 3; form++) {
        rig_reset(rig, 1);
        rig->drive.max_deviation = 3;
        if (form < 2)
            rig_follow(rig, aisle[0], 2, 2, form ? times : NULL);
        else
            rig_follow_shape(rig, SHAPE_CIRCLE, 1);
        rig->pose = (PlanarPose){0, form < 2 ? 3.1 : 3.4, 0};
        assert_near(expect_halt(rig, DRIVE_OFF_PATH), 0, 0);
        assert_near(rig->result.deviation, 3.1, 1e-3);
        rig->pose.y -= 0.2;
        rig_run(rig, 25);
        assert_int_equal(rig->result.status, DRIVE_TRACKING);
        assert_between(rig->result.deviation, 0, 0.005);
    }
}

/* A quarter circle of 2 m between two straights. */
static void follow_bend(Rig *rig) {
    static double points[42][2] = {{-3, 0}, [41] = {2, 8}};
    for (int i = 1; i <= 40; i++) {
        points[i][0] = 2 * sin((i - 1) * M_PI / 78);
        points[i][1] = 2 - 2 * cos((i - 1) * M_PI / 78);
    }
    rig->pose.x = -3;
    rig_follow_path(rig, points);
}

/* The rig checks each command against the acceleration limits. */
static void slowing_down_keeps_to_the_limits_and_the_path(void **state) {
    Rig *rig = *state;
    for (int variant = 0; variant < 4; variant++) {
        rig_reset(rig, 1);
        make_quick(rig);
        double decel = rig->drive.config.limits.decel_max = variant & 1 ? 0.3 : 1.5;
        follow_bend(rig);
        while (rig->pose.x < -0.2)
            rig_step(rig);
        if (variant & 2) {
            rig->pause = true;
            assert_between(expect_halt(rig, DRIVE_PAUSED), 0.8 / decel - 0.05, 1 / decel);
            rig->pause = false;
        } else {
            rig->drive.config.limits.v_max = 0.3;
            rig_run(rig, 0.7 / decel + 0.1);
            assert_between(rig->result.command.v, 0.2, 0.3);
        }
        rig_assert_parks(rig, 45);
        assert_between(rig->max_error, 0, 0.015);
    }
}

static void after_a_long_stop_it_catches_up_along_the_trajectory(void **state) {
    Rig *rig = *state;
    static const double hall[][2] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 24}};
    static const double times[] = {0, 10, 20, 30, 80};
    make_quick(rig);
    rig_follow(rig, hall[0], 5, 2, times);
    rig_run(rig, 4);
    rig_wait(rig, 25);
    while (rig->time < 78) {
        rig_step(rig);
        assert_between(rig->result.deviation, 0, 0.02);
    }
    assert_between(rig->error, 0, 0.002);

    rig_reset(rig, 1);
    rig_follow_shape(rig, SHAPE_CIRCLE, 1);
    rig_run(rig, 2);
    rig->pause = true;
    rig_run(rig, 9);
    rig->pause = false;
    while (rig->time < 30) {
        rig_step(rig);
        assert_near(hypot(rig->pose.x, rig->pose.y), 0.3, 0.02);
    }
    assert_between(rig->error, 0, 0.001);
}

static void no_command_breaks_a_limit(void **state) {
    Random *random = &((Rig *)*state)->random;
    const NmpcLimits limits = {-0.5, 1, 2, 0.8, 3, 2, 0.4, 0.5, 0.9};
    Control last = {0, 0}, wanted = {0, 0};
    for (int step = 0; step < 20000; step++) {
        if (step % 20 == 0)
            wanted = (Control){random_between(random, -2, 2), random_between(random, -3, 3)};
        double dt = random_between(random, 0.01, 0.1), rounding = 1e-12;
        Control now = limits_command(&limits, wanted, last, dt);
        assert_between(now.v, -0.5, 1);
        assert_between(fabs(now.v) + 0.25 * fabs(now.omega), 0, 0.9 + rounding);
        assert_between(fabs(now.v * now.omega), 0, 0.4 + rounding);
        assert_between(fabs(now.omega - last.omega), 0, 3 * dt + rounding);
        bool brakes = (now.v - last.v) * last.v < 0;
        assert_between(fabs(now.v - last.v), 0, (brakes ? 2 : 0.8) * dt + rounding);
        last = now;
    }
}

static void wheel_and_lateral_limits_cost_no_accuracy(void **state) {
    Rig *rig = *state;
    for (int lateral = 0; lateral < 2; lateral++) {
        rig_reset(rig, 1);
        make_quick(rig);
        NmpcLimits *limits = &rig->drive.config.limits;
        limits->wheel_track = 1;
        *(lateral ? &limits->lateral_accel_max : &limits->wheel_speed_max) = lateral ? 0.1 : 0.5;
        follow_bend(rig);
        rig_assert_parks(rig, 40);
        assert_between(rig->max_error, 0, 0.005);
    }
}

static void speeding_out_of_a_corner_keeps_the_tolerance(void **state) {
    Rig *rig = *state;
    for (int turn = 3; turn < 12; turn++) {
        rig_reset(rig, 1);
        rig->drive.config.limits =
            (NmpcLimits){.v_max = 1, .omega_max = 1.5, .accel_max = 1, .alpha_max = 3};
        const double bend[][2] = {{0, 0}, {2, 0}, {2 + 2 * cos(0.1 * turn), 2 * sin(0.1 * turn)}};
        rig_follow_path(rig, bend);
        rig_assert_parks(rig, 10);
        assert_between(rig->max_error, 0, rig->tolerance);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_held_robot_is_blocked_within_a_second_and_until_resume),
        rig_test(a_frozen_pose_is_blocked_within_a_second_however_noisy_it_was),
        rig_test(a_held_robot_is_blocked_though_every_call_is_late),
        rig_test(a_slow_pose_that_is_sent_again_is_no_standstill),
        rig_test(a_robot_that_goes_the_wrong_way_is_blocked),
        rig_test(a_frozen_heading_is_blocked_in_a_tight_turn),
        rig_test(a_path_of_no_length_is_no_lone_goal),
        rig_test(slow_wheels_and_a_noisy_sensor_raise_no_alarm),
        rig_test(a_frozen_clock_stops_the_robot_until_it_runs),
        rig_test(far_from_its_path_the_robot_stays_put),
        rig_test(slowing_down_keeps_to_the_limits_and_the_path),
        rig_test(after_a_long_stop_it_catches_up_along_the_trajectory),
        rig_test(speeding_out_of_a_corner_keeps_the_tolerance),
        rig_test(no_command_breaks_a_limit),
        rig_test(wheel_and_lateral_limits_cost_no_accuracy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
