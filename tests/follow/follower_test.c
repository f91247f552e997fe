/* Following in closed loop, with a simulated robot and synthetic people. */
#include "tests/follow/chase.h"

#include "handlers/requests/call.h"
#include "solvers/scalar.h"

static const Vector2 ahead = {1, 0};

static Chase usual_chase(void) {
    return chase_start(builtin_model(), 0.1, 0.02, 1);
}

static void assert_stopped(const Chase *chase, FollowStatus status) {
    assert_int_equal(chase->output.status, status);
    assert_true(chase->output.command.v == 0 && chase->output.command.omega == 0);
}

static void check_curve(Chase chase, double speed) {
    Vector2 person = {1.5, 0};
    double excess = 0, squared_change = 0, count = 0;
    while (chase.t < 20) {
        double before = chase.output.command.v;
        chase_walk(&chase, &person, vector2_scale(direction_of(0.2 * speed * chase.t), speed),
                   chase.period);
        if (chase.t < 6)
            continue;
        assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
        assert_false(chase.output.outpaced || chase.output.sighting == SIGHTING_REFUSED);
        assert_between(bearing_from(chase.robot, person), -0.3, 0.3);
        excess += chase_range(&chase, person) - chase.settings.distance;
        squared_change += square(chase.output.command.v - before);
        count++;
    }
    assert_between(excess / count, 0, 0.12 + 3 * chase.noise);
    assert_between(sqrt(squared_change / count), 0, 0.02 + 2.5 * chase.noise);
}

static void it_keeps_the_distance_smoothly_at_any_rate(void **state) {
    (void)state;
    static const double periods[] = {0.5, 0.2, 0.1, 0.02}, noises[] = {0, 0.02, 0.05};
    for (size_t p = 0; p < COUNT_OF(periods); p++)
        for (size_t n = 0; n < COUNT_OF(noises); n++)
            check_curve(chase_start(builtin_model(), periods[p], noises[n], p), 1);
}

static void a_clean_sensor_keeps_an_even_walker_at_the_distance(void **state) {
    (void)state;
    static const double periods[] = {0.1, 0.02}, accelerations[] = {INFINITY, 1};
    for (size_t p = 0; p < COUNT_OF(periods); p++) {
        Chase chase = chase_start(builtin_model(), periods[p], 0, p);
        chase.settings.config.limits.accel_max = accelerations[p];
        Vector2 person = {2, 0};
        chase_walk(&chase, &person, ahead, 12);
        assert_between(chase_range(&chase, person), 1.2, 1.225);
        assert_near(chase.output.command.v, 1, 0.01);
    }
}

static void it_slows_with_the_person_and_never_halts(void **state) {
    (void)state;
    Chase chase = chase_start(builtin_model(), 0.1, 0, 1);
    Vector2 person = {2, 0};
    while (chase.t < 25) {
        chase_walk(&chase, &person, (Vector2){0.8 + 0.4 * cos(chase.t), 0}, chase.period);
        assert_between(chase.output.command.v, 0.2, 1.5);
    }
}

static void it_brakes_in_time_for_a_standing_person(void **state) {
    (void)state;
    static const double accelerations[] = {0.2, 0.5, 2};
    for (size_t i = 0; i < COUNT_OF(accelerations); i++) {
        Chase chase = chase_start(builtin_model(), 0.1, 0, 1);
        chase.settings.config.limits.accel_max = accelerations[i];
        Vector2 person = {7, 1};
        while (chase.t < 15) {
            double before = chase.output.command.v;
            chase_step(&chase, &person);
            assert_near(chase.output.command.v, before, 0.1 * accelerations[i] + 1e-6);
        }
        assert_between(chase_range(&chase, person), 1.2, 1.23);
    }
}

static void it_does_not_advance_on_a_stranger_who_drops_out_of_sight(void **state) {
    (void)state;
    Chase chase = usual_chase();
    Vector2 person = {4, 0};
    chase_walk(&chase, &person, ahead, 2);
    chase_step(&chase, &(Vector2){chase.robot.x + 0.6, 0});
    assert_true(chase.output.sighting == SIGHTING_REFUSED);
    for (int k = 0; k < 12; k++) {
        assert_true(chase.output.command.v == 0);
        chase_step(&chase, NULL);
    }
}

