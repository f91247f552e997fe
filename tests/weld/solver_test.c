/* The bead solvers, on synthetic beads. */
#include "tests/support/check.h"
#include "tests/weld/beads.h"

#include "solvers/weld/dual.h"
#include "solvers/weld/recommend.h"

#include <math.h>
#include <string.h>

static Beads beads, fresh;
static WeldModel model;

static void train(void) {
    weld_model_free(&model);
    assert_true(weld_train(&beads.training, &model, beads.outcomes, NULL));
}

static void a_trend_recovers_an_exact_power_law(void **state) {
    (void)state;
    beads_draw(&beads, 12, 0, 1);
    for (size_t row = 0; row < 12; row++) {
        double *setting = beads.settings[row];
        setting[3] = 0;
        beads.measured[0][row] = 3 * sqrt(setting[0]) / setting[1];
    }
    assert_true(trend_applies(TREND_POWER_LAW, beads.training.samples));
    Trend trend = trend_fit(TREND_POWER_LAW, beads.training.samples);
    const double slopes[] = {0.5, -1, 0, 0};
    assert_near(trend.intercept, log(3), 1e-5);
    for (size_t i = 0; i < BEAD_INPUTS; i++)
        assert_near(trend.slopes[i], slopes[i], 1e-5);
}

enum {
    POINTS = 30
};

static double coordinates[2 * POINTS], targets[POINTS], beta[POINTS];
static const Points points = {POINTS, 2, .values = coordinates};

static Bank draw_problem(uint64_t seed) {
    Random random = random_stream(seed, 0);
    for (size_t j = 0; j < POINTS; j++) {
        double a = coordinates[j] = random_between(&random, -1, 1);
        double b = coordinates[POINTS + j] = random_between(&random, -1, 1);
        targets[j] = 0.5 * a + 0.3 * sin(4 * b) + 0.05 * random_normal(&random);
    }
    return (Bank){4,
                  {{KERNEL_POLYNOMIAL, 1, 0.25, 0},
                   {KERNEL_POLYNOMIAL, 3, 0.25, 0},
                   {KERNEL_GAUSSIAN, 0.4, 0.25, 0},
                   {KERNEL_GAUSSIAN, 3, 0.25, 0}}};
}

static SvrSolution solve_at(Svr *svr, const Bank *bank) {
    SvrSolution solution = {.beta = beta};
    for (size_t m = 0; m < bank->count; m++)
        solution.weights[m] = bank->kernels[m].weight;
    assert_true(svr_solve(svr, &solution, NULL));
    return solution;
}

static void the_gradient_matches_finite_differences(void **state) {
    (void)state;
    Bank bank = draw_problem(1);
    SvrProblem problem = {&points, targets, 1, 0.05, NORMALISE_MEAN_DIAGONAL};
    Svr *svr = svr_create(&problem, &bank);
    SvrSolution at = solve_at(svr, &bank);
    for (size_t m = 0; m < bank.count; m++) {
        bank.kernels[m].weight = 0.26;
        double above = solve_at(svr, &bank).objective;
        bank.kernels[m].weight = 0.24;
        double below = solve_at(svr, &bank).objective;
        bank.kernels[m].weight = 0.25;
        assert_near((above - below) / 0.02, at.gradient[m], 0.02 * fabs(at.gradient[m]) + 2e-3);
    }
    svr_destroy(svr);
}

static void no_mixture_beats_the_learnt_one(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Bank bank = draw_problem(seed);
        SvrProblem problem = {&points, targets, pow(10, (double)(seed % 4) - 1), 0.05,
                              NORMALISE_MEAN_DIAGONAL};
        assert_true(mkl_train(&problem, &bank, 100, &(MklResult){.beta = beta}, NULL));
        double sum = 0;
        for (size_t m = 0; m < bank.count; m++) {
            assert_true(bank.kernels[m].weight >= 0);
            sum += bank.kernels[m].weight;
        }
        assert_near(sum, 1, 1e-8);
        Svr *svr = svr_create(&problem, &bank);
        double learnt = solve_at(svr, &bank).objective;
        Random random = random_stream(seed, 1);
        for (size_t trial = 0; trial < 40; trial++) {
            for (size_t m = 0; m < bank.count; m++)
                bank.kernels[m].weight = 0;
            for (size_t share = 0; share < 5; share++)
                bank.kernels[random_below(&random, bank.count)].weight += 0.2;
            assert_between(learnt, 0, 1.011 * solve_at(svr, &bank).objective);
        }
        svr_destroy(svr);
    }
}

static void intervals_hold_nine_new_beads_in_ten(void **state) {
    (void)state;
    size_t inside = 0, total = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        beads_draw(&beads, 30, seed % 2 ? 0.05 : 0, seed);
        beads_draw(&fresh, 100, seed % 2 ? 0.05 : 0, 1000 + seed);
        train();
        for (size_t row = 0; row < 100; row++) {
            WeldPrediction prediction;
            assert_true(weld_predict(&model, fresh.settings[row], &prediction));
            for (size_t i = 0; i < BEAD_OUTPUTS; i++, total++)
                inside += fresh.measured[i][row] >= prediction.intervals[i][0] &&
                          fresh.measured[i][row] <= prediction.intervals[i][1];
        }
    }
    print_message("coverage %.3f\n", (double)inside / (double)total);
    assert_between((double)inside / (double)total, 0.88, 0.94);
}

