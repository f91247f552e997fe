/* The paper's ten experiments with the default controller. It prints the table in docs/nmpc.md. */
#include "solvers/drive/simulation.h"
#include "tests/drive/rig.h"

enum {
    FIRST_SEED = 42,
    SEEDS = 10
};

static const struct {
    PathShapeKind shape;
    double gain, noise;
    double paper; /* cm: its best controller's, of RK4 and Hermite-Simpson */
} experiments[] = {
    {SHAPE_CIRCLE, 1, 0, 0.567},       {SHAPE_CIRCLE, 0.9, 0, 1.006},
    {SHAPE_CIRCLE, 1.1, 0, 0.227},     {SHAPE_CIRCLE, 1, 0.005, 0.704},
    {SHAPE_CIRCLE, 1, 0.01, 0.927},    {SHAPE_CIRCLE, 1, 0.02, 1.238},
    {SHAPE_FIGURE_EIGHT, 1, 0, 0.292}, {SHAPE_LEMNISCATE, 1, 0, 0.461},
    {SHAPE_S_CURVE, 1, 0, 0.348},      {SHAPE_WAYPOINTS, 1, 0, 0.320},
};

/* Returns the mean error in centimetres, and checks that noise leaves the commands calm. */
static double run_experiment(Rig *rig, size_t index, Integrator integrator, bool told) {
    double gain = experiments[index].gain, noise = experiments[index].noise, error = 0;
    Control change = {0, 0};
    rig_follow_shape(rig, experiments[index].shape, 1);
    for (uint64_t seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        Simulation simulation = {
            .drive = rig->drive,
            .plant = {.integrator = integrator, .gain = {gain, gain}, .noise = noise},
            .steps = simulation_steps(rig->trajectory.end, 0.1),
            .seed = seed};
        simulation.drive.noise = told ? noise : NOISE_UNKNOWN;
        SimulationSummary summary;
        assert_true(simulation_run(&simulation, NULL, &summary));
        error += 100 * summary.mean_error / SEEDS;
        change.v += square(summary.command_change.v) / SEEDS;
        change.omega += square(summary.command_change.omega) / SEEDS;
    }
    print_message(" %.3f", error);
    if (noise > 0) {
        print_message(" (%.1f mm/s, %.1f mrad/s)", 1e3 * sqrt(change.v), 1e3 * sqrt(change.omega));
        assert_between(sqrt(change.v), 0, 0.005);
        assert_between(sqrt(change.omega), 0, 0.016);
    }
    return error;
}

static void check_experiments(Rig *rig, Integrator integrator, bool told, double most) {
    double mean = 0;
    size_t count = COUNT_OF(experiments);
    for (size_t i = 0; i < count; i++) {
        double error = run_experiment(rig, i, integrator, told);
        assert_between(error, 0, experiments[i].paper);
        mean += error / (double)count;
    }
    print_message("; mean %.3f cm\n", mean);
    assert_between(mean, 0, most);
}

static void on_the_euler_plant(void **state) {
    check_experiments(*state, INTEGRATOR_EULER, true, 0.16);
}

static void on_the_euler_plant_with_unknown_noise(void **state) {
    check_experiments(*state, INTEGRATOR_EULER, false, 0.16);
}

static void on_the_rk4_plant(void **state) {
    check_experiments(*state, INTEGRATOR_RK4, true, 0.11);
}

static void on_the_rk4_plant_with_unknown_noise(void **state) {
    check_experiments(*state, INTEGRATOR_RK4, false, 0.11);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(on_the_euler_plant),
        rig_test(on_the_euler_plant_with_unknown_noise),
        rig_test(on_the_rk4_plant),
        rig_test(on_the_rk4_plant_with_unknown_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
