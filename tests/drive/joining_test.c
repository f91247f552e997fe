/* Paths as planners make them: where the robot joins one, and how closely it is kept. */
#include "tests/drive/rig.h"

static void it_takes_the_lane_that_it_faces_along(void **state) {
    Rig *rig = *state;
    for (int i = 0; i < 4; i++) {
        double gap = i & 1 ? 0.4 : 0;
        const double lanes[][2] = {{0, 0}, {3, 0}, {3, gap}, {0, gap}};
        rig_reset(rig, 1);
        rig->drive.config.limits.v_max = 1.5;
        rig->pose = i & 2 ? (PlanarPose){1, gap, M_PI} : (PlanarPose){1, 0, 0};
        rig_follow_path(rig, lanes);
        rig_step(rig);
        assert_near(rig->result.remaining, i & 2 ? 1 : 5 + gap, 0.01);
        assert_near(rig->result.skipped, i & 2 ? 5 + gap : 1, 0.01);
    }
}

enum {
    LAP_POINTS = 40,
    LAPS = 3
};

static void follow_laps(Rig *rig, double shift, double sense) {
    static double points[LAPS * LAP_POINTS + 1][2];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        points[i][0] = shift + 0.5 * sin(2 * M_PI * (double)i / LAP_POINTS);
        points[i][1] = sense * 0.5 * (1 - cos(2 * M_PI * (double)i / LAP_POINTS));
    }
    rig_follow_path(rig, points);
}

static void laps_that_are_sent_again_are_not_driven_again(void **state) {
    Rig *rig = *state;
    while (rig->result.status != DRIVE_ARRIVED && rig->time < 100) {
        if (rig->calls % 10 == 0)
            follow_laps(rig, random_between(&rig->random, -0.02, 0.02), 1);
        rig_step(rig);
        assert_near(rig->result.skipped, 0, 0);
    }
    assert_between(rig->time, LAPS * M_PI / 0.22, LAPS * M_PI / 0.198 + 8);
    follow_laps(rig, 0, 1);
    rig_step(rig);
    assert_between(rig->result.remaining, 0, 0.05);
    /* Other laps from the same place are a new errand. */
    follow_laps(rig, 0, -1);
    rig_step(rig);
    assert_near(rig->result.remaining, LAPS * M_PI, 0.1);
}

static void a_point_just_behind_causes_no_pirouette(void **state) {
    Rig *rig = *state;
    static const double first[][2] = {{0, 0}, {-0.04, 0}, {1, 0}};
    static const double midway[][2] = {{0, 0}, {0.5, 0}, {0.47, 0.01}, {1, 0}};
    for (int i = 0; i < 3; i++) {
        rig_reset(rig, 1);
        rig->tolerance = i ? 0.1 : 0.01;
        rig_follow(rig, i < 2 ? first[0] : midway[0], i < 2 ? 3 : 4, 2, NULL);
        assert_true(rig_arrive(rig, 8));
        assert_between(rig->turned, 0, 0.2);
    }
}

static void headings_left_at_zero_do_not_mean_reverse(void **state) {
    Rig *rig = *state;
    static const double west[][3] = {{0, 0, 0}, {-1, 0, 0}, {-2, 0, 0}, {-3, 0, 3}};
    rig->drive.config.limits.v_min = -0.2;
    rig_follow_path(rig, west);
    rig_assert_parks(rig, 25);
    assert_between(rig->least_v, -0.02, 0);
}

/* A grid planner's staircase, with or without diagonals, that never goes back. */
static void draw_grid_path(Random *random, double cell, double (*points)[2], size_t count) {
    int stride = 1 + (int)random_below(random, 2), direction = 0;
    points[0][0] = points[0][1] = 0;
    for (size_t i = 1; i < count; i++) {
        if (random_unit(random) < 0.4)
            direction =
                (int)clamp(direction + (random_unit(random) < 0.5 ? stride : -stride), -2, 2);
        points[i][0] = points[i - 1][0] + cell * round(cos(direction * M_PI / 4));
        points[i][1] = points[i - 1][1] + cell * round(sin(direction * M_PI / 4));
    }
}