static void kernels_learn_what_the_trend_misses(void **state) {
    (void)state;
    static double by_trend[BEAD_OUTPUTS][MAX_BEADS];
    beads_draw(&beads, 120, 0.2, 7);
    for (size_t i = 0; i < BEAD_OUTPUTS; i++)
        beads.outcomes[i].baselines[TREND_POWER_LAW] = by_trend[i];
    train();
    for (size_t i = 0; i < BEAD_OUTPUTS; i++) {
        const Sample *sample = &beads.training.samples[i];
        assert_between(
            weld_errors(sample, &beads.outcomes[i].held_out, 1).rmse, 0,
            0.6 * weld_errors(sample, beads.outcomes[i].baselines + TREND_POWER_LAW, 1).rmse);
    }
}

static void a_held_out_prediction_never_sees_its_bead(void **state) {
    (void)state;
    beads_draw(&beads, 30, 0.1, 3);
    memcpy(beads.settings[1], beads.settings[0], sizeof beads.settings[0]);
    folds_assign(beads.training.samples, 5, 3, &beads.training.folds);
    train();
    double first = beads.held_out[0][0], twin = beads.held_out[0][1];
    beads.measured[0][0] *= 2;
    train();
    assert_near(beads.held_out[0][0], first, 0);
    assert_near(beads.held_out[0][1], twin, 0);
}

static void inputs_that_moved_together_are_extrapolated_apart(void **state) {
    (void)state;
    beads_draw(&beads, 30, 0, 4);
    for (size_t row = 0; row < 30; row++)
        beads.settings[row][2] = 12 + 1.5 * beads.settings[row][0];
    train();
    for (size_t row = 0; row < 30; row++)
        assert_true(region_contains(&model.region, beads.settings[row]));
    assert_true(region_contains(&model.region, (double[]){4, 30, 18, 12}));
    assert_false(region_contains(&model.region, (double[]){4, 30, 19, 12}));
}

static void recommendations_reach_every_bead_of_the_region(void **state) {
    (void)state;
    beads_draw(&beads, 60, 0.15, 5);
    beads_draw(&fresh, MAX_BEADS, 0, 6);
    train();
    for (size_t row = 0; row < MAX_BEADS; row++) {
        const double *setting = fresh.settings[row];
        WeldPrediction wanted;
        weld_predict(&model, setting, &wanted);
        if (wanted.extrapolated)
            continue;
        WeldGoal goal = {{true, true},
                         {wanted.values[0], wanted.values[1]},
                         {0.05, 0.02},
                         model.region.ranges,
                         .seed = row};
        for (size_t i = 0; i < BEAD_INPUTS; i++)
            if (row >> i & 1)
                goal.bounds.low[i] = goal.bounds.high[i] = setting[i];
        WeldCandidate candidates[WELD_SEARCH_STARTS];
        size_t count = weld_recommend(&model, &goal, candidates, NULL);
        assert_true(count >= 1);
        for (const WeldCandidate *found = candidates; found < candidates + count; found++) {
            WeldPrediction again;
            weld_predict(&model, found->setting, &again);
            assert_false(again.extrapolated);
            assert_near(again.values[0], wanted.values[0], 0.05);
            assert_near(again.values[1], wanted.values[1], 0.02);
            for (size_t i = 0; i < BEAD_INPUTS; i++)
                assert_between(found->setting[i], goal.bounds.low[i], goal.bounds.high[i]);
        }
    }
}

/* Each target is the bead of some setting on the grid, so there is an answer to find. */
static void recommendations_keep_to_the_steps(void **state) {
    (void)state;
    static const double steps[] = {0.2, 2, 0.5, 3};
    beads_draw(&beads, 60, 0.1, 10);
    train();
    size_t possible = 0, found = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        WeldGoal goal = {{true, true}, {0}, {0.03, 0.01}, model.region.ranges, .seed = seed};
        Random random = random_stream(seed, 3);
        double setting[BEAD_INPUTS];
        for (size_t i = 0; i < BEAD_INPUTS; i++) {
            goal.steps[i] = steps[i];
            assert_true(weld_narrow_to_steps(steps[i], &goal.bounds.low[i], &goal.bounds.high[i]));
            setting[i] =
                steps[i] *
                round(random_between(&random, goal.bounds.low[i], goal.bounds.high[i]) / steps[i]);
        }
        WeldPrediction wanted;
        weld_predict(&model, setting, &wanted);
        memcpy(goal.targets, wanted.values, sizeof goal.targets);
        WeldCandidate candidates[WELD_SEARCH_STARTS];
        size_t count = weld_recommend(&model, &goal, candidates, NULL);
        for (const WeldCandidate *one = candidates; one < candidates + count; one++) {
            assert_true(region_contains(&model.region, one->setting));
            for (size_t i = 0; i < BEAD_INPUTS; i++)
                assert_near(remainder(one->setting[i], steps[i]), 0, 1e-12);
        }
        possible += !wanted.extrapolated;
        found += !wanted.extrapolated && candidates->miss <= 1;
    }
    print_message("found %zu of %zu\n", found, possible);
    assert_true(possible > 40 && found >= possible - 1);
}

