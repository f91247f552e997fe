/* Shapes, paths and schedules, without a controller. */
#include "solvers/drive/feasibility.h"
#include "solvers/drive/speed_profile.h"
#include "tests/drive/rig.h"

static Vector2 paper_formula(PathShapeKind kind, double t) {
    double a = 2 * M_PI * t / (kind == SHAPE_CIRCLE || kind == SHAPE_S_CURVE ? 20 : 30);
    double below = 1 + square(sin(a));
    const Vector2 places[] = {{0.3 * cos(a), 0.3 * sin(a)},
                              {0.25 * sin(a), 0.125 * sin(2 * a)},
                              {0.35 * cos(a) / below, 0.35 * sin(a) * cos(a) / below},
                              {1.5 * t / 20, 0.3 * sin(a) + 0.05 * sin(2 * a)}};
    return places[kind];
}

static void shapes_match_their_formulas(void **state) {
    Rig *rig = *state;
    PlanarPose poses[501];
    for (PathShapeKind kind = 0; kind < SHAPE_WAYPOINTS; kind++) {
        rig_follow_shape(rig, kind, 1);
        shape_sample(&rig->trajectory.shape, -0.25, 0.1, COUNT_OF(poses), poses);
        for (size_t k = 0; k < COUNT_OF(poses); k++) {
            double t = fmax(0, -0.25 + 0.1 * (double)k);
            Vector2 way =
                vector2_subtract(paper_formula(kind, t + 1e-5), paper_formula(kind, t - 1e-5));
            assert_near(poses[k].x, paper_formula(kind, t).x, 1e-12);
            assert_near(poses[k].y, paper_formula(kind, t).y, 1e-12);
            assert_near(wrap_angle(poses[k].theta - vector2_angle(way)), 0, 1e-8);
        }
    }
}

static void the_spline_has_the_known_sharpest_bend(void **state) {
    Rig *rig = *state;
    rig_follow_shape(rig, SHAPE_WAYPOINTS, 1);
    PlanarPose poses[2];
    double sharpest = 0;
    for (int i = 0; i < 3000; i++) {
        shape_sample(&rig->trajectory.shape, 0.01 * i, 1e-4, 2, poses);
        double bend = pose_turn(poses[0], poses[1]) / pose_distance(poses[0], poses[1]);
        sharpest = fmax(sharpest, fabs(bend));
    }
    assert_near(sharpest, 68.9, 0.1);
    shape_sample(&rig->trajectory.shape, 40, 0, 1, poses);
    assert_near(pose_distance(poses[0], (PlanarPose){0.6, 0.4, 0}), 0, 1e-12);
}

enum {
    WALK_POINTS = 60
};

/* Legs of 0 to 30 cm, with gentle and sharp turns. */
static void follow_random_walk(Rig *rig, double points[WALK_POINTS][2]) {
    Random *random = &rig->random;
    PlanarPose at = {0, 0, 0};
    for (size_t i = 0; i < WALK_POINTS; i++) {
        points[i][0] = at.x;
        points[i][1] = at.y;
        at.theta += M_PI * pow(random_between(random, -1, 1), 3);
        at = pose_after_arc(at, fmax(0, random_between(random, -0.03, 0.3)), 0);
    }
    rig_follow(rig, points[0], WALK_POINTS, 2, NULL);
}

static void a_path_is_timed_within_the_limits_and_the_tolerance(void **state) {
    Rig *rig = *state;
    double points[WALK_POINTS][2], dt = 0.02;
    for (uint64_t seed = 0; seed < 12; seed++) {
        rig_reset(rig, seed);
        follow_random_walk(rig, points);
        NmpcLimits limits = {.v_min = seed % 2 ? -0.1 : 0,
                             .v_max = 0.2 + 0.1 * (double)seed,
                             .omega_max = 1.5,
                             .accel_max = 0.3,
                             .alpha_max = INFINITY};
        const Path *path = trajectory_path(&rig->trajectory, &limits);
        SpeedProfile profile = speed_profile_within(&limits, 0);
        Cursor cursor = {0};
        double time = 0, speed = 0;
        while (!path_is_done(path, cursor)) {
            rig->pose = path_pose(path, cursor);
            cursor = speed_profile_advance(path, &profile, cursor, dt);
            Control control = control_between(rig->pose, path_pose(path, cursor), dt);
            assert_between(control.v, limits.v_min - 1e-4, limits.v_max);
            assert_between(fabs(control.omega), 0, limits.omega_max);
            assert_near(control.v, speed, limits.accel_max * dt);
            rig_wait(rig, 0);
            speed = control.v;
            time += dt;
        }
        assert_between(rig->max_error, 0, TRAJECTORY_DEFAULT_TOLERANCE);
        assert_near(rig_goal_distance(rig), 0, 1e-4);
        assert_near(time, speed_profile_duration(path, &profile), dt);
    }
}

static void the_search_finds_the_nearest_point(void **state) {
    Rig *rig = *state;
    double points[WALK_POINTS][2];
    follow_random_walk(rig, points);
    const Path *path = &rig->trajectory.paths[1];
    for (int trial = 0; trial < 100; trial++) {
        PathSearch search = {.pose = {random_normal(&rig->random), random_normal(&rig->random), 0},
                             .to = INFINITY};
        double nearest = INFINITY;
        for (const Piece *piece = path->pieces; piece < path->pieces + path->count; piece++)
            for (int i = 0; i <= 300; i++)
                nearest =
                    fmin(nearest, pose_distance(piece_pose(piece, piece_extent(piece) * i / 300),
                                                search.pose));
        double found = pose_distance(path_pose(path, path_find(path, &search)), search.pose);
        assert_near(found, nearest, 6e-4);
    }
}