static void the_tolerance_is_a_bound(void **state) {
    Rig *rig = *state;
    double points[40][2];
    for (uint64_t seed = 0; seed < 120; seed++) {
        rig_reset(rig, seed);
        double cell = random_between(&rig->random, 0.02, 0.25);
        rig->tolerance = fmax(0.01, cell * pow(2, random_between(&rig->random, -3, 2)));
        rig->drive.config.limits = (NmpcLimits){.v_max = random_between(&rig->random, 0.2, 1.5),
                                                .omega_max = 1.5,
                                                .accel_max = 1,
                                                .alpha_max = 3};
        rig->period = 0.05;
        draw_grid_path(&rig->random, cell, points, COUNT_OF(points));
        rig_follow_path(rig, points);
        const Path *path = &rig->trajectory.paths[0];
        for (int i = 500; i >= 0; i--) {
            rig->pose = path_pose(path, path_cursor_at(path, path_length(path) * i / 500));
            rig_wait(rig, 0);
        }
        assert_between(rig->max_error, 0, 0.75 * rig->tolerance);
        assert_true(rig_arrive(rig, 150));
        /* The controller's own error comes on top, and grows with the speed. */
        assert_between(rig->max_error, 0,
                       rig->tolerance + 0.004 + 0.005 * rig->drive.config.limits.v_max);
    }
}

static void a_planner_that_starts_from_the_robot_at_every_call_sees_it_park(void **state) {
    Rig *rig = *state;
    rig->offset.x = -0.05;
    rig->deadband = 0.02;
    rig->motor_time = 0.1;
    rig->noise = 0.003;
    rig->drive.config.limits.v_max = 1;
    double path[][2] = {{0, 0}, {3, 1}};
    while (rig->time < 30) {
        path[0][0] = rig->pose.x;
        path[0][1] = rig->pose.y;
        rig_follow_path(rig, path);
        rig_step(rig);
    }
    assert_int_equal(rig->result.status, DRIVE_ARRIVED);
    assert_between(rig->turned, 0, 2 * M_PI);
}

static void arrival_holds_through_a_jump_of_the_map(void **state) {
    Rig *rig = *state;
    static const double line[][2] = {{0, 0}, {1, 0}};
    rig_follow_path(rig, line);
    rig_assert_parks(rig, 9);
    rig->pose.y += 0.1;
    for (int call = 0; call < 50; call++) {
        rig_step(rig);
        assert_int_equal(rig->result.status, DRIVE_ARRIVED);
    }
    assert_near(rig->result.miss.position, 0.1, 0.005);
}

static void a_tolerance_that_cannot_be_had_ends_near_the_goal(void **state) {
    Rig *rig = *state;
    static const double bay[][3] = {{0, 0, 0}, {1, 0, 2}};
    rig->deadband = 0.06;
    rig->motor_time = 0.2;
    rig->offset.x = -0.08;
    rig->drive.tolerance = (GoalTolerance){0.001, 0.001};
    rig_follow_path(rig, bay);
    assert_false(rig_arrive(rig, 80));
    rig_run(rig, 5);
    assert_int_equal(rig->result.status, DRIVE_NEAR_GOAL);
    assert_near(rig->result.miss.position, rig_goal_distance(rig), 0.001);
    assert_between(rig_goal_distance(rig), 0, 0.03);
    assert_between(rig->turned, 0, 5 * M_PI);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(it_takes_the_lane_that_it_faces_along),
        rig_test(laps_that_are_sent_again_are_not_driven_again),
        rig_test(a_point_just_behind_causes_no_pirouette),
        rig_test(headings_left_at_zero_do_not_mean_reverse),
        rig_test(the_tolerance_is_a_bound),
        rig_test(a_planner_that_starts_from_the_robot_at_every_call_sees_it_park),
        rig_test(arrival_holds_through_a_jump_of_the_map),
        rig_test(a_tolerance_that_cannot_be_had_ends_near_the_goal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