static void an_idle_input_gets_a_long_length_scale(void **state) {
    (void)state;
    beads_draw(&beads, 150, 0.2, 11);
    train();
    const double *lengths = model.outputs[1].regressor.support.lengths;
    assert_between(lengths[3], 0, fmin(lengths[0], lengths[2]) / 2);
}

static double miss_of(const double *values, const WeldGoal *goal) {
    return hypot((values[0] - goal->targets[0]) / goal->tolerances[0],
                 (values[1] - goal->targets[1]) / goal->tolerances[1]);
}

static void no_sampled_bead_is_nearer_an_unreachable_target(void **state) {
    (void)state;
    beads_draw(&beads, 40, 0.1, 8);
    train();
    for (uint64_t seed = 0; seed < 12; seed++) {
        WeldGoal goal = {{true, true},
                         {9 + 8 * cos((double)seed), 3 + 2.7 * sin((double)seed)},
                         {0.1, 0.03},
                         model.region.ranges,
                         .seed = seed};
        WeldCandidate candidates[WELD_SEARCH_STARTS];
        weld_recommend(&model, &goal, candidates, NULL);
        assert_true(candidates->miss > 1 && !candidates->prediction.extrapolated);
        Random random = random_stream(seed, 2);
        for (size_t trial = 0; trial < 20000; trial++) {
            double setting[BEAD_INPUTS];
            for (size_t i = 0; i < BEAD_INPUTS; i++)
                setting[i] = random_between(&random, goal.bounds.low[i], goal.bounds.high[i]);
            WeldPrediction other;
            weld_predict(&model, setting, &other);
            /* The search descends the squared misses, and ranks what it finds by the largest. */
            double largest = fmax(fabs(other.values[0] - goal.targets[0]) / goal.tolerances[0],
                                  fabs(other.values[1] - goal.targets[1]) / goal.tolerances[1]);
            if (!other.extrapolated && largest < candidates->miss)
                assert_between(miss_of(candidates->prediction.values, &goal), 0,
                               1.02 * miss_of(other.values, &goal));
        }
    }
}

static bool allow_a_few(void *context, double fraction) {
    (void)fraction;
    return ++*(int *)context < 50;
}

static void a_cancelled_training_stops(void **state) {
    (void)state;
    int reports = 0;
    beads_draw(&beads, 60, 0.1, 9);
    weld_model_free(&model);
    assert_false(weld_train(&beads.training, &model, beads.outcomes,
                            &(Task){.report = allow_a_few, .context = &reports, .span = 1}));
    assert_in_range(reports, 50, 100);
}

static void a_large_solve_is_right_and_can_be_left_behind(void **state) {
    (void)state;
    enum {
        COUNT = 600
    };
    static double kernel[COUNT * (COUNT + 1) / 2], wanted[COUNT], weights[COUNT];
    double bias;
    for (size_t i = 0; i < COUNT; i++) {
        kernel[i * (i + 3) / 2] = 1;
        wanted[i] = i % 2 ? 3 : 1;
    }
    Dual *dual = dual_create(COUNT, wanted, 10, 0.25);
    assert_true(dual_solve(dual, kernel, weights, &bias, NULL));
    assert_near(bias, 2, 1e-3);
    assert_near(weights[1], 0.75, 1e-3);
    int reports = 48; /* the solve starts, and is cancelled at the next look */
    assert_false(dual_solve(dual, kernel, weights, &bias,
                            &(Task){.report = allow_a_few, .context = &reports, .span = 1}));
    assert_int_equal(reports, 50);
    dual_release(dual);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trend_recovers_an_exact_power_law),
        cmocka_unit_test(the_gradient_matches_finite_differences),
        cmocka_unit_test(no_mixture_beats_the_learnt_one),
        cmocka_unit_test(intervals_hold_nine_new_beads_in_ten),
        cmocka_unit_test(kernels_learn_what_the_trend_misses),
        cmocka_unit_test(a_held_out_prediction_never_sees_its_bead),
        cmocka_unit_test(inputs_that_moved_together_are_extrapolated_apart),
        cmocka_unit_test(recommendations_reach_every_bead_of_the_region),
        cmocka_unit_test(recommendations_keep_to_the_steps),
        cmocka_unit_test(an_idle_input_gets_a_long_length_scale),
        cmocka_unit_test(no_sampled_bead_is_nearer_an_unreachable_target),
        cmocka_unit_test(a_large_solve_is_right_and_can_be_left_behind),
        cmocka_unit_test(a_cancelled_training_stops)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    weld_model_free(&model);
    return failures;
}
