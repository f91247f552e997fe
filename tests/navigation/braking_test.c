/* The braking check alone, under a controller that does its worst. */
#include "solvers/drive/control_loop.h"
#include "solvers/drive/limits.h"
#include "solvers/navigation/navigator.h"
#include "solvers/navigation/world.h"
#include "tests/support/check.h"

enum {
    POSTS = 60,
    TICKS = 10 /* in a period */
};

static Navigator navigator;
static SimulatedWorld world;
static enum {
    LASER_GOOD,
    LASER_NO_ECHO, /* whatever a beam meets, it says nothing */
    LASER_NONE
} laser;

typedef struct {
    NmpcLimits limits;
    double period, lag; /* s */
    PlanarPose pose;
    Vector2 error; /* of its localisation */
    Control command, velocity;
    double driven;
} Body;

/* The robot is told of no discs. A command acts one period late. */
static CheckedCommand step(Body *body, Control wish) {
    Control lasting = body->velocity;
    double left = exp(-body->period / body->lag);
    RobotMotion motion = {
        .limits = body->limits,
        .response = {.gain = {1, 1}},
        .present = body->pose,
        .pose = pose_after_arc(body->pose, lasting.v * body->lag + body->command.v * body->period,
                               lasting.omega * body->lag + body->command.omega * body->period),
        .lead = body->period + body->lag,
        .motor_time = body->lag,
        .velocity = {body->command.v + left * (lasting.v - body->command.v),
                     body->command.omega + left * (lasting.omega - body->command.omega)},
        .driven = lasting,
        .previous = body->command,
        .elapsed = body->period,
        .ramp = body->period,
        .period = body->period};
    motion.present.x += body->error.x;
    motion.present.y += body->error.y;
    motion.pose.x += body->error.x;
    motion.pose.y += body->error.y;
    world_sense(&world, body->pose, 0);
    world.told.disc_count = 0;
    for (size_t i = 0; laser == LASER_NO_ECHO && i < world.scan.count; i++)
        world.ranges[i] = isinf(world.ranges[i]) ? INFINITY : NAN;
    world.told.scan = laser == LASER_NONE ? NULL : &world.scan;
    navigator_observe(&navigator, &world.told, &motion);
    CheckedCommand checked = braking_check(
        &navigator.view, limits_command(&body->limits, wish, body->command, body->period), 0.5);
    double dt = body->period / TICKS, share = 1 - exp(-dt / body->lag);
    PlanarPose from = body->pose;
    for (int i = 0; i < TICKS; i++) {
        body->velocity.v += share * (body->command.v - body->velocity.v);
        body->velocity.omega += share * (body->command.omega - body->velocity.omega);
        body->pose = pose_after_arc(body->pose, dt * body->velocity.v, dt * body->velocity.omega);
    }
    world_judge(&world, from, body->pose, 0, body->period);
    body->driven += pose_distance(from, body->pose);
    assert_between(fabs(checked.command.v - body->command.v), 0,
                   1.0001 * body->limits.accel_max * body->period);
    assert_between(fabs(checked.command.omega - body->command.omega), 0,
                   1.0001 * body->limits.alpha_max * body->period);
    body->command = checked.command;
    return checked;
}

static Body start(Surroundings *truth, double field_of_view, double range) {
    static const Vector2 outline[] = {{0.4, 0.15}, {-0.2, 0.25}, {-0.2, -0.25}, {0.4, -0.15}};
    assert_true(footprint_of_polygon(&truth->footprint, outline, COUNT_OF(outline)));
    world_start(&world, truth, (SimulatedLaser){360, field_of_view, range, .noise = 0.005}, false,
                1);
    navigator_reset(&navigator);
    laser = LASER_GOOD;
    return (Body){
        .limits = {.v_min = -1, .v_max = 2, .omega_max = 2, .accel_max = 1, .alpha_max = 3},
        .period = 0.05,
        .lag = 0.1};
}

static void no_controller_can_make_it_touch(void **state) {
    (void)state;
    double driven = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        Random random = random_stream(seed, 0);
        MovingDisc posts[POSTS];
        for (size_t i = 0; i < POSTS; i++)
            posts[i] = (MovingDisc){vector2_scale(direction_of(random_between(&random, 0, 7)),
                                                  random_between(&random, 0.9, 5)),
                                    .radius = random_between(&random, 0.03, 0.4)};
        Surroundings truth = {.discs = posts, .disc_count = POSTS};
        Body body = start(&truth, (double[]){1.2, M_PI, 4.7, 2 * M_PI}[seed % 4], 8);
        world.laser.pose.x = world.scan.pose.x = seed % 5 ? 0 : 0.4;
        body.limits.accel_max = random_between(&random, 0.5, 3);
        body.period = seed % 3 ? 0.05 : 0.1;
        body.lag = random_between(&random, 0.02, 0.2);
        Control wish = {0, 0};
        for (int i = 0; i < 400; i++) {
            if (i % 30 == 0)
                wish =
                    (Control){random_between(&random, -1.5, 4), random_between(&random, -1.5, 1.5)};
            step(&body, wish);
        }
        assert_between(world.least_gap, 0.002, 0.5);
        driven += body.driven;
    }
    assert_between(driven, 30, 1000);
}

