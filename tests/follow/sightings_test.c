/* Following by a detector that is late, slow or hung. */
#include "tests/follow/chase.h"

#include "handlers/requests/call.h"

static const Vector2 ahead = {1, 0};

/* A straight walk that starts to one side, and then a halt. */
static void check_walk(Chase *chase, double most_gap) {
    Vector2 person = {2.2, -0.7};
    chase_walk(chase, &person, ahead, 9);
    while (chase->t < 18) {
        assert_between(chase_range(chase, person), 1.2, most_gap);
        chase_walk(chase, &person, ahead, chase->period);
        assert_int_equal(chase->output.status, FOLLOW_FOLLOWING);
        assert_between(chase->output.command.v, 0.7, 1.3);
    }
    chase_walk(chase, &person, (Vector2){0}, 5);
    assert_int_equal(chase->output.status, FOLLOW_WAITING);
    assert_between(chase_range(chase, person), 0.5, 1.4);
    assert_between(chase->turned, 0, 2.6);
}

static void late_sightings_cause_no_weaving(void **state) {
    (void)state;
    for (int late = 0; late <= 10; late += 2)
        for (int kind = 0; kind < 3; kind++) {
            Chase chase = chase_start_real(0.05, 0.015, late);
            chase.detector = (Detector){.relative = kind<2, .stamped = kind> 0, .late = late};
            check_walk(&chase, 1.4 + 0.05 * late);
        }
}

static void an_unstamped_latency_is_measured(void **state) {
    (void)state;
    for (int late = 0; late <= 9; late += 3) {
        Chase chase = chase_start_real(0.05, 0.02, late);
        chase.detector = (Detector){.relative = true, .late = late};
        Vector2 person = {2, 0};
        while (chase.t < 20)
            chase_walk(&chase, &person, direction_of(0.8 * sin(0.7 * chase.t)), chase.period);
        assert_near(chase.follower.leader.latency, 0.05 * late, 0.06);
    }
}

static void it_keeps_up_by_a_slow_detector(void **state) {
    (void)state;
    static const int skips[] = {1, 4, 7};
    for (size_t i = 0; i < COUNT_OF(skips); i++)
        for (int kind = 0; kind < 8; kind++) {
            Chase chase = chase_start_real(0.1, 0.01, kind);
            chase.detector = (Detector){
                .relative = kind & 1, .stamped = kind & 2, .holds = kind & 4, .skips = skips[i]};
            check_walk(&chase, 1.35 + 0.13 * skips[i]);
        }
}

static void a_delayed_command_causes_no_weaving(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.05, 0.01, 1);
    chase.settings.delay = 0.4;
    check_walk(&chase, 1.7);
}

static void a_slow_detector_may_drop_a_frame_but_not_vanish(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.01, 1);
    chase.detector.skips = 4;
    Vector2 person = {2, 0};
    chase_walk(&chase, &person, ahead, 8);
    for (int k = 0; k < 5; k++, person.x += 0.1)
        chase_step(&chase, NULL);
    chase_walk(&chase, &person, ahead, 7.5);
    assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);

    for (int k = 0; k < 6; k++)
        chase_step(&chase, NULL);
    assert_true(chase_is_still(&chase));
    for (int k = 0; k < 5; k++)
        chase_step(&chase, NULL);
    assert_int_equal(chase.output.status, FOLLOW_LOST);
}

static void a_hung_detector_stops_the_robot_until_it_recovers(void **state) {
    (void)state;
    for (int kind = 0; kind < 8; kind++) {
        Chase chase = chase_start_real(0.1, 0.01, kind);
        chase.detector = (Detector){
            .relative = true, .stamped = kind & 1, .holds = kind & 2, .skips = kind & 4 ? 2 : 0};
        Vector2 person = {2, 0};
        chase_walk(&chase, &person, ahead, 6.1);
        chase.detector.hung = true;
        chase_walk(&chase, &person, (Vector2){0}, 1);
        for (int k = 0; k < 30; k++) {
            assert_int_equal(chase.output.halt, DRIVE_STALE);
            assert_true(chase_is_still(&chase));
            chase_step(&chase, &person);
        }
        assert_between(chase_range(&chase, person), 0.45, 1.5);
        chase.detector.hung = false;
        chase_walk(&chase, &person, ahead, 4);
        assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
    }
}

static void an_exact_sensor_of_a_standing_person_is_not_hung(void **state) {
    (void)state;
    for (int kind = 0; kind < 8; kind++) {
        Chase chase = chase_start_real(0.1, 0, 1);
        chase.detector = (Detector){.relative = kind & 1, .holds = kind & 2, .skips = kind & 4};
        Vector2 person = {5, 1};
        while (chase.t < 15) {
            chase_step(&chase, &person);
            assert_int_not_equal(chase.output.status, FOLLOW_HALTED);
        }
        assert_int_equal(chase.output.status, FOLLOW_WAITING);
        assert_between(chase_range(&chase, person), 1.1, 1.3);
        chase_walk(&chase, &person, ahead, 5);
        assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
    }
}

static void a_sighting_that_is_too_old_moves_nothing(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.01, 1);
    chase.detector = (Detector){.stamped = true, .late = 12};
    Vector2 person = {3, 0};
    chase_walk(&chase, &person, ahead, 3);
    assert_int_equal(chase.output.sighting, SIGHTING_TOO_OLD);
    assert_true(chase.robot.x == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_sightings_cause_no_weaving),
        cmocka_unit_test(an_unstamped_latency_is_measured),
        cmocka_unit_test(it_keeps_up_by_a_slow_detector),
        cmocka_unit_test(a_delayed_command_causes_no_weaving),
        cmocka_unit_test(a_slow_detector_may_drop_a_frame_but_not_vanish),
        cmocka_unit_test(a_hung_detector_stops_the_robot_until_it_recovers),
        cmocka_unit_test(an_exact_sensor_of_a_standing_person_is_not_hung),
        cmocka_unit_test(a_sighting_that_is_too_old_moves_nothing),
    };
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
