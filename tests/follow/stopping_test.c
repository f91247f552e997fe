/* The follower stops when in doubt, and keeps to its base's limits. */
#include "tests/follow/chase.h"

#include "handlers/requests/call.h"

static const Vector2 ahead = {1, 0};

static Chase cruising(Vector2 *person) {
    Chase chase = chase_start_real(0.05, 0.01, 1);
    *person = (Vector2){2, 0};
    chase_walk(&chase, person, ahead, 5);
    assert_between(chase.output.command.v, 0.9, 1.2);
    return chase;
}

static void assert_halted(const Chase *chase, DriveStatus status) {
    assert_int_equal(chase->output.status, FOLLOW_HALTED);
    assert_int_equal(chase->output.halt, status);
    assert_true(chase_is_still(chase));
}

static void a_jam_blocks_it_until_resumed(void **state) {
    (void)state;
    for (int relative = 0; relative < 2; relative++) {
        Chase chase = chase_start_real(0.05, 0.01, 1);
        chase.detector.relative = relative;
        Vector2 person = {2, 0};
        chase_walk(&chase, &person, ahead, 5);
        chase.jammed = true;
        chase_walk(&chase, &person, ahead, 1);
        assert_halted(&chase, DRIVE_BLOCKED);
        chase.jammed = false;
        chase_walk(&chase, &person, ahead, 2);
        assert_halted(&chase, DRIVE_BLOCKED);
        chase.resume = true;
        chase_step(&chase, &person);
        chase.resume = false;
        chase_walk(&chase, &person, (Vector2){0}, 8);
        assert_between(chase_range(&chase, person), 1.1, 1.3);
    }
}

static void a_jammed_turn_blocks_it(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.01, 1);
    chase.jammed = true;
    chase_walk(&chase, &(Vector2){-0.5, 0.9}, (Vector2){0}, 1.1);
    assert_halted(&chase, DRIVE_BLOCKED);
}

static void a_dead_band_is_no_jam(void **state) {
    (void)state;
    for (int trial = 0; trial < 36; trial++) {
        Chase chase = chase_start_real(trial % 2 ? 0.05 : 0.25, 0.01 * (trial % 3), trial);
        chase.dead_band = random_between(&chase.random, 0.01, 0.06);
        Vector2 person = {2, 0.8};
        for (int leg = 0; leg < 4; leg++) {
            double speed = leg % 2 ? 0.03 : 0.7;
            chase_walk(&chase, &person, vector2_scale(direction_of(0.3 * leg), speed), 6);
            chase_walk(&chase, &person, (Vector2){0}, 8);
            assert_int_equal(chase.output.status, FOLLOW_WAITING);
            assert_between(chase_range(&chase, person), 0.9, 1.5);
            assert_near(bearing_from(chase.robot, person), 0, 0.32);
        }
    }
}

static void a_frozen_clock_is_stale_until_it_moves_on(void **state) {
    (void)state;
    for (int jumps = 0; jumps < 2; jumps++) {
        Vector2 person;
        Chase chase = cruising(&person);
        double frozen = chase.t;
        for (int k = 0; k < 50; k++, person.x += 0.05) {
            chase.t = frozen;
            chase_step(&chase, &person);
            assert_true((chase.output.halt == DRIVE_STALE) == (k > WATCHDOG_MOST_REPEATS));
        }
        assert_halted(&chase, DRIVE_STALE);
        chase.t += jumps * 2.5;
        chase_walk(&chase, &person, ahead, 8);
        assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
        assert_between(chase_range(&chase, person), 1.2, 1.5);
    }
}

static void a_pause_and_a_lower_speed_limit_brake_within_the_limit(void **state) {
    (void)state;
    for (int pauses = 0; pauses < 2; pauses++) {
        Vector2 person;
        Chase chase = cruising(&person);
        NmpcLimits *limits = &chase.settings.config.limits;
        limits->decel_max = 0.7;
        limits->v_max = pauses ? 1.5 : 0.2;
        chase.pause = pauses;
        for (int k = 0; k < 50; k++) {
            double before = chase.output.command.v;
            chase_walk(&chase, &person, ahead, chase.period);
            assert_between(before - chase.output.command.v, -1e-6, 0.7 * chase.period);
        }
        assert_near(chase.output.command.v, pauses ? 0 : 0.2, 1e-3);
        assert_int_equal(chase.output.halt, pauses ? DRIVE_PAUSED : DRIVE_TRACKING);
        chase.pause = false;
        chase_walk(&chase, &person, ahead, 2);
        assert_near(chase.output.command.v, limits->v_max, 1e-3);
    }
}

static void it_starts_from_a_measured_velocity(void **state) {
    (void)state;
    for (int seen = 0; seen < 2; seen++) {
        Chase chase = chase_start_real(0.1, 0, 1);
        chase.motion = (Control){0.9, -0.5};
        chase_step(&chase, seen ? &(Vector2){5, 2} : NULL);
        assert_near(chase.output.command.v, 0.9, 0.03);
        assert_near(chase.output.command.omega, -0.5, 0.07);
    }
}

static void after_a_command_has_run_out_it_sets_off_from_rest(void **state) {
    (void)state;
    Vector2 person;
    Chase chase = cruising(&person);
    chase.t += 0.8;
    person.x += 0.8;
    chase_step(&chase, &person);
    assert_between(chase.output.command.v, 0.01, 1.2 * chase.period + 1e-6);
}

static void wheel_and_lateral_limits_hold_on_a_winding_walk(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.02, 1);
    NmpcLimits *limits = &chase.settings.config.limits;
    limits->wheel_track = 0.5;
    limits->wheel_speed_max = 1.1;
    limits->lateral_accel_max = 0.4;
    Vector2 person = {2, 0};
    while (chase.t < 30) {
        chase_walk(&chase, &person, vector2_scale(direction_of(sin(0.7 * chase.t)), 0.9), 0.1);
        Control command = chase.output.command;
        assert_between(fabs(command.v) + 0.25 * fabs(command.omega), 0, 1.1 + 1e-9);
        assert_between(command.v * command.omega, -0.4 - 1e-9, 0.4 + 1e-9);
    }
    assert_between(chase_range(&chase, person), 1.2, 2.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jam_blocks_it_until_resumed),
        cmocka_unit_test(a_jammed_turn_blocks_it),
        cmocka_unit_test(a_dead_band_is_no_jam),
        cmocka_unit_test(a_frozen_clock_is_stale_until_it_moves_on),
        cmocka_unit_test(a_pause_and_a_lower_speed_limit_brake_within_the_limit),
        cmocka_unit_test(it_starts_from_a_measured_velocity),
        cmocka_unit_test(after_a_command_has_run_out_it_sets_off_from_rest),
        cmocka_unit_test(wheel_and_lateral_limits_hold_on_a_winding_walk),
    };
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