static void it_starts_from_rest_once_a_command_has_expired(void **state) {
    (void)state;
    Chase chase = usual_chase();
    chase.settings.config.limits.accel_max = 0.5;
    Vector2 person = {3, 0};
    chase_walk(&chase, &person, ahead, 6);
    assert_between(chase.output.command.v, 0.9, 1.5);
    chase.t += 0.5;
    person.x += 0.5;
    chase_step(&chase, &person);
    assert_between(chase.output.command.v, 0, 0.5 * 0.6 + 1e-6);
}

static void it_follows_under_other_configs(void **state) {
    (void)state;
    Chase chase = chase_start(builtin_model(), 0.1, 0.01, 2);
    chase.settings.config = follower_default_config();
    check_curve(chase, 0.15);
    chase = chase_start(builtin_model(), 0.02, 0.02, 3);
    chase.settings.config.dt = 0.02;
    check_curve(chase, 1);
    chase = usual_chase();
    chase.settings.config.horizon = 50;
    check_curve(chase, 1.2);
    chase = usual_chase();
    chase.settings.distance = 0.6;
    check_curve(chase, 1);
}

static void it_reaches_and_faces_a_standing_person_from_any_side(void **state) {
    (void)state;
    for (int trial = 0; trial < 100; trial++) {
        Chase chase = chase_start(builtin_model(), trial % 2 ? 0.1 : 0.25, trial % 3 * 0.01, trial);
        chase.robot = (PlanarPose){1e6, -1e6, 100 + trial};
        chase.t = 1.8e9;
        chase.settings.config.limits.v_min = trial % 5 ? 0 : -0.5;
        double range = random_between(&chase.random, 1.3, 8);
        double side = trial < 4 ? M_PI : random_between(&chase.random, -M_PI, M_PI);
        Vector2 person =
            vector2_step((Vector2){1e6, -1e6}, range, direction_of(chase.robot.theta + side));
        chase_walk(&chase, &person, (Vector2){0}, 15);
        assert_int_equal(chase.output.status, FOLLOW_WAITING);
        assert_true(chase.output.command.v == 0);
        assert_between(chase_range(&chase, person), 1.17, 1.33);
        assert_between(bearing_from(chase.robot, person), -0.06, 0.06);
    }
}

static void it_only_turns_to_a_person_who_is_too_near(void **state) {
    (void)state;
    for (int side = -3; side <= 3; side++) {
        Chase chase = usual_chase();
        Vector2 person = vector2_scale(direction_of(side), 0.7);
        chase_walk(&chase, &person, (Vector2){0}, 6);
        assert_true(chase.robot.x == 0 && chase.robot.y == 0);
        assert_between(bearing_from(chase.robot, person), -0.06, 0.06);
    }
}

static void it_makes_room_where_it_may_reverse(void **state) {
    (void)state;
    Chase chase = usual_chase();
    chase.settings.config.limits.v_min = -0.6;
    Vector2 person = {1.3, 0};
    chase_walk(&chase, &person, (Vector2){-0.4, 0}, 6);
    assert_between(chase_range(&chase, person), 1, 1.4);
    assert_between(bearing_from(chase.robot, person), -0.1, 0.1);
}

static void it_stops_within_a_second_of_the_last_sighting(void **state) {
    (void)state;
    static const double periods[] = {0.5, 0.4, 0.3, 0.1, 0.02};
    for (size_t p = 0; p < COUNT_OF(periods); p++) {
        Chase chase = chase_start(builtin_model(), periods[p], 0.02, p);
        Vector2 person = {1.5, 0};
        chase_walk(&chase, &person, (Vector2){1.2, 0}, 6);
        double seen_at = chase.t - chase.period;
        Vector2 halted = vector2_step(person, -1.2 * chase.period, ahead);
        while (chase.t - seen_at < 1.001) {
            double unseen = chase.t - seen_at;
            chase_step(&chase, NULL);
            assert_true(chase.output.command.v == 0 || unseen + chase.output.valid_for < 1.001);
        }
        assert_true(chase.output.command.v == 0 && chase.output.command.omega == 0);
        assert_between(chase_range(&chase, halted), 0.55, 2);

        chase_walk(&chase, &person, (Vector2){0}, 2);
        assert_stopped(&chase, FOLLOW_LOST);
        chase.reacquire = true;
        chase_step(&chase, NULL);
        assert_stopped(&chase, FOLLOW_LOST);
        chase_step(&chase, &(Vector2){chase.robot.x + 3, 1});
        assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
        assert_true(chase.output.command.v > 0);
    }
}

