/* The follower walks where the person walked. */
#include "tests/follow/chase.h"

#include "handlers/requests/call.h"

typedef struct {
    size_t count;
    Vector2 corners[8]; /* the first is the robot's start, and the person begins 2 m along */
} Walk;

static Vector2 walk_at(const Walk *walk, double along) {
    for (size_t i = 0; i + 1 < walk->count; i++) {
        double length = vector2_distance(walk->corners[i], walk->corners[i + 1]);
        if (along < length)
            return vector2_between(walk->corners[i], walk->corners[i + 1], along / length);
        along -= length;
    }
    return walk->corners[walk->count - 1];
}

static double distance_from(const Walk *walk, Vector2 point) {
    double least = INFINITY;
    for (size_t i = 0; i + 1 < walk->count; i++) {
        Vector2 leg = vector2_subtract(walk->corners[i + 1], walk->corners[i]);
        Vector2 offset = vector2_subtract(point, walk->corners[i]);
        double share = clamp(vector2_dot(offset, leg) / vector2_squared(leg), 0, 1);
        least = fmin(least, vector2_length(vector2_step(offset, -share, leg)));
    }
    return least;
}

/* The walls stand `half_width` from the walk. Returns how far the robot strayed from it. */
static double follow(Chase *chase, const Walk *walk, double speed, double half_width) {
    double strayed = 0;
    while (chase->t < 40) {
        Vector2 person = walk_at(walk, 2 + speed * chase->t);
        Vector2 robot = {chase->robot.x, chase->robot.y};
        bool hidden = false;
        for (int i = 1; i < 20; i++)
            hidden |= distance_from(walk, vector2_between(robot, person, i / 20.0)) > half_width;
        chase_step(chase, hidden ? NULL : &person);
        strayed = fmax(strayed, distance_from(walk, robot));
    }
    assert_int_equal(chase->output.status, FOLLOW_WAITING);
    assert_between(chase_range(chase, walk->corners[walk->count - 1]), 0.6,
                   chase->settings.distance + 0.15);
    return strayed;
}

static const Walk zigzag = {5, {{0, 0}, {6, 0}, {6, -5}, {11, -5}, {11, 2}}};

static void it_takes_blind_corners_at_any_distance(void **state) {
    (void)state;
    for (int trial = 0; trial < 12; trial++) {
        Chase chase = chase_start_real(trial % 2 ? 0.1 : 0.05, 0.01 * (trial % 4), trial);
        chase.settings.distance = 1 + 0.6 * (trial % 3);
        chase.detector.relative = trial % 4 == 1;
        assert_between(follow(&chase, &zigzag, trial < 6 ? 0.7 : 1.1, 0.6), 0, 0.32);
    }
}

static void it_goes_round_the_end_of_a_counter(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.02, 1);
    Walk hairpin = {4, {{0, 0}, {6, 0}, {6, 1.5}, {0, 1.5}}};
    assert_between(follow(&chase, &hairpin, 0.9, INFINITY), 0, 0.32);
}

static void it_keeps_to_the_trail_from_far_behind(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.02, 1);
    chase.settings.config.limits.v_max = 0.7;
    assert_between(follow(&chase, &zigzag, 2, INFINITY), 0, 0.32);
    assert_between((double)chase.largest_memory, 0, 1000);
}

static void it_skips_a_loop_and_a_dead_end(void **state) {
    (void)state;
    static const Walk walks[] = {{6, {{0, 0}, {6, 0}, {6, 2}, {4, 2}, {4, -2}, {4, -6}}},
                                 {4, {{0, 0}, {7, 0}, {4, 0.1}, {4, -6}}}};
    for (size_t i = 0; i < COUNT_OF(walks); i++) {
        Chase chase = chase_start_real(0.1, 0.02, i);
        while (chase.t < 30) {
            Vector2 person = walk_at(&walks[i], 2 + chase.t);
            chase.pause = chase.t < 14;
            chase_step(&chase, &person);
            assert_between(chase.robot.x, 0, 4.6);
        }
        assert_between(chase_range(&chase, (Vector2){4, -6}), 1.1, 1.3);
    }
}

static void it_turns_round_for_a_person_who_walks_back_past_it(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.02, 1);
    Vector2 person = {1.3, 0.7};
    while (chase.t < 12) {
        chase_walk(&chase, &person, (Vector2){-0.8, 0}, chase.period);
        assert_between(chase.robot.x, -INFINITY, 0.4);
    }
    assert_between(chase_range(&chase, person), 1.2, 1.45);
}

static void a_corner_excuses_an_absence_only_so_long(void **state) {
    (void)state;
    Chase chase = chase_start_real(0.1, 0.01, 1);
    chase.settings.distance = 2;
    Vector2 person = {0};
    while (person.y > -1) {
        person = walk_at(&zigzag, 2 + chase.t);
        chase_step(&chase, &person);
    }
    for (int k = 0; k < 50; k++) {
        chase_step(&chase, NULL);
        assert_between(chase_range(&chase, person), 0.5, INFINITY);
    }
    assert_int_equal(chase.output.status, FOLLOW_LOST);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_takes_blind_corners_at_any_distance),
        cmocka_unit_test(it_goes_round_the_end_of_a_counter),
        cmocka_unit_test(it_keeps_to_the_trail_from_far_behind),
        cmocka_unit_test(it_skips_a_loop_and_a_dead_end),
        cmocka_unit_test(it_turns_round_for_a_person_who_walks_back_past_it),
        cmocka_unit_test(a_corner_excuses_an_absence_only_so_long),
    };
    return call_library_init() ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