enum {
    DENSE_POINTS = 20001
};

/* A half circle of 1 m in 20 s, rounded to `grain`. */
static void follow_dense_arc(Rig *rig, double grain, bool timed) {
    static double points[DENSE_POINTS][2], times[DENSE_POINTS];
    for (int i = 0; i < DENSE_POINTS; i++) {
        times[i] = 0.001 * i;
        points[i][0] = grain * round(sin(M_PI * times[i] / 20) / grain);
        points[i][1] = grain * round((1 - cos(M_PI * times[i] / 20)) / grain);
    }
    rig_follow(rig, points[0], DENSE_POINTS, 2, timed ? times : NULL);
}

static void dense_points_become_a_short_smooth_path(void **state) {
    Rig *rig = *state;
    const double grains[] = {1e-9, 1e-3};
    for (size_t i = 0; i < COUNT_OF(grains); i++) {
        follow_dense_arc(rig, grains[i], false);
        assert_in_range(rig->trajectory.paths[0].count, 10, 250);
        assert_near(path_length(&rig->trajectory.paths[0]), M_PI, 0.005);
        double duration = trajectory_duration(&rig->trajectory, &rig->drive.config.limits);
        assert_between(duration, M_PI / 0.198, M_PI / 0.198 + 1.5);
    }
}

static void a_recorded_path_is_freed_of_its_noise(void **state) {
    Rig *rig = *state;
    static double points[2000][2];
    for (int i = 0; i < 2000; i++) {
        points[i][0] = 0.001 * i + 0.003 * random_normal(&rig->random);
        points[i][1] = 0.003 * random_normal(&rig->random);
    }
    rig_follow_path(rig, points);
    assert_near(path_length(&rig->trajectory.paths[0]), 2, 0.03);
    assert_between(trajectory_duration(&rig->trajectory, &rig->drive.config.limits), 10, 13);
}

static void rounded_timed_points_keep_their_heading(void **state) {
    Rig *rig = *state;
    const double grains[] = {1e-9, 1e-4, 1e-3};
    PlanarPose poses[200];
    Excess excesses[DEMAND_KINDS];
    for (size_t i = 0; i < COUNT_OF(grains); i++) {
        follow_dense_arc(rig, grains[i], true);
        trajectory_sample(&rig->trajectory, &rig->drive.config.limits, 0, 0.1, 200, poses);
        for (int k = 0; k < 200; k++) {
            PlanarPose exact = {sin(M_PI * k / 200), 1 - cos(M_PI * k / 200), M_PI * k / 200};
            assert_near(pose_distance(poses[k], exact), 0, 1e-5 + 2 * grains[i]);
            assert_near(pose_turn(poses[k], exact), 0, 1e-3 + 60 * grains[i]);
        }
        feasibility_scan(&rig->trajectory, &rig->drive.config, 200, excesses);
        for (int demand = 0; demand < DEMAND_KINDS; demand++)
            assert_false(excesses[demand].found);
    }
}

static void a_timed_rest_turns_towards_the_next_leg(void **state) {
    Rig *rig = *state;
    static const double points[][2] = {{0, 0}, {1, 0}, {1, 0}, {1, 1}}, times[] = {0, 10, 12, 22};
    PlanarPose poses[5];
    rig_follow(rig, points[0], 4, 2, times);
    trajectory_sample(&rig->trajectory, &rig->drive.config.limits, -1, 6, 5, poses);
    const PlanarPose wanted[] = {
        {0, 0, 0}, {0.5, 0, 0}, {1, 0, M_PI / 4}, {1, 0.5, M_PI / 2}, {1, 1, M_PI / 2}};
    for (size_t k = 0; k < COUNT_OF(poses); k++)
        assert_near(pose_distance(poses[k], wanted[k]) + fabs(pose_turn(poses[k], wanted[k])), 0,
                    1e-12);
}

static void the_probe_finds_what_a_scan_does(void **state) {
    Rig *rig = *state;
    static const double points[][2] = {{0, 0}, {50, 0}, {51, 0}, {60, 0}, {60, 10}};
    static const double times[] = {0, 500, 502, 600, 700};
    rig->drive.config.limits.accel_max = 2;
    rig_follow(rig, points[0], 5, 2, times);
    Excess scanned[DEMAND_KINDS], probed[DEMAND_KINDS];
    feasibility_scan(&rig->trajectory, &rig->drive.config, 7000, scanned);
    feasibility_probe(&rig->trajectory, &rig->drive.config, probed);
    assert_near(scanned[DEMAND_SPEED].needed, 0.5, 1e-6);
    assert_near(scanned[DEMAND_SPEED].first, 500, 1e-6);
    assert_near(scanned[DEMAND_SPEED].last, 501.9, 1e-6);
    assert_near(scanned[DEMAND_TURN_RATE].place.x, 60, 0.02);
    assert_true(scanned[DEMAND_ACCELERATION].found);
    for (int demand = 0; demand < DEMAND_KINDS; demand++) {
        assert_int_equal(probed[demand].found, scanned[demand].found);
        assert_near(probed[demand].time, scanned[demand].time, 2.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(shapes_match_their_formulas),
        rig_test(the_spline_has_the_known_sharpest_bend),
        rig_test(a_path_is_timed_within_the_limits_and_the_tolerance),
        rig_test(the_search_finds_the_nearest_point),
        rig_test(dense_points_become_a_short_smooth_path),
        rig_test(a_recorded_path_is_freed_of_its_noise),
        rig_test(rounded_timed_points_keep_their_heading),
        rig_test(a_timed_rest_turns_towards_the_next_leg),
        rig_test(the_probe_finds_what_a_scan_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