static void it_rides_out_a_short_occlusion(void **state) {
    (void)state;
    Chase chase = usual_chase();
    Vector2 person = {1.5, 0};
    chase_walk(&chase, &person, ahead, 5);
    for (int k = 0; k < 7; k++, person.x += 0.1) {
        chase_step(&chase, NULL);
        assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
    }
    chase_walk(&chase, &person, ahead, 3);
    assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
    assert_between(chase_range(&chase, person), 1.2, 1.4);
}

static void it_waits_for_a_first_sighting(void **state) {
    (void)state;
    Chase chase = usual_chase();
    for (int k = 0; k < 30; k++) {
        chase_step(&chase, NULL);
        assert_stopped(&chase, FOLLOW_WAITING);
    }
    chase_step(&chase, &(Vector2){3, 0});
    assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
}

static void it_does_not_adopt_a_bystander(void **state) {
    (void)state;
    static const double offsets[] = {1, 2, 3, 10};
    for (size_t i = 0; i < 2 * COUNT_OF(offsets); i++) {
        Chase chase = usual_chase();
        Vector2 person = {1.5, 0};
        chase_walk(&chase, &person, ahead, 5);
        Vector2 bystander = {person.x, offsets[i / 2]};
        chase_walk(&chase, &bystander, ahead, 0.1);
        assert_true(chase.output.sighting == SIGHTING_REFUSED);
        chase_walk(&chase, &bystander, (Vector2){(double)(i % 2), 0}, 2);
        assert_stopped(&chase, FOLLOW_LOST);
        assert_near(chase.robot.y, 0, 0.1);
    }
}

static void one_false_sighting_changes_nothing(void **state) {
    (void)state;
    Chase chase = usual_chase();
    Vector2 person = {1.5, 0};
    chase_walk(&chase, &person, ahead, 5);
    chase_step(&chase, &(Vector2){person.x, 2});
    assert_near(chase.output.command.omega, 0, 0.15);
    person.x += 0.1;
    chase_walk(&chase, &person, ahead, 2);
    assert_int_equal(chase.output.status, FOLLOW_FOLLOWING);
    assert_between(chase_range(&chase, person), 1.2, 1.4);
}

static void a_faster_person_is_reported(void **state) {
    (void)state;
    static const double speeds[] = {1.75, 3.5};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        Chase chase = usual_chase();
        Vector2 person = {1.5, 0};
        chase_walk(&chase, &person, (Vector2){speeds[i], 0}, 2);
        assert_true(chase.output.outpaced);
        assert_near(chase.output.command.v, 1.5, 1e-6);
    }
}

static void acceleration_limits_hold_through_a_start_and_a_loss(void **state) {
    (void)state;
    Chase chase = chase_start(builtin_model(), 0.05, 0.02, 4);
    NmpcLimits *limits = &chase.settings.config.limits;
    limits->accel_max = 1.5;
    limits->alpha_max = 3;
    Vector2 person = {2, 1};
    chase_step(&chase, &person);
    assert_between(chase.output.command.v, 0, 1.5 * 0.02 + 1e-9);
    for (; chase.t < 9; person.x += 0.05) {
        Control before = chase.output.command;
        chase_step(&chase, chase.t < 7 ? &person : NULL);
        assert_near(chase.output.command.v, before.v, 1.5 * 0.05 + 1e-6);
        assert_near(chase.output.command.omega, before.omega, 3 * 0.05 + 1e-6);
    }
    assert_stopped(&chase, FOLLOW_LOST);
}