static void it_goes_no_faster_than_it_can_see(void **state) {
    (void)state;
    Surroundings truth = {0};
    Body body = start(&truth, 4.7, 1.2);
    for (int i = 0; i < 100; i++) {
        CheckedCommand checked = step(&body, (Control){2, 0});
        assert_between(square(body.command.v) / 2 + 0.2 * body.command.v, 0, 1.2 - 0.4);
        assert_true(i < 40 || (body.command.v > 0.8 && !checked.lasts));
    }
}

static void it_backs_up_only_as_far_as_it_came(void **state) {
    (void)state;
    Surroundings truth = {0};
    Body body = start(&truth, M_PI, 10);
    for (int i = 0; i < 240; i++) {
        step(&body, (Control){i < 60 ? 0.5 : -0.5, 0});
        assert_between(body.pose.x, -0.03, 2);
    }
    assert_between(body.pose.x, -0.03, 0.1);
}

static void reshape(Surroundings *truth, const Vector2 *outline, size_t count) {
    assert_true(footprint_of_polygon(&truth->footprint, outline, count));
    world.told.footprint = truth->footprint;
}

static void push(Body *body, double v, int steps) {
    for (int i = 0; i < steps; i++)
        step(body, (Control){v, 0});
}

static void it_does_not_turn_into_what_it_has_not_seen(void **state) {
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        MovingDisc post = {{0.1, 0.35 * side}, .radius = 0.05};
        Surroundings truth = {.discs = &post, .disc_count = 1};
        Body body = start(&truth, 1.2, 8);
        for (int i = 0; i < 80; i++)
            step(&body, (Control){0, side});
        assert_between(world.least_gap, 0.04, 0.15);
        /* Further on, all of its turning circle has been in view. */
        body.pose.theta = 0;
        for (int i = 0; i < 180; i++)
            step(&body, i < 60 ? (Control){0.5, 0} : (Control){0, side});
        assert_between(side * body.pose.theta, 4, 7);
    }
}

static bool restore(const Buffer *bytes) {
    Codec codec = {.version = LOOP_LAYOUT_VERSION, .in = (void *)bytes->data, .left = bytes->size};
    navigator_reset(&navigator);
    navigator_lay_out(&codec, &navigator.memory);
    return codec_is_complete(&codec);
}

/* With a forged memory, `step` still checks that the command keeps to the limits. */
static void seen_space_is_saved_whole_and_a_forgery_does_no_harm(void **state) {
    (void)state;
    MovingDisc posts[] = {{{1.2, 0.6}, .radius = 0.1}, {{1.6, -0.5}, .radius = 0.05}};
    Surroundings truth = {.discs = posts, .disc_count = COUNT_OF(posts)};
    Body body = start(&truth, 1.2, 8);
    push(&body, 0.5, 40);
    SeenSpace seen = navigator.memory.perception.seen;
    Buffer bytes = {0};
    navigator_save(&(Codec){.version = LOOP_LAYOUT_VERSION, .out = &bytes}, &navigator.memory);
    assert_true(restore(&bytes));
    assert_memory_equal(navigator.memory.perception.seen.rows, seen.rows, sizeof seen.rows);
    assert_true(seen_space_has(&seen, (Vector2){1.5, 0}));
    assert_false(seen_space_has(&seen, (Vector2){0.1, 0.4}));

    Random random = random_stream(1, 0);
    int accepted = 0;
    for (int trial = 0; trial < 1000; trial++) {
        char *byte = &bytes.data[random_below(&random, bytes.size)], kept = *byte;
        *byte = (char)random_bits(&random);
        if (restore(&bytes)) {
            Body copy = body;
            step(&copy, (Control){1, 1});
            accepted++;
        }
        *byte = kept;
    }
    assert_in_range(accepted, 500, 999);
    buffer_free(&bytes);
}

static void a_long_nose_is_no_licence_to_back_up(void **state) {
    (void)state;
    Surroundings truth = {0};
    Body body = start(&truth, M_PI, 10);
    reshape(&truth, (Vector2[]){{1, 0.2}, {-0.2, 0.2}, {-0.2, -0.2}, {1, -0.2}}, 4);
    push(&body, -0.5, 100);
    assert_between(body.pose.x, -0.05, 0);
}

static void a_thin_arm_does_not_skip_over_a_post(void **state) {
    (void)state;
    static const Vector2 outline[] = {{0.3, 0.2},   {0.01, 0.2}, {0.01, 0.6},  {-0.01, 0.6},
                                      {-0.01, 0.2}, {-0.3, 0.2}, {-0.3, -0.2}, {0.3, -0.2}};
    for (int i = 0; i < 8; i++) {
        MovingDisc post = {{5 + 0.04 * i, 0.5}, .radius = 0.015};
        Surroundings truth = {.discs = &post, .disc_count = 1};
        Body body = start(&truth, M_PI, 8);
        reshape(&truth, outline, COUNT_OF(outline));
        body.limits.accel_max = 5;
        body.limits.v_max = 3;
        push(&body, 3, 70);
        assert_between(world.least_gap, 0.002, 0.3);
    }
}

