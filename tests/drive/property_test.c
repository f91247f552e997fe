/* Seeded random robots on random paths, and random damage to the loop's saved state. */
#include "tests/drive/rig.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_POINTS = 7
};

static double sometimes(Random *random, double usual, double low, double high) {
    return random_unit(random) < 0.5 ? usual : random_between(random, low, high);
}

/* Returns its size beside a TurtleBot. */
static double draw_robot(Rig *rig, Random *random) {
    NmpcConfig *config = &rig->drive.config;
    double size = sometimes(random, 1, 0.5, 10);
    config->horizon = (size_t)sometimes(random, 20, 8, 40);
    config->dt = sometimes(random, 0.1, 0.05, 0.2);
    config->limits = (NmpcLimits){.v_max = 0.22 * size};
    config->limits.v_min = -size * sometimes(random, 0, 0.08, 0.22);
    config->limits.omega_max = sometimes(random, 1.5, 0.7, 4);
    config->limits.accel_max = size * sometimes(random, INFINITY, 0.1, 1);
    config->limits.alpha_max = sometimes(random, INFINITY, 1, 6);
    rig->period = sometimes(random, 0.1, 0.01, 0.1);
    rig->jitter = sometimes(random, 0, 0, 0.8);
    rig->gain.v = sometimes(random, 1, 0.75, 1.25);
    rig->gain.omega = sometimes(random, 1, 0.75, 1.25);
    rig->noise = sometimes(random, 0, 0, 0.008);
    rig->drive.noise = sometimes(random, NOISE_UNKNOWN, rig->noise, rig->noise);
    rig->delay = rig->drive.delay = sometimes(random, 0, 0, 0.4);
    rig->motor_time = sometimes(random, 0, 0, 0.15);
    return size;
}

static void drive_at_random(Rig *rig, uint64_t seed) {
    Random random = random_stream(seed, 1);
    rig_reset(rig, seed);
    double size = draw_robot(rig, &random), points[3 * MOST_POINTS], times[MOST_POINTS] = {0};
    size_t count = 1 + random_below(&random, MOST_POINTS), width = 2 + random_below(&random, 2);
    for (size_t i = 0; i < count * width; i++)
        points[i] = i % width == 2 ? random_between(&random, -7, 7)
                    : i < width    ? 0
                                   : points[i - width] + size * sometimes(&random, 0, -0.6, 0.6);
    for (size_t i = 1; i < count; i++)
        times[i] = times[i - 1] + random_between(&random, 1, 8);
    bool timed = random_unit(&random) < 0.3;
    rig_follow(rig, points, count, width, timed ? times : NULL);
    rig->pose.x = size * sometimes(&random, 0, -0.7, 0.7);
    rig->pose.y = size * sometimes(&random, 0, -0.1, 0.1);
    rig->pose.theta = random_between(&random, -10, 10);

    double usual = trajectory_duration(&rig->trajectory, &rig->drive.config.limits);
    if (!rig_arrive(rig, 1.5 * usual + 40) || rig_goal_distance(rig) > 0.01 || rig->blocked_calls)
        fail_msg("seed %d: %g m from the goal after %g s, with %zu calls blocked", (int)seed,
                 rig_goal_distance(rig), rig->time, rig->blocked_calls);
}

static void any_robot_arrives_on_any_path(void **state) {
    for (uint64_t seed = 0; seed < 300; seed++)
        drive_at_random(*state, seed);
}

/* Whatever the base, the robot parks, says truly how well, and does not go round and round. */
static void any_faulty_base_parks(void **state) {
    Rig *rig = *state;
    size_t arrivals = 0, runs = 300;
    for (uint64_t seed = 0; seed < runs; seed++) {
        Random random = random_stream(seed, 2);
        rig_reset(rig, seed);
        NmpcLimits *limits = &rig->drive.config.limits;
        limits->v_max = sometimes(&random, 0.22, 0.3, 1.5);
        limits->v_min = -sometimes(&random, 0, 0.1, 0.3);
        limits->accel_max = sometimes(&random, INFINITY, 0.3, 2);
        limits->alpha_max = sometimes(&random, INFINITY, 1.5, 5);
        rig->period = sometimes(&random, 0.05, 0.02, 0.1);
        rig->offset = vector2_scale(direction_of(sometimes(&random, 0, -M_PI, M_PI)),
                                    random_between(&random, -0.1, 0.1));
        rig->deadband = sometimes(&random, 0, 0.005, 0.05);
        rig->gain = (Control){sometimes(&random, 1, 0.8, 1.1), sometimes(&random, 1, 0.5, 1.2)};
        rig->motor_time = sometimes(&random, 0.1, 0, 0.3);
        rig->noise = sometimes(&random, 0, 0, 0.004);
        rig->delay = sometimes(&random, 0, 0, 0.1);
        double path[3][3] = {{0, 0, NAN}, {1.5, 0, NAN}, {1.5, 0, NAN}};
        path[2][0] += sometimes(&random, 0, -1, 1);
        path[2][1] += sometimes(&random, 0, -1, 1);
        path[2][2] = sometimes(&random, NAN, -M_PI, M_PI);
        size_t first = random_unit(&random) < 0.25 ? 2 : 0;
        rig_follow(rig, path[first], 3 - first, 3, NULL);
        bool arrived = rig_arrive(rig, 70);
        arrivals += arrived;
        if (!drive_is_parked(rig->result.status) || rig->turned > 6 * M_PI ||
            rig_goal_distance(rig) > (arrived ? 0.012 : 0.05))
            fail_msg("seed %d: status %d, %g m from the goal after %g s and %g rad", (int)seed,
                     rig->result.status, rig_goal_distance(rig), rig->time, rig->turned);
    }
    assert_in_range(arrivals, runs * 97 / 100, runs);
}

/* The checksum of `memory` has no secret, so the loop must take any bytes at all. */
static void damaged_state_is_refused_or_harmless(void **state) {
    Rig *rig = *state;
    static const double path[][2] = {{0, 0}, {1, 0}, {1.5, 0.2}, {1, 1}};
    rig->delay = rig->drive.delay = 0.25;
    rig_follow_path(rig, path);
    rig_run(rig, 3);
    Random random = random_stream(7, 0);
    ControlLoop *loop = malloc(sizeof *loop);
    size_t refused = 0, trials = 30000;
    for (size_t trial = 0; trial < trials; trial++) {
        unsigned char bytes[RIG_SAVED_MAX];
        memcpy(bytes, rig->saved, rig->saved_size);
        for (size_t flips = 1 + random_below(&random, 4); flips > 0; flips--)
            bytes[random_below(&random, rig->saved_size)] = (unsigned char)random_bits(&random);
        if (!rig_restore(loop, bytes, rig->saved_size)) {
            refused++;
            continue;
        }
        DriveResult result = control_loop_step(
            loop, &rig->drive,
            &(LoopInput){.time = rig->time, .elapsed = 0.1, .measured = rig->pose});
        assert_between(result.command.v, 0, 0.22);
        assert_between(result.command.omega, -1.5, 1.5);
        assert_between(result.valid_for, 0, 0.5);
        assert_true(isfinite(result.reference.x + result.reference.y + result.reference.theta));
    }
    assert_in_range(refused, 1, trials / 2);
    for (size_t size = 0; size < rig->saved_size; size++)
        assert_false(rig_restore(loop, rig->saved, size));
    free(loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(any_robot_arrives_on_any_path),
        rig_test(any_faulty_base_parks),
        rig_test(damaged_state_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