/* chase_step asserts the rules. */
static void erratic_people_and_clocks_never_break_the_rules(void **state) {
    (void)state;
    for (int trial = 0; trial < 100; trial++) {
        Chase chase = chase_start(builtin_model(), 0.1, trial % 4 * 0.04, trial);
        Random *random = &chase.random;
        chase.settings.config.horizon = 1 + random_below(random, 40);
        chase.settings.config.limits.v_min = trial % 2 * -0.5;
        chase.settings.config.limits.accel_max = trial % 3 ? INFINITY : 0.5;
        Vector2 person = {0}, velocity = {0};
        for (int k = 0; k < 200; k++) {
            chase.period = k % 17 == 0 ? 0 : random_between(random, 0.01, 0.3);
            chase.reacquire = k % 20 == 0;
            if (k % 8 == 7)
                velocity = with_noise((Vector2){0}, 1, random);
            chase_step(&chase, random_unit(random) < 0.8 ? &person : NULL);
            person = vector2_step(person, chase.period, velocity);
        }
    }
}

/* A forger can mend the checksum, so the layout's own checks have to do. */
static void a_forged_state_is_refused_or_gives_a_finite_command(void **state) {
    (void)state;
    static double workspace[4096];
    Chase chase = chase_start_real(0.1, 0.02, 1);
    chase.detector = (Detector){.relative = true, .late = 2};
    chase.settings.delay = 0.2;
    chase_walk(&chase, &(Vector2){3, 1}, ahead, 3);
    Buffer bytes = {0};
    int accepted = 0;
    for (int trial = 0; trial < 5000; trial++) {
        bytes.size = 0;
        follower_lay_out(&(Codec){.version = FOLLOWER_LAYOUT, .out = &bytes}, &chase.follower);
        for (int i = 0; i < 3; i++)
            bytes.data[random_below(&chase.random, bytes.size)] = (char)random_bits(&chase.random);
        Follower forged = {0};
        Codec codec = {.version = FOLLOWER_LAYOUT, .in = (void *)bytes.data, .left = bytes.size};
        follower_lay_out(&codec, &forged);
        if (!codec_is_complete(&codec))
            continue;
        FollowInput input = {
            .t = fmax(chase.t, forged.t), .robot = chase.robot, .people = chase.delivered};
        input.people.sighting.position.x += 0.01;
        FollowOutput output = follower_step(&forged, &chase.settings, &input, workspace);
        assert_true(isfinite(output.command.v + output.command.omega + output.valid_for));
        accepted++;
    }
    assert_in_range(accepted, 100, 4900);
    buffer_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_the_distance_smoothly_at_any_rate),
        cmocka_unit_test(a_clean_sensor_keeps_an_even_walker_at_the_distance),
        cmocka_unit_test(it_slows_with_the_person_and_never_halts),
        cmocka_unit_test(it_brakes_in_time_for_a_standing_person),
        cmocka_unit_test(it_does_not_advance_on_a_stranger_who_drops_out_of_sight),
        cmocka_unit_test(it_starts_from_rest_once_a_command_has_expired),
        cmocka_unit_test(it_follows_under_other_configs),
        cmocka_unit_test(it_reaches_and_faces_a_standing_person_from_any_side),
        cmocka_unit_test(it_only_turns_to_a_person_who_is_too_near),
        cmocka_unit_test(it_makes_room_where_it_may_reverse),
        cmocka_unit_test(it_stops_within_a_second_of_the_last_sighting),
        cmocka_unit_test(it_rides_out_a_short_occlusion),
        cmocka_unit_test(it_waits_for_a_first_sighting),
        cmocka_unit_test(it_does_not_adopt_a_bystander),
        cmocka_unit_test(one_false_sighting_changes_nothing),
        cmocka_unit_test(a_faster_person_is_reported),
        cmocka_unit_test(acceleration_limits_hold_through_a_start_and_a_loss),
        cmocka_unit_test(erratic_people_and_clocks_never_break_the_rules),
        cmocka_unit_test(a_forged_state_is_refused_or_gives_a_finite_command),
    };
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