static void what_returns_no_beam_is_not_driven_into(void **state) {
    (void)state;
    for (int i = 0; i < 10; i++) {
        MovingDisc post = {{2, 0.03 * (i % 5)}, .radius = 0.04};
        Surroundings truth = {.discs = &post, .disc_count = 1};
        Body body = start(&truth, 4.7, 8);
        laser = LASER_NO_ECHO;
        push(&body, i < 5 ? 0.3 : 2, 160);
        assert_between(world.least_gap, 0.002, 1);
    }
}

/* Cells of 6 cm, with a wall from x = 0.6 on. */
static OccupancyMap map_of_wall(void) {
    OccupancyMap map;
    assert_true(map_create(&map, 40, 40));
    map_place(&map, (PlanarPose){-1.2, -1.2, 0}, 0.06);
    for (int y = 0; y < 40; y++)
        for (int x = 30; x < 40; x++)
            map_mark(&map, x, y, true);
    return map;
}

static void a_tip_does_not_fit_between_the_points_of_a_wall(void **state) {
    (void)state;
    OccupancyMap map = map_of_wall();
    Surroundings truth = {.map = &map};
    Body body = start(&truth, M_PI, 8);
    reshape(&truth, (Vector2[]){{0.3, 0.03}, {-0.2, 0.2}, {-0.2, -0.2}}, 3);
    world.told.map = &map;
    laser = LASER_NONE;
    push(&body, 0.1, 120);
    assert_between(body.pose.x, 0.2, 0.298);
    map_free(&map);
}

static void an_overlap_with_the_map_excuses_no_other_touch(void **state) {
    (void)state;
    OccupancyMap map = map_of_wall();
    MovingDisc post = {{0.05, 0.07}, .radius = 0.03};
    Surroundings truth = {.discs = &post, .disc_count = 1};
    Body body = start(&truth, M_PI, 8);
    world.told.map = &map;
    body.pose = (PlanarPose){0.52, 0, M_PI};
    push(&body, 0.1, 60);
    assert_between(world.least_gap, 0.002, 0.06);
    map_free(&map);
}

/* It drives up beside a post, which leaves its narrow view, and then tries to turn into that. */
static void what_it_has_seen_jumps_with_the_pose_and_not_with_a_push(void **state) {
    (void)state;
    for (int is_pushed = 0; is_pushed < 2; is_pushed++) {
        MovingDisc posts[] = {{{1.62, 0.41}, .radius = 0.05},
                              {{3.5, 0.6}, .radius = 0.4},
                              {{3.5, -0.6}, .radius = 0.4}};
        Surroundings truth = {.discs = posts, .disc_count = COUNT_OF(posts)};
        Body body = start(&truth, 1.2, 8);
        world.laser.pose.x = world.scan.pose.x = 0.4;
        push(&body, 0.5, 60);
        push(&body, 0, 20);
        if (is_pushed)
            body.pose.y += 0.1;
        else
            body.error.y = -0.15;
        for (int i = 0; i < 60; i++)
            step(&body, (Control){0, 0.5});
        assert_between(world.least_gap, 0.002, 0.1);
        assert_between(body.pose.theta, 0.05, 1);
    }
}

static void of_a_ragged_view_the_middle_is_saved(void **state) {
    (void)state;
    Surroundings truth = {0};
    Body body = start(&truth, 4.7, 8);
    push(&body, 0, 1);
    SeenSpace *seen = &navigator.memory.perception.seen;
    memset(seen->words, 0x0f, sizeof seen->words);
    SeenRow row = seen->rows[0];
    Buffer bytes = {0};
    navigator_save(&(Codec){.version = LOOP_LAYOUT_VERSION, .out = &bytes}, &navigator.memory);
    assert_true(restore(&bytes));
    assert_true(seen->rows[0] == 0 && seen->rows[SEEN_SIDE - 1] == 0);
    for (int y = SEEN_SIDE / 2 - 20; y < SEEN_SIDE / 2 + 20; y++)
        assert_true(seen->rows[y] == row);
    buffer_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_controller_can_make_it_touch),
        cmocka_unit_test(it_goes_no_faster_than_it_can_see),
        cmocka_unit_test(it_backs_up_only_as_far_as_it_came),
        cmocka_unit_test(it_does_not_turn_into_what_it_has_not_seen),
        cmocka_unit_test(seen_space_is_saved_whole_and_a_forgery_does_no_harm),
        cmocka_unit_test(of_a_ragged_view_the_middle_is_saved),
        cmocka_unit_test(a_long_nose_is_no_licence_to_back_up),
        cmocka_unit_test(a_thin_arm_does_not_skip_over_a_post),
        cmocka_unit_test(what_returns_no_beam_is_not_driven_into),
        cmocka_unit_test(a_tip_does_not_fit_between_the_points_of_a_wall),
        cmocka_unit_test(an_overlap_with_the_map_excuses_no_other_touch),
        cmocka_unit_test(what_it_has_seen_jumps_with_the_pose_and_not_with_a_push),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
